import type { Schemas } from "../../api";
import { amount, Badge, Card } from "../../kit";

type Counts = Schemas["ActivityToday"];

const NAMES: Record<keyof Counts, string> = {
  tokens: "Model tokens",
  call_minutes: "Call minutes",
  dials: "Dials",
  learning_requests: "Learning requests",
};
const WARN_AT = 0.8;

export function Limits({ today, limits }: { today: Counts; limits: Counts }) {
  return (
    <Card
      title="Today"
      about={
        <>
          Against the daily limits, which the operator sets with <code>VOICE_AGENT_DAILY_…</code>
        </>
      }
    >
      <div className="ops-limits">
        {(Object.keys(NAMES) as (keyof Counts)[]).map((key) => {
          const share = limits[key] && today[key] / limits[key];
          const tone = share >= 1 ? "bad" : share >= WARN_AT ? "warn" : undefined;
          return (
            <div key={key} className="stack tight">
              <span className="row muted">
                {NAMES[key]} {tone && <Badge tone={tone}>{tone === "bad" ? "Used up" : "Nearly used"}</Badge>}
              </span>
              <span>
                <strong>{amount(today[key])}</strong>{" "}
                <span className="muted small nowrap">{limits[key] ? `of ${amount(limits[key])}` : "turned off"}</span>
              </span>
              <div className="ops-meter">
                <div style={{ width: `${Math.min(1, share) * 100}%`, background: `var(--${tone ?? "series-1"})` }} />
              </div>
            </div>
          );
        })}
      </div>
    </Card>
  );
}
