import { Card, duration, median } from "../../kit";
import { type Latency, STAGES, type Stage } from "./timeline";

const EVERY = Object.keys(STAGES) as Stage[];

/** `longest` fills the width, so that the bars of a conversation can be compared. */
export function LatencyBar({ of, longest }: { of: Latency; longest: number }) {
  const stages = EVERY.filter((stage) => of.stages[stage] > 0);
  const told = stages.map((stage) => `${STAGES[stage]} ${duration(of.stages[stage])}`).join(", ");
  return (
    <div
      className="playground-bar"
      role="img"
      aria-label={told}
      title={told}
      style={{ width: `${(100 * of.total) / longest}%` }}
    >
      {stages.map((stage) => (
        <span key={stage} data-stage={stage} style={{ flexGrow: of.stages[stage] }} />
      ))}
    </div>
  );
}

export function LatencyCard({ turns }: { turns: Latency[] }) {
  const last = turns.at(-1);
  if (!last) return null;
  return (
    <Card>
      <div className="row spread">
        <h2>Last reply in {duration(last.total)}</h2>
        {turns.length > 1 && (
          <span className="muted small">Median {duration(median(turns.map((one) => one.total)))}</span>
        )}
      </div>
      <LatencyBar of={last} longest={last.total} />
      <dl className="playground-legend small">
        {EVERY.filter((stage) => last.stages[stage] > 0).map((stage) => (
          <div key={stage}>
            <dt>
              <span data-stage={stage} /> {STAGES[stage]}
            </dt>
            <dd>{duration(last.stages[stage])}</dd>
          </div>
        ))}
      </dl>
    </Card>
  );
}
