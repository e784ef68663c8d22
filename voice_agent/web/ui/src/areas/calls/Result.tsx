import type { Schemas } from "../../api";
import { Card, Facts, words } from "../../kit";

export function Result({ call, brief }: { call: Schemas["Call"]; brief: Schemas["CallBrief"] }) {
  const shown = ({ name, kind }: Schemas["CallRuleResultField"]) => {
    const value = call.result[name];
    if (typeof value === "boolean") return value ? "Yes" : "No";
    const withheld = kind === "text" && call.answered_at && call.consent.status !== "granted";
    if (value !== "unknown" && !withheld) return <span className="text">{String(value)}</span>;
    const why = withheld ? "Withheld without consent" : call.end_reason ? "Not confirmed" : "Not known yet";
    return <span className="muted">{call.consent.status === "erased" ? "Erased" : why}</span>;
  };
  return (
    <Card title="Brief and result">
      <Facts
        of={{
          Objective: <span className="text">{brief.objective}</span>,
          "May be told": brief.facts.length > 0 && <span className="text">{brief.facts.join("\n")}</span>,
          "Said word for word": brief.wording && <span className="text">{brief.wording}</span>,
        }}
      />
      {brief.fields.length > 0 && (
        <dl className="calls-results">
          {brief.fields.map((field) => (
            <div key={field.name}>
              <dt className="muted small">{words(field.name)}</dt>
              <dd>{shown(field)}</dd>
            </div>
          ))}
        </dl>
      )}
    </Card>
  );
}
