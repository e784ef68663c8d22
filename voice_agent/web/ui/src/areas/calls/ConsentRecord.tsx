import type { Schemas } from "../../api";
import { Card, Facts, phone, When, words } from "../../kit";
import { ConsentBadge } from "../../shared/telephone";
import { MODES } from "./names";

const METHODS: Record<string, string> = {
  spoken: "By voice",
  keypad: "By keypad",
  notice: "The notice was played in full",
  no_clear_answer: "No clear answer",
  not_understood: "Their words could not be understood",
  machine: "A machine answered",
  agent: "By the agent",
  owner: "By you",
  retention: "The line's time to keep calls ran out",
};

const ANSWERS = { granted: "Agreed", declined: "Did not agree" };

export function ConsentRecord({ call: { consent } }: { call: Schemas["Call"] }) {
  const how = (method: string | null) => method && (METHODS[method] ?? words(method));
  // A call that was withdrawn and later erased keeps the withdrawal's record.
  const taken = ["owner", "retention"].includes(consent.withdrawal_method ?? "") ? "Erased" : "Withdrawn";
  const unanswered = consent.mode !== "off" && consent.status !== "pending" && "None was given";
  return (
    <Card title="Consent record">
      {consent.wording && <blockquote className="quote text">{consent.wording}</blockquote>}
      <Facts
        of={{
          Consent: <ConsentBadge of={consent.status} />,
          Mode: MODES[consent.mode],
          Answer: [consent.answer ? ANSWERS[consent.answer] : unanswered, how(consent.method)]
            .filter(Boolean)
            .join(". "),
          At: consent.at && <When at={consent.at} />,
          From: consent.at && phone(consent.party ?? "Withheld number"),
          [taken]: consent.withdrawn_at && (
            <>
              {how(consent.withdrawal_method)}, <When at={consent.withdrawn_at} />
            </>
          ),
        }}
      />
    </Card>
  );
}
