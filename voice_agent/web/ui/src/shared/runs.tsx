import { api, type Got, useRead } from "../api";
import { Note } from "../kit";
import { useNow } from "./useNow";

export type Run = Got<"Run">;

export function underWay({ status }: Pick<Run, "status">): boolean {
  return status === "queued" || status === "running";
}

const LOOK_MS = 10_000;
const PATIENCE_MS = 3000;

/** Nothing while a runner is up. */
export function NoRunner({ so }: { so: string }) {
  const runner = useRead(["runner"], () => api.GET("/api/runner"), { everyMs: LOOK_MS });
  if (runner.data?.here !== false) return null;
  return (
    <Note tone="warn">
      No runner is up on this machine, and {so}. Start one with <code>voice-agent dev</code> or{" "}
      <code>voice-agent runner</code>.
    </Note>
  );
}

/** A runner on another machine gets a moment to take the run. */
export function StillQueued({ since, so = "this waits for one" }: { since: string; so?: string }) {
  return useNow() - Date.parse(since) > PATIENCE_MS && <NoRunner so={so} />;
}
