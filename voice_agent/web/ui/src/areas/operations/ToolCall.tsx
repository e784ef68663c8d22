import { Wrench } from "lucide-react";
import { Status, words } from "../../kit";
import { Arguments } from "./Arguments";
import { duration, type Got } from "./wording";

export function ToolCall({ event }: { event: Got<"RunReport">["tool_events"][number] }) {
  return (
    <details className="ops-tool">
      <summary>
        <Wrench /> <code>{event.tool || "unknown tool"}</code> <Status of={event.status} />
        {event.duration_ms !== null && <span className="muted small">{duration(event.duration_ms)}</span>}
      </summary>
      <div className="stack tight">
        {event.reason && <p className="muted small text">{words(event.reason)}</p>}
        {event.arguments && <Arguments json={event.arguments} />}
        {event.result && <pre className="code">{event.result}</pre>}
      </div>
    </details>
  );
}
