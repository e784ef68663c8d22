import { Link, NavLink } from "react-router";
import type { Got } from "../../api";
import { Card, Status } from "../../kit";
import { conversationLink } from "../../shared/links";
import type { Run } from "../../shared/runs";
import { KINDS } from "./wording";

type Relatives = Got<"RunReport">["lineage"];

export function Lineage({ run, relatives }: { run: Run; relatives: Relatives }) {
  const tree = <Below parent={null} relatives={relatives} />;
  return (
    <Card title="Lineage" about="Who delegated what to whom.">
      <div className="ops-tree">
        {run.root_session_id && !run.root_run_id ? (
          <ul>
            <li>
              <Link to={conversationLink(run.root_session_id)}>Your conversation</Link>
              {tree}
            </li>
          </ul>
        ) : (
          tree
        )}
      </div>
    </Card>
  );
}

function Below({ parent, relatives }: { parent: string | null; relatives: Relatives }) {
  const children = relatives.filter((one) => one.parent_run_id === parent);
  if (!children.length) return null;
  return (
    <ul>
      {children.map((one) => (
        <li key={one.id}>
          <NavLink to={`/operations/runs/${one.id}`}>
            <span className="ops-subject">
              <span className="clip">{one.brief}</span>
              <span className="clip muted small">
                {KINDS[one.kind]} · {one.agent}
              </span>
            </span>
            <Status of={one.status} />
          </NavLink>
          <Below parent={one.id} relatives={relatives} />
        </li>
      ))}
    </ul>
  );
}
