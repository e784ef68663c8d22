import { useState } from "react";
import { Link } from "react-router";
import { api, type Schemas, useAction, usePages, useRead } from "../../api";
import { Badge, Button, Card, Dialog, Diff, Facts, Failure, Loaded, Paged, When } from "../../kit";
import { conversationLink } from "../../shared/links";
import { type Kind, useDocumentPath } from "./path";

type Listed = Schemas["DocumentListed"];

const AUTHORS: Record<Schemas["AuthorSource"], string> = { owner: "You", agent: "The agent", reflection: "Reflection" };

export function History({ kind, title = "History" }: { kind: Kind; title?: string }) {
  const path = useDocumentPath(kind);
  const [open, setOpen] = useState<Listed>();
  const revisions = usePages(
    ["document", path, "revisions"],
    (cursor) =>
      api.GET("/api/agents/{agent_id}/documents/{document_kind}/revisions", {
        params: { path, query: { cursor, limit: 6 } },
      }),
    { live: ["notices"] },
  );
  return (
    <Card title={title}>
      <Paged query={revisions} empty={<p className="muted">Each change is listed here, and can be undone.</p>}>
        {(items) => (
          <ul className="agent-history">
            {items.map((one) => (
              <li key={one.revision}>
                <button type="button" onClick={() => setOpen(one)}>
                  <span className="text">{one.reason || `Revision ${one.revision}`}</span>
                  <span className="row muted small">
                    <Badge tone={one.source === "owner" ? undefined : "info"}>{AUTHORS[one.source]}</Badge>
                    <When at={one.at} />
                    {one.undone && <Badge tone="warn">Undone</Badge>}
                  </span>
                </button>
              </li>
            ))}
          </ul>
        )}
      </Paged>
      {open && <Revision kind={kind} listed={open} onClose={() => setOpen(undefined)} />}
    </Card>
  );
}

function Revision({ kind, listed, onClose }: { kind: Kind; listed: Listed; onClose: () => void }) {
  const params = { path: { ...useDocumentPath(kind), document_revision: listed.revision } };
  const route = "/api/agents/{agent_id}/documents/{document_kind}/revisions/{document_revision}";
  const revision = useRead(["document-revision", params], () => api.GET(route, { params }));
  const undo = useAction(() => api.POST(`${route}/undo`, { params }), onClose);
  return (
    <Dialog wide title={`Revision ${listed.revision}`} onClose={onClose}>
      <Facts
        of={{
          By: AUTHORS[listed.source],
          When: <When at={listed.at} />,
          Reason: listed.reason && <span className="text">{listed.reason}</span>,
          Source: listed.session_id && <Link to={conversationLink(listed.session_id)}>Open the conversation</Link>,
        }}
      />
      <Loaded query={revision}>
        {({ before, after }) => (
          <div className="agent-changes">
            <Diff before={before} after={after} />
          </div>
        )}
      </Loaded>
      <Failure error={undo.error} />
      <div className="row end">
        <span className="muted small">
          {listed.undone ? "This change has been undone." : "Later changes are kept."}
        </span>
        <Button primary disabled={listed.undone} busy={undo.isPending} onClick={() => undo.mutate()}>
          Undo this change
        </Button>
      </div>
    </Dialog>
  );
}
