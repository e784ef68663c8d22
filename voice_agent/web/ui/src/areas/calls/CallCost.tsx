import { Link } from "react-router";
import type { Schemas } from "../../api";
import { Card } from "../../kit";
import { cost, money } from "../../shared/money";
import { stageName } from "../../shared/names";

export function CallCost({ of }: { of: Schemas["Cost"] }) {
  return (
    <Card title={`Cost: ${cost(of)}`} about="By the prices at the time of the call.">
      <ul className="list">
        {of.parts.map((part, place) => (
          <li key={place} className="row spread">
            <span className="text grow">
              {stageName(part.stage)} <span className="muted small">{part.name}</span>
            </span>
            {part.amount === null ? <Link to="/settings/cost">No price</Link> : <span>{money(part.amount)}</span>}
          </li>
        ))}
      </ul>
    </Card>
  );
}
