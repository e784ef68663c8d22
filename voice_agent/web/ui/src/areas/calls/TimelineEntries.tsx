import { Link } from "react-router";
import type { Schemas } from "../../api";
import { Badge, duration, type Tone } from "../../kit";
import { TURN_STAGES } from "../../shared/names";

export function Said({ turn, by, spoken }: { turn: Schemas["EntryTurn"]; by: string; spoken: boolean }) {
  const notes = Object.entries(TURN_STAGES).flatMap(([stage, name]) => {
    const taken = turn.latency_ms[stage];
    return taken === undefined ? [] : `${name} ${duration(taken)}`;
  });
  if (turn.recalled.length) notes.push(`${turn.recalled.length} recalled`);
  return (
    <div className="calls-said" data-role={turn.role}>
      <div className="row">
        <h3 className="text">{by}</h3>
        {turn.typed && spoken && <Badge>Typed</Badge>}
        {turn.interrupted && <Badge tone="warn">Cut off</Badge>}
        {turn.unanswered && <Badge tone="warn">No answer in the documents</Badge>}
      </div>
      <p className="text">{turn.text}</p>
      {turn.sources.map(({ document_id, title, topic, place }) => (
        <p key={`${document_id} ${topic} ${place}`} className="muted small text">
          From <Link to={`/knowledge/documents/${document_id}`}>{title}</Link>
          {[topic !== title && topic, place].map((part) => part && `, ${part}`)}
        </p>
      ))}
      {notes.length > 0 && <p className="muted small">{notes.join(" · ")}</p>}
    </div>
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
