import { useEffect, useState } from "react";
import { queries, type Schemas, type Topic } from ".";

const RETRY_MS = 3000;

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
      source = new EventSource("/api/events");
      source.onmessage = (event) => {
        const { topics } = JSON.parse(event.data) as Schemas["Change"];
        setConnected(true);
        void queries.invalidateQueries({
          predicate: ({ meta }) => ((meta?.live ?? []) as Topic[]).some((topic) => topics.includes(topic)),
        });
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
