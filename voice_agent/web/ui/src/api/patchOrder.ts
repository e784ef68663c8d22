// The server reads a record, changes it and writes it back, so of two changes at one moment it could keep only one.
// Each PATCH therefore waits for those to the same address, whichever control sent them.

import { api } from ".";
import { turns } from "./turns";

const queues = new Map<string, ReturnType<typeof turns>>();
/** Lets the next request go, by the id of the one that is on its way. */
const releases = new Map<string, () => void>();

function release({ id }: { id: string }) {
  releases.get(id)?.();
  releases.delete(id);
}

api.use({
  async onRequest({ request, id }) {
    if (request.method !== "PATCH") return;
    const inTurn = queues.get(request.url) ?? turns();
    queues.set(request.url, inTurn);
    await new Promise<void>((go) => {
      void inTurn(() => {
        go();
        return new Promise<void>((done) => releases.set(id, done));
      });
    });
  },
  onResponse: release,
  onError: release,
});
