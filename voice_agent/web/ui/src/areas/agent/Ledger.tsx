import { Link } from "react-router";
import { api, type Schemas, usePages } from "../../api";
import { Card, Paged, When, words } from "../../kit";
import { conversationLink } from "../../shared/links";
import { useAgentPath } from "../../shell/context";

function told({ kind, facts }: Schemas["LedgerNumbered"]): string {
  if (kind === "state" && facts.to) return `${words(String(facts.from))} → ${facts.to}`;
  const details = Object.entries(facts).filter(([, value]) => value !== null);
  return [words(kind), details.map(([name, value]) => `${name} ${value}`).join(", ")].filter(Boolean).join(": ");
}

export function Ledger() {
  const path = useAgentPath();
  const entries = usePages(
    ["ledger", path],
    (cursor) => api.GET("/api/agents/{agent_id}/ledger", { params: { path, query: { cursor, limit: 6 } } }),
    { live: ["agents", "sessions"] },
  );
  return (
    <Card title="Ledger">
      <Paged query={entries} empty={<p className="muted">Changes of state, and what its roles do, are listed here.</p>}>
        {(items) => (
          <ul className="list">
            {items.map((entry) => (
              <li key={entry.id} className="stack tight">
                <p className="text">{told(entry)}</p>
                <span className="row muted small">
                  <When at={entry.at} />
                  {entry.role && <span className="text">{entry.role}</span>}
                  {entry.session_id && <Link to={conversationLink(entry.session_id)}>Open the call</Link>}
                </span>
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </Card>
  );
}
