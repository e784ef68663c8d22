import { ShieldCheck } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, usePages } from "../../api";
import { Badge, Card, count, Empty, Paged, Search } from "../../kit";
import { Risk } from "./badges";
import type { McpServer } from "./wording";

export function ServerTools({ server }: { server: McpServer }) {
  const [search, setSearch] = useState("");
  const tools = usePages(
    ["server-tools", server.id, search],
    (cursor) =>
      api.GET("/api/mcp-servers/{server_id}/tools", {
        params: { path: { server_id: server.id }, query: { cursor, search } },
      }),
    { keep: true },
  );
  return (
    <Card
      title={count(server.tools, "tool")}
      about="An agent gets only those that you grant. Risk comes from the preset, never from the server."
      actions={
        server.tools > 0 && (
          <Link className="button" to={`/tools/grants?server=${server.name}`}>
            <ShieldCheck /> Grant its tools
          </Link>
        )
      }
    >
      {(server.tools > 8 || search) && (
        <div className="row">
          <Search label="Search its tools" onSearch={setSearch} />
        </div>
      )}
      <Paged
        query={tools}
        empty={
          search ? (
            <Empty title="No tool matches">Try another word.</Empty>
          ) : (
            <Empty title="No tools are known">They are listed once a test of the server succeeds.</Empty>
          )
        }
      >
        {(items) => (
          <ul className="list">
            {items.map((one) => (
              <li key={one.model_name} className="stack tight">
                <div className="row">
                  <code className="tools-name">{one.name}</code>
                  <Risk of={one.risk} />
                  {one.read_only && <Badge>Only reads</Badge>}
                  {one.route && <Badge tone="accent">{one.route}</Badge>}
                </div>
                {one.description.length > 300 ? (
                  <details className="tools-long muted text">
                    <summary>
                      <span>{one.description.slice(0, 200)}…</span>
                    </summary>
                    {one.description}
                  </details>
                ) : (
                  <p className="muted text">{one.description}</p>
                )}
                {one.unusable && <p className="tools-unusable text">It cannot be used: {one.unusable}.</p>}
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </Card>
  );
}
