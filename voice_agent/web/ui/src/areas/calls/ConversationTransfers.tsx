import type { Schemas } from "../../api";
import { Badge, Card, minutes, phone, type Tone, WithCode } from "../../kit";

type Transfer = Schemas["Transfer"];

const OUTCOMES: Record<NonNullable<Transfer["outcome"]>, [string, Tone?]> = {
  accepted: ["Took the call", "good"],
  declined: ["Declined"],
  replied: ["Gave an answer", "good"],
  busy: ["Busy"],
  no_answer: ["No answer"],
  voicemail: ["Voicemail"],
  console_closed: ["Not open"],
  caller_left: ["The caller hung up"],
  caller_stopped: ["The caller stopped waiting"],
  refused: ["Not allowed", "warn"],
  failed: ["Failed", "bad"],
  listened: ["Listened", "info"],
  cut_off: ["Listened until they objected", "info"],
  took_over: ["Took over", "good"],
};

function who({ way, target, contact }: Transfer): string {
  if (way === "listener") return "You, in the console";
  const name = target === "console" ? "The console" : (contact ?? phone(target));
  return way === "simulated" ? `${name} (simulated)` : name;
}

export function ConversationTransfers({ transfers }: { transfers: Transfer[] }) {
  return (
    <Card title="People" about="Who was rung for this call, or listened to it. What two people say is never kept.">
      <ul className="list">
        {transfers.map((one) => {
          const [label, tone] = one.outcome
            ? OUTCOMES[one.outcome]
            : [one.way === "listener" ? "Joining" : "Ringing", "accent" as const];
          const talked = one.connected_at && one.ended_at && Date.parse(one.ended_at) - Date.parse(one.connected_at);
          return (
            <li key={one.id} className="stack tight">
              <div className="row spread">
                <span className="text">
                  {who(one)} {one.list_name && <span className="muted small">for {one.list_name}</span>}
                </span>
                <span className="row">
                  {!!talked && <span className="muted small">{minutes(Math.round(talked / 1000))}</span>}
                  <Badge tone={tone}>{label}</Badge>
                </span>
              </div>
              {one.problem && (
                <span className="muted small text">
                  <WithCode text={one.problem} />
                </span>
              )}
            </li>
          );
        })}
      </ul>
    </Card>
  );
}
