import type { Schemas } from "../../api";
import { Card, Meter } from "../../kit";

type Counts = Schemas["ActivityToday"];

const NAMES: Record<keyof Counts, string> = {
  tokens: "Model tokens",
  call_minutes: "Call minutes",
  dials: "Dials",
  learning_requests: "Learning requests",
};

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
      <div className="meters">
        {(Object.keys(NAMES) as (keyof Counts)[]).map((key) => (
          <Meter key={key} name={NAMES[key]} used={today[key]} limit={limits[key]} />
        ))}
      </div>
    </Card>
  );
}
