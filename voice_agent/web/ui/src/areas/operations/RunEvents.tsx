import type { Got } from "../../api";
import { Badge, Card, Status, WithCode } from "../../kit";
import { stageName } from "../../shared/names";
import { ToolCall } from "../../shared/ToolCall";
import { useConsole } from "../../shell/context";

export function RunEvents({ report }: { report: Got<"RunReport"> }) {
  const timeZone = useConsole().me.account.time_zone;
  const events = [
    ...report.events.map(({ at, status }, place) => ({ key: `status ${place}`, at, what: <Status of={status} /> })),
    ...report.tool_events.map((event) => ({ key: event.id, at: event.at, what: <ToolCall event={event} /> })),
    ...report.errors.map(({ id, at, stage, message, recovered }) => ({
      key: id,
      at,
      what: (
        <span className="text">
          <Badge tone={recovered ? "warn" : "bad"}>
            {stageName(stage)} error{recovered && ", recovered"}
          </Badge>{" "}
          <WithCode text={message} />
        </span>
      ),
    })),
  ].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
  return (
    <Card title="Events" about={report.run.attempts > 1 && "The tool calls are those of its latest attempt."}>
      <ol className="ops-events">
        {events.map(({ key, at, what }) => (
          <li key={key}>
            <time className="muted small" dateTime={at}>
              {new Date(at).toLocaleTimeString(undefined, { timeZone })}
            </time>
            <div>{what}</div>
          </li>
        ))}
      </ol>
    </Card>
  );
}
