import { Globe } from "lucide-react";
import { useState } from "react";
import { api } from "../../../api";
import { Button, Field, FormDialog, Select, Switch, UploadButton, type Uploaded } from "../../../kit";
import { useRecordForm, useSave } from "../../../shared/recordForms";
import { useAgentPath } from "../../../shell/context";
import { AUDIENCES, type Audience } from "../audience";
import { type Document, ENDINGS, refreshes } from "./names";

interface AddProps {
  /** What the form offers first. */
  audience?: Audience;
  onAdded?: (document: Document) => void;
}

export function AddDocuments({ audience, onAdded }: AddProps) {
  const [source, setSource] = useState<Uploaded | "url">();
  return (
    <div className="row">
      <Button icon={Globe} onClick={() => setSource("url")}>
        Add a web page
      </Button>
      <UploadButton primary accept={ENDINGS} onFile={setSource}>
        Upload a file
      </UploadButton>
      {source && (
        <DocumentForm
          file={source === "url" ? undefined : source}
          audience={audience}
          onAdded={onAdded}
          onClose={() => setSource(undefined)}
        />
      )}
    </div>
  );
}

interface FormProps extends AddProps {
  /** Without one, it asks for a URL. */
  file?: Uploaded;
  replacing?: Document;
  onClose: () => void;
}

export function DocumentForm({ file, replacing, audience: offered, onAdded, onClose }: FormProps) {
  const path = useAgentPath();
  const form = useRecordForm(replacing, (replacing) => ({
    audience: replacing?.audience ?? offered ?? ("owner" as Audience),
    url: "",
    site: false,
    pages: "50",
    hours: "24",
    skip_scans: replacing?.skip_scans ?? false,
  }));
  const { values, set, bind } = form;
  const { audience, url, site, pages, hours, skip_scans } = values;
  const address = url.includes("://") ? url.trim() : `https://${url.trim()}`;
  const source = file ? { file } : { url: address, page_limit: site ? Number(pages) : 1, refresh_hours: Number(hours) };
  const body = { ...source, audience, skip_scans };
  const send = useSave(
    form,
    (seen) =>
      replacing
        ? api.PUT("/api/agents/{agent_id}/reference-documents/{document_id}", {
            params: { path: { ...path, document_id: replacing.id } },
            body: { ...body, seen },
          })
        : api.POST("/api/agents/{agent_id}/reference-documents", { params: { path }, body }),
    (document) => {
      onClose();
      onAdded?.(document);
    },
  );
  return (
    <FormDialog
      title={replacing ? `Replace it with ${file?.name}` : `Add ${file?.name ?? "a web page"}`}
      submit={replacing ? "Replace" : "Add"}
      action={send}
      onSubmit={() => send.mutate()}
      onClose={onClose}
    >
      {!file && (
        <>
          <Field label="Address">
            <input required inputMode="url" placeholder="https://example.com/prices" {...bind("url")} />
          </Field>
          <Switch
            label="With the rest of its site"
            hint="The pages and PDFs on the same host that its links lead to. That can take a few minutes."
            checked={site}
            onChange={(site) => set({ site })}
          />
          <div className="columns">
            <Field label="Read again">
              <Select value={hours} options={refreshes()} onChange={(hours) => set({ hours })} />
            </Field>
            {site && (
              <Field label="Most pages">
                <input required type="number" min={2} max={500} {...bind("pages")} />
              </Field>
            )}
          </div>
        </>
      )}
      <AudienceField value={audience} onChange={(audience) => set({ audience })} />
      {(skip_scans || send.error?.remedy.includes("--skip-scans")) && (
        <Switch label="Leave out scanned pages" checked={skip_scans} onChange={(skip_scans) => set({ skip_scans })} />
      )}
      {!replacing && (
        <p className="muted small">
          It replaces a document with the same {file ? "file name" : "address"}, if that is for the same people.
        </p>
      )}
    </FormDialog>
  );
}

export function AudienceField({ value, onChange }: { value: Audience; onChange: (audience: Audience) => void }) {
  const hints = {
    owner: "Callers get no answers from it. For a price list or opening hours, choose “Any caller”.",
    verified: "Only you, and contacts who have keyed in their PIN.",
    anyone: "Anyone who rings may be told anything in it.",
  };
  return (
    <Field label="Who may be told" hint={hints[value]}>
      <Select value={value} options={AUDIENCES} onChange={onChange} />
    </Field>
  );
}
