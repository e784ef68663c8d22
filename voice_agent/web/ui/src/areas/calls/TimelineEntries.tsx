import { Wrench } from "lucide-react";
import { Link } from "react-router";
import type { Schemas } from "../../api";
import { Badge, Status, type Tone, words } from "../../kit";
import { lapse, STAGES } from "./names";

export function Said({ turn, by, spoken }: { turn: Schemas["EntryTurn"]; by: string; spoken: boolean }) {
  const notes = Object.entries(STAGES).flatMap(([stage, name]) => {
    const taken = turn.latency_ms[stage];
    return taken === undefined ? [] : `${name} ${lapse(taken)}`;
  });
  if (turn.recalled.length) notes.push(`${turn.recalled.length} recalled`);
  return (
    <div className="calls-said" data-role={turn.role}>
      <div className="row">
        <h3 className="text">{by}</h3>
        {turn.typed && spoken && <Badge>Typed</Badge>}
        {turn.interrupted && <Badge tone="warn">Cut off</Badge>}
      </div>
      <p className="text">{turn.text}</p>
      {notes.length > 0 && <p className="muted small">{notes.join(" · ")}</p>}
    </div>
  );
}

export function ToolUse({ event, withheld }: { event: Schemas["EntryToolEvent"]; withheld: boolean }) {
  return (
    <details className="calls-tool">
      <summary>
        <Wrench /> <code>{event.tool || "An unknown tool"}</code> <Status of={event.status} />
        {event.duration_ms !== null && <span className="muted small">{lapse(event.duration_ms)}</span>}
      </summary>
      <div className="stack tight">
        {event.reason && <p className="muted small text">{words(event.reason)}</p>}
        {event.status === "held" && <Link to="/operations/approvals">Approve or decline it</Link>}
        {withheld && <p className="muted small">Its arguments and its result are withheld.</p>}
        {Object.entries({ Arguments: event.arguments, Result: event.result }).map(
          ([name, text]) =>
            text && (
              <div key={name}>
                <span className="muted small">{name}</span>
                <pre className="code">{text}</pre>
              </div>
            ),
        )}
      </div>
    </details>
  );
}

export function Aside({ tone, heading, text }: { tone?: Tone; heading: string; text: string }) {
  return (
    <div className="note" data-tone={tone}>
      <div>
        <h3>{heading}</h3>
        <p className="text">{text}</p>
      </div>
    </div>
  );
}
