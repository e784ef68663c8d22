// A request that starts something has a key, by which the server knows a repeat of it.

import { type Answer, MAY_BE_DONE, type Schemas } from "../api";
import { fingerprint } from "../shared/draftStorage";
import { readDraft, useDraftNames, writeDraft } from "./drafts";

const PAUSES_MS = [500, 2000];
// After that, the same words are meant as a new request.
const KEY_MS = 3_600_000;

const LOST: Schemas["Problem"] = {
  error: {
    code: "unavailable",
    message: MAY_BE_DONE,
    remedy: "Try again: within an hour, the same request is not done twice.",
  },
};

/** The keys of the requests that have had no answer. */
type Keys = Record<string, { key: string; at: number }>;

/** `once(what, send)` sends a request, and again if its answer is lost. The same `what` has its key until one comes. */
export function useOnce() {
  const name = useDraftNames()("requests");
  const fresh = () => Object.entries(readDraft<Keys>(name) ?? {}).filter(([, { at }]) => Date.now() - at < KEY_MS);
  return async <T>(what: unknown, send: (key: string) => Answer<T>): Answer<T> => {
    const request = fingerprint(what);
    // `randomUUID` would need HTTPS.
    const key = new Map(fresh()).get(request)?.key ?? `console-${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;
    writeDraft(name, { ...Object.fromEntries(fresh()), [request]: { key, at: Date.now() } });
    for (const pause of [0, ...PAUSES_MS]) {
      if (pause) await new Promise((resolve) => setTimeout(resolve, pause));
      const answer = await send(key).catch(() => null);
      // A proxy's error page is no answer of the server's.
      if (!answer || !(answer.response.ok || answer.error?.error)) continue;
      const others = fresh().filter(([other]) => other !== request);
      // The server may have failed after it had done it.
      if (answer.response.status !== 500) writeDraft(name, others.length ? Object.fromEntries(others) : undefined);
      return answer;
    }
    return { error: LOST, response: Response.error() };
  };
}
