import { FileText } from "lucide-react";
import { Link, useNavigate } from "react-router";
import { api, usePages } from "../../../api";
import { Badge, Card, Empty, Note, Paged, Table, When } from "../../../kit";
import { useAgentPath } from "../../../shell/context";
import { DocumentSearch } from "../answers/DocumentSearch";
import { AudienceBadge } from "../audience";
import { AddDocuments } from "./AddDocument";

export function Documents() {
  return (
    <>
      <List />
      <DocumentSearch />
    </>
  );
}

function List() {
  const path = useAgentPath();
  const navigate = useNavigate();
  const documents = usePages(["documents", path], (cursor) =>
    api.GET("/api/agents/{agent_id}/reference-documents", { params: { path, query: { cursor } } }),
  );
  const empty = (
    <Empty title="No documents" icon={FileText}>
      Add a price list, your questions and answers or your website, and the agent answers from them.
    </Empty>
  );
  return (
    <Card
      title="Documents"
      about="PDF, Word, Markdown, text, HTML, spreadsheets and web pages."
      actions={<AddDocuments onAdded={(added) => navigate(`/knowledge/documents/${added.id}`)} />}
    >
      <Paged query={documents} empty={empty}>
        {(rows) => (
          <>
            {!documents.hasNextPage && rows.every((one) => one.audience === "owner") && (
              <Note tone="warn">Callers get no answers from these. Open one, and edit who may be told.</Note>
            )}
            <Table
              rows={rows}
              keyOf={(one) => one.id}
              columns={[
                {
                  heading: "Title",
                  cell: (one) => (
                    <>
                      <Link className="title" to={`/knowledge/documents/${one.id}`}>
                        {one.title}
                      </Link>{" "}
                      {one.problem && <Badge tone="bad">Refresh failed</Badge>}
                    </>
                  ),
                },
                {
                  heading: "Source",
                  cell: (one) => <span className="muted text">{one.origin === "written" ? "You" : one.source}</span>,
                  wideOnly: true,
                },
                { heading: "Who may be told", cell: (one) => <AudienceBadge of={one.audience} /> },
                { heading: "Passages", cell: (one) => one.passages.toLocaleString(), wideOnly: true },
                { heading: "Read", cell: (one) => <When at={one.read_at} />, wideOnly: true },
              ]}
            />
          </>
        )}
      </Paged>
    </Card>
  );
}
