import { Download, RotateCcw } from "lucide-react";
import { useState } from "react";
import { api, useAction } from "../../api";
import { ConfirmButton, FormDialog, Note, UploadButton, type Uploaded } from "../../kit";
import { type Kind, useDocumentPath } from "./path";

export function DocumentActions({ kind, title }: { kind: Kind; title: string }) {
  const path = useDocumentPath(kind);
  const name = title.toLowerCase();
  const [file, setFile] = useState<Uploaded>();
  const reset = useAction(() =>
    api.POST("/api/agents/{agent_id}/documents/{document_kind}/reset", { params: { path }, body: {} }),
  );
  return (
    <>
      <UploadButton quiet accept=".md,.markdown,.txt" aria-label={`Import the ${name}`} onFile={setFile}>
        Import
      </UploadButton>
      <a
        className="button quiet"
        aria-label={`Export the ${name}`}
        href={`/api/agents/${path.agent_id}/documents/${kind}/export`}
        download
      >
        <Download /> Export
      </a>
      <ConfirmButton
        quiet
        icon={RotateCcw}
        aria-label={`Reset the ${name}`}
        question={`Reset the ${name}?`}
        consequence={`${kind === "soul" ? "It goes back to what a new agent has." : "It is emptied."} You can undo this in the history.`}
        confirm="Reset"
        action={reset}
      >
        Reset
      </ConfirmButton>
      {file && <Import kind={kind} name={name} file={file} onClose={() => setFile(undefined)} />}
    </>
  );
}

function Import({ kind, name, file, onClose }: { kind: Kind; name: string; file: Uploaded; onClose: () => void }) {
  const path = useDocumentPath(kind);
  const take = useAction(
    (force: boolean) =>
      api.POST("/api/agents/{agent_id}/documents/{document_kind}/import", {
        params: { path },
        body: { ...file, force },
      }),
    onClose,
  );
  const stale = take.error?.code === "conflict";
  return (
    <FormDialog
      title={`Import the ${name}`}
      submit={stale ? "Replace it anyway" : "Replace"}
      action={{ isPending: take.isPending, error: stale ? null : take.error }}
      onSubmit={() => take.mutate(stale)}
      onClose={onClose}
    >
      <p className="text">The whole text is replaced with that of {file.name}. You can undo this in the history.</p>
      {stale && (
        <Note tone="warn">The {name} has changed since this file was exported. The file lacks those changes.</Note>
      )}
    </FormDialog>
  );
}
