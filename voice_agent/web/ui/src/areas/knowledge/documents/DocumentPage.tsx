import { Pencil, RefreshCw } from "lucide-react";
import { useState } from "react";
import { useNavigate, useParams } from "react-router";
import { api, useAction, usePages, useRead } from "../../../api";
import {
  Button,
  Card,
  ConfirmButton,
  count,
  Facts,
  Failure,
  Field,
  FormDialog,
  Loaded,
  Note,
  Paged,
  Select,
  UploadButton,
  type Uploaded,
  When,
  WithCode,
} from "../../../kit";
import { useRecordForm, useSave } from "../../../shared/recordForms";
import { useAgentPath } from "../../../shell/context";
import { AudienceBadge } from "../audience";
import { Back } from "../Back";
import { changed } from "../forms";
import { AudienceField, DocumentForm } from "./AddDocument";
import { type Document, ENDINGS, refreshes } from "./names";

const ONE = "/api/agents/{agent_id}/reference-documents/{document_id}";

export function DocumentPage() {
  const params = { path: { ...useAgentPath(), document_id: useParams().id ?? "" } };
  const read = useRead(["documents", params], () => api.GET(ONE, { params }));
  return (
    <>
      <Back to="/knowledge/documents">All documents</Back>
      <Loaded query={read}>
        {(document) => (
          <div className="with-aside">
            <Passages document={document} />
            <About document={document} />
          </div>
        )}
      </Loaded>
    </>
  );
}

function paramsOf(document: Document) {
  return { path: { agent_id: document.agent_id, document_id: document.id } };
}

function Passages({ document }: { document: Document }) {
  const passages = usePages(["passages", document.id, document.updated_at], (cursor) =>
    api.GET(`${ONE}/passages`, { params: { ...paramsOf(document), query: { cursor } } }),
  );
  return (
    <Card
      title={<span className="text">{document.title}</span>}
      about={`${count(document.passages, "passage")}, as the agent gets them.`}
    >
      {document.problem && (
        <Note tone="bad">
          The last refresh failed, so this is the old text. <WithCode text={document.problem} />
        </Note>
      )}
      {document.audience === "owner" && <Note tone="warn">Callers get no answers from it until you edit that.</Note>}
      {document.warnings.length > 0 && (
        <Note>
          {document.warnings.map((warning, place) => (
            <p key={place} className="text">
              <WithCode text={warning} />
            </p>
          ))}
        </Note>
      )}
      <Paged query={passages} empty={null}>
        {(rows) => (
          <ul className="list">
            {rows.map((passage) => (
              <li key={passage.id}>
                {passage.question && <strong className="text">{passage.question}</strong>}
                <p className="text">{passage.text}</p>
                <span className="muted small text">{[passage.topic, passage.place].filter(Boolean).join(" · ")}</span>
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </Card>
  );
}

function About({ document }: { document: Document }) {
  const params = paramsOf(document);
  const navigate = useNavigate();
  const [editing, setEditing] = useState(false);
  const [file, setFile] = useState<Uploaded>();
  const refresh = useAction(() => api.POST(`${ONE}/refresh`, { params }));
  const remove = useAction(
    () => api.DELETE(ONE, { params }),
    () => navigate("/knowledge/documents"),
  );
  const isUrl = document.origin === "url";
  return (
    <Card>
      <Facts
        of={{
          Source: document.origin !== "written" && <span className="text">{document.source}</span>,
          "Most pages": (document.page_limit ?? 1) > 1 && document.page_limit,
          "Who may be told": <AudienceBadge of={document.audience} />,
          Read: <When at={document.read_at} />,
          "Next refresh": isUrl && (document.refresh_at ? <When at={document.refresh_at} /> : "Never"),
        }}
      />
      {!document.problem && <Failure error={refresh.error} />}
      <div className="row">
        <Button primary icon={Pencil} onClick={() => setEditing(true)}>
          Edit
        </Button>
        {isUrl ? (
          <Button icon={RefreshCw} busy={refresh.isPending} onClick={() => refresh.mutate()}>
            Refresh
          </Button>
        ) : (
          <UploadButton accept={ENDINGS} onFile={setFile}>
            Replace
          </UploadButton>
        )}
        <ConfirmButton
          question="Remove this document?"
          consequence="The agent stops answering from it at once. The file or page itself stays where it is."
          confirm="Remove document"
          action={remove}
        >
          Remove
        </ConfirmButton>
      </div>
      {editing && <EditForm document={document} onClose={() => setEditing(false)} />}
      {file && <DocumentForm file={file} replacing={document} onClose={() => setFile(undefined)} />}
    </Card>
  );
}

function EditForm({ document, onClose }: { document: Document; onClose: () => void }) {
  const form = useRecordForm(document, ({ title, audience, refresh_hours }) => ({
    title,
    audience,
    refresh_hours: refresh_hours ?? 0,
  }));
  const { values, set, bind, first } = form;
  const save = useSave(
    form,
    (seen) => api.PATCH(ONE, { params: paramsOf(document), body: { ...changed(first, values), seen } }),
    onClose,
  );
  return (
    <FormDialog title="Edit document" submit="Save" action={save} onSubmit={() => save.mutate()} onClose={onClose}>
      <Field label="Title">
        <input required maxLength={200} {...bind("title")} />
      </Field>
      <AudienceField value={values.audience} onChange={(audience) => set({ audience })} />
      {document.origin === "url" && (
        <Field label="Read again">
          <Select
            value={String(values.refresh_hours)}
            options={refreshes(document.refresh_hours)}
            onChange={(hours) => set({ refresh_hours: Number(hours) })}
          />
        </Field>
      )}
    </FormDialog>
  );
}
