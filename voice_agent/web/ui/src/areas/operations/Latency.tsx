import { useState } from "react";
import { Link } from "react-router";
import type { Schemas } from "../../api";
import { amount, Card, duration, Empty, Select } from "../../kit";
import { TURN_STAGES, type TurnStage } from "../../shared/names";
import { Chart } from "./Chart";

type Measured = Schemas["ActivityLatency"];

const MEANINGS: Record<TurnStage, string> = {
  stt: "From the end of speech to its transcript",
  end_of_turn: "From the end of speech until the turn counts as over",
  llm: "Until the model's first token",
  tts: "Until the voice's first sound",
  reply: "From the end of speech to the reply's first sound",
};

const percentiles = (rows: (Measured | undefined)[]) => [
  { name: "Median (p50)", values: rows.map((row) => row?.p50_ms ?? null) },
  { name: "Slow (p95)", values: rows.map((row) => row?.p95_ms ?? null) },
];

interface LatencyProps {
  measured: Measured[];
  days: { day: string }[];
  labels: string[];
}

export function Latency({ measured, days, labels }: LatencyProps) {
  const [stage, setStage] = useState<TurnStage>("reply");
  const of = (wanted: string, day: string | null) => measured.find((row) => row.stage === wanted && row.day === day);
  const reply = of("reply", null);
  if (!measured.length) {
    return (
      <Card title="Latency">
        <Empty title="No spoken replies in these days">
          It is measured on each spoken turn. Say something in the <Link to="/playground">playground</Link>.
        </Empty>
      </Card>
    );
  }
  return (
    <div className="ops-charts">
      <Card
        title="Latency by day"
        about={MEANINGS[stage]}
        actions={<Select aria-label="Stage" value={stage} options={TURN_STAGES} onChange={setStage} />}
      >
        <Chart
          name={`${TURN_STAGES[stage]} latency by day`}
          shape="lines"
          across="Day"
          labels={labels}
          series={percentiles(days.map(({ day }) => of(stage, day)))}
          format={duration}
        />
      </Card>
      <Card
        title="Latency by stage"
        about={
          reply
            ? `Median reply ${duration(reply.p50_ms)}, p95 ${duration(reply.p95_ms)} (${amount(reply.turns)} measured)`
            : "Over all these days"
        }
      >
        <Chart
          name="Latency by stage"
          shape="grouped"
          across="Stage"
          labels={Object.values(TURN_STAGES)}
          series={percentiles(Object.keys(TURN_STAGES).map((one) => of(one, null)))}
          format={duration}
        />
      </Card>
    </div>
  );
}
