import type { Schemas } from "../../api";
import { zoneName } from "../../shared/zones";

/** On the clocks of the schedule's own zone. */
export function NextTimes({ of: { repeats, time_zone, next_times } }: { of: Schemas["SchedulePreview"] }) {
  const shown = (at: string) =>
    new Date(at).toLocaleString(undefined, {
      timeZone: time_zone,
      weekday: "short",
      year: "numeric",
      month: "short",
      day: "numeric",
      hour: "numeric",
      minute: "2-digit",
    });
  return (
    <div className="stack tight">
      <p>
        <strong>{repeats}</strong> <span className="muted">({zoneName(time_zone).replaceAll("_", " ")})</span>
      </p>
      <ol className="ops-times">
        {next_times.map((at) => (
          <li key={at}>
            <time dateTime={at}>{shown(at)}</time>
          </li>
        ))}
      </ol>
    </div>
  );
}
