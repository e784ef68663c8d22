import type { Schemas } from "../../api";
import { Note } from "../../kit";
import { useLines, wayOf } from "../../shared/telephone";

export function CallProgress({ call, waiting }: { call: Schemas["Call"]; waiting: boolean }) {
  const local = useLines().data?.some((line) => line.id === call.line_id && wayOf(line) === "local");
  if (waiting) {
    return (
      <Note tone="warn">
        Waiting for a worker to take the call. If none does within 20 seconds it is not dialled: start one with{" "}
        <code>voice-agent dev</code>.
      </Note>
    );
  }
  if (call.answered_at) return <Note tone="accent">The call is going on. This page follows it.</Note>;
  return (
    <Note tone="accent">
      Ringing…{" "}
      {local && call.direction === "outbound" && (
        <>
          This is a local line, so no telephone rings: <code>voice-agent call simulate --answer</code> plays the far
          end.
        </>
      )}
    </Note>
  );
}
