import type { Schemas } from "../../api";
import { Badge, Facts, phone } from "../../kit";

type Answer = Schemas["IntakeAnswer"];

export function IntakeAnswers({ of }: { of: { intake?: Answer[]; unconfirmed_intake?: Answer[] } }) {
  const facts = [
    ...(of.intake ?? []).map((answer) => [answer.name, <Value key={answer.name} answer={answer} />]),
    ...(of.unconfirmed_intake ?? []).map((answer) => [
      answer.name,
      <span key={answer.name}>
        <Value answer={answer} /> <Badge tone="warn">Not confirmed</Badge>
      </span>,
    ]),
  ];
  return facts.length > 0 && <Facts of={Object.fromEntries(facts)} />;
}

function Value({ answer: { kind, value } }: { answer: Answer }) {
  if (value === null) return <span className="muted">Not given</span>;
  return <span className="text">{kind === "phone" ? phone(value) : value}</span>;
}
