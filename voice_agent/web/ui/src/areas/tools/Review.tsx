import { Check } from "lucide-react";
import { api, type Schemas, useAction, usePages } from "../../api";
import { Badge, Button, Card, Diff, Failure, Paged } from "../../kit";
import { ofServer } from "./reading";

export function Review({ server }: { server: { id: string } }) {
  const changes = usePages(["server-changes", server.id], (cursor) =>
    api.GET("/api/mcp-servers/{server_id}/changes", {
      params: { path: { server_id: server.id }, query: { cursor, limit: 20 } },
    }),
  );
  const accept = useAction((read: Schemas["ServerToolChange"][]) =>
    api.POST("/api/mcp-servers/{server_id}/changes/accept", {
      ...ofServer(server.id),
      body: { fingerprints: Object.fromEntries(read.map((one) => [one.tool, one.fingerprint])) },
    }),
  );
  const shown = changes.data ?? [];
  return (
    <Card
      title="Waiting for your review"
      about="These are new or have changed since you granted them, so they are withheld. A model follows what a description says: read it before you accept it for every agent."
      actions={
        shown.length > 1 && (
          <Button busy={accept.isPending} onClick={() => accept.mutate(shown)}>
            Accept these {shown.length}
          </Button>
        )
      }
    >
      <Failure error={accept.error} />
      <Paged query={changes} empty={<p className="muted">Nothing is waiting.</p>}>
        {(items) => (
          <ul className="list">
            {items.map((one) => (
              <li key={one.tool} className="stack">
                <div className="row spread">
                  <h3 className="row">
                    <code>{one.tool}</code>
                    {one.before === null ? <Badge tone="info">New</Badge> : <Badge tone="warn">Changed</Badge>}
                  </h3>
                  <Button
                    icon={Check}
                    label={`Accept ${one.tool}`}
                    busy={accept.isPending}
                    onClick={() => accept.mutate([one])}
                  >
                    Accept
                  </Button>
                </div>
                <Diff before={one.before ?? ""} after={one.now} />
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </Card>
  );
}
