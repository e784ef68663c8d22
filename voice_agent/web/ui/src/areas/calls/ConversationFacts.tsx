import { Link } from "react-router";
import type { Schemas } from "../../api";
import { Card, count, duration, Facts, median, phone, words } from "../../kit";
import { stageName, TURN_STAGES } from "../../shared/names";
import { CallCost } from "./CallCost";
import { SOURCES } from "./names";
import { lengthOf, Outcome } from "./sessions";

type Props = { of: Schemas["SessionListDetail"] };

export function ConversationFacts({ of }: Props) {
  const { call } = of;
  return (
    <Card title="Outcome">
      <Facts
        of={{
          Status: <Outcome of={of} />,
          Channel: SOURCES[of.imported_as === null ? of.channel : "imported"],
          Number: call?.number && (
            <Link to={`/calls/conversations?number=${encodeURIComponent(call.number)}`} title="All calls with it">
              {phone(call.number)}
            </Link>
          ),
          Line: call && phone(call.line_number),
          Length: lengthOf(of),
          Turns: of.turn_count || null,
          Ending: of.end_reason && of.imported_as === null && !of.chat_id && words(of.end_reason),
          Chat: of.chat_id && <Link to={`/operations/chat/${of.chat_id}`}>Open the chat</Link>,
          Run: of.run_id && <Link to={`/operations/runs/${of.run_id}`}>Open the run</Link>,
        }}
      />
    </Card>
  );
}

export function Spending({ of: { turns, usage, call } }: Props) {
  const medians = Object.entries(TURN_STAGES).flatMap(([stage, name]) => {
    const all = turns.flatMap((turn) => turn.latency_ms[stage] ?? []);
    return all.length ? [[name, duration(median(all))]] : [];
  });
  return (
    <>
      {medians.length > 0 && (
        <Card title="Latency" about="The median of its turns.">
          <Facts of={Object.fromEntries(medians)} />
        </Card>
      )}
      {call?.cost && <CallCost of={call.cost} />}
      {usage.length > 0 && (
        <Card title="Usage">
          <ul className="list">
            {usage.map((used) => (
              <li key={`${used.stage} ${used.provider} ${used.model}`} className="stack tight">
                <span className="text">
                  {stageName(used.stage)}{" "}
                  <span className="muted small">
                    {used.provider} {used.model}
                  </span>
                </span>
                <span className="small">{spent(used)}</span>
              </li>
            ))}
          </ul>
        </Card>
      )}
    </>
  );
}

function spent(used: Schemas["EntryUsage"]): string {
  return [
    used.input_tokens && `${count(used.input_tokens, "token")} in`,
    used.output_tokens && `${count(used.output_tokens, "token")} out`,
    used.characters && count(used.characters, "character"),
    used.audio_seconds && `${used.audio_seconds.toFixed(1)} s of audio`,
  ]
    .filter(Boolean)
    .join(", ");
}
