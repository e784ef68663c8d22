import { useEffect, useState } from "react";
import { queries, type Schemas, type Topic } from ".";
import { forMember } from "./member";

const RETRY_MS = 3000;

const changed = new Set<Topic>();
let reading = false;

/** One round at a time: a newer one would cancel it, and a slow read would never land while a reply streams. */
async function readAgain(topics: Topic[]) {
  for (const topic of topics) changed.add(topic);
  if (reading) return;
  reading = true;
  while (changed.size) {
    const due = new Set(changed);
    changed.clear();
    await queries.invalidateQueries({
      predicate: ({ meta }) => ((meta?.live ?? []) as Topic[]).some((topic) => due.has(topic)),
    });
  }
  reading = false;
}

/** Follows the server's changes, and says whether it is connected. */
export function useLiveUpdates(): boolean {
  const [connected, setConnected] = useState(true);
  useEffect(() => {
    let source: EventSource | undefined;
    let timer: number | undefined;
    // A browser has six connections to a server, so a tab in the background gives its own up.
    const open = () => {
      source?.close();
      clearTimeout(timer);
      if (document.hidden) return;
      source = new EventSource(forMember("/api/events"));
      source.onmessage = (event) => {
        setConnected(true);
        void readAgain((JSON.parse(event.data) as Schemas["Change"]).topics);
      };
      source.onerror = () => {
        source?.close();
        setConnected(false);
        void queries.invalidateQueries({ queryKey: ["me"] });
        timer = window.setTimeout(open, RETRY_MS);
      };
    };
    open();
    document.addEventListener("visibilitychange", open);
    return () => {
      document.removeEventListener("visibilitychange", open);
      source?.close();
      clearTimeout(timer);
    };
  }, []);
  return connected;
}
