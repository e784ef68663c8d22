import { useEffect, useRef, useState, useSyncExternalStore } from "react";
import { type Dialled, save, saved } from "./saved";
import { Visit } from "./visit";

const never = () => () => {};

/** The page's one visit. A reload carries it on, and leaving the page hangs up. */
export function useVisit(agentId: string) {
  const [visit, setVisit] = useState<Visit>();
  const latest = useRef<Visit>(undefined);
  useSyncExternalStore(visit?.watch ?? never, () => visit?.state);

  useEffect(() => {
    const kept = saved(agentId);
    if (kept) {
      latest.current = new Visit(agentId, kept.dialled);
      setVisit(latest.current);
      void latest.current.resume(kept);
    }
    return () => {
      void latest.current?.hangUp();
      save(agentId, null);
    };
  }, [agentId]);

  const replace = (next?: Visit) => {
    void latest.current?.hangUp();
    save(agentId, null);
    latest.current = next;
    setVisit(next);
  };
  const begin = (microphone: boolean, dialled?: Dialled) => {
    const next = new Visit(agentId, dialled);
    replace(next);
    void next.begin(microphone);
    return next;
  };
  return { visit, begin, clear: () => replace() };
}
