import { Link } from "react-router";
import type { Schemas } from "../../api";
import { Badge, Card, Facts, Note, WithCode } from "../../kit";

export function Roles({ agent }: { agent: Schemas["AgentTreeDescribed"] }) {
  return (
    <Card title="Roles" about="Code from its agent folder, which adds commands and handles events.">
      <ul className="list">
        {agent.roles.map((role) => (
          <li key={role.name} className="stack">
            <div className="row">
              <h3 className="text">{role.name}</h3>
              <Badge tone={role.active ? "good" : "bad"}>{role.active ? "Enabled" : "Disabled"}</Badge>
            </div>
            {role.reason && (
              <Note tone="bad">
                <WithCode text={role.reason} />
              </Note>
            )}
            <Facts
              of={{
                Commands: role.commands.join(", "),
                Events: role.events.join(", "),
                Uses: role.requires.join(", "),
              }}
            />
          </li>
        ))}
      </ul>
      {agent.ungranted_commands.length > 0 && (
        <Note tone="warn">
          <p>
            Not granted yet: {agent.ungranted_commands.join(", ")}. Allow them under{" "}
            <Link to="/tools/grants">Grants</Link>.
          </p>
        </Note>
      )}
    </Card>
  );
}
