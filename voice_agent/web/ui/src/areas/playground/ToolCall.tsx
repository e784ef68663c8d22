import { ChevronRight, Wrench } from "lucide-react";
import type { Schemas } from "../../api";
import { Status } from "../../kit";
import { Arguments, inBrief } from "./Arguments";
import { duration } from "./Latency";

export function ToolCall({ event }: { event: Schemas["EntryToolEvent"] }) {
  return (
    <details className="playground-tool">
      <summary>
        <Wrench />
        <code className="clip">{event.tool || "unknown tool"}</code>
        <span className="clip muted">{event.arguments === null ? "Withheld" : inBrief(event.arguments)}</span>
        {event.duration_ms !== null && <span className="muted nowrap wide-only">{duration(event.duration_ms)}</span>}
        <Status of={event.status} />
        <ChevronRight className="playground-chevron" />
      </summary>
      <div className="stack">
        {event.arguments === null ? (
          <p className="muted">Its arguments and its result are withheld, as the call's words are.</p>
        ) : (
          <Arguments json={event.arguments} />
        )}
        {event.result && <p className="code">{event.result}</p>}
        {event.reason && <p className="muted text">Reason: {event.reason}</p>}
      </div>
    </details>
  );
}
