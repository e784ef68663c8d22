import { Link } from "react-router";
import { Badge, Card } from "../../kit";
import { CHANNELS, type Got } from "./wording";

export function RunPolicy({ policy }: { policy: NonNullable<Got<"RunReport">["policy"]> }) {
  return (
    <Card title="Policy" about={`The tools that it had, in ${CHANNELS[policy.channel]}.`}>
      {policy.tools.length ? (
        <div className="stack tight">
          {policy.tools.map((tool) => (
            <span key={tool.name} className="row spread">
              <code>{tool.name}</code> {tool.approval && <Badge tone="warn">Asks first</Badge>}
            </span>
          ))}
        </div>
      ) : (
        <p className="muted">
          None. The <Link to="/tools/grants">grants</Link> say what the next run has.
        </p>
      )}
      {policy.withheld.length > 0 && (
        <details className="ops-tool">
          <summary className="muted">{policy.withheld.length} withheld</summary>
          <div className="stack tight">
            {policy.withheld.map((tool) => (
              <p key={tool.name} className="small text">
                <code>{tool.name}</code> <span className="muted">{tool.reason}</span>
              </p>
            ))}
          </div>
        </details>
      )}
    </Card>
  );
}
