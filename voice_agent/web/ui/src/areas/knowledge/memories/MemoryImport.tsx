import { api, useAction } from "../../../api";
import { count, Dialog, Done, Field, FormDialog, Select, type Uploaded, useForm } from "../../../kit";
import { LeftOut } from "../../../shared/LeftOut";
import { useAgentPath } from "../../../shell/context";
import { AUDIENCES, type Audience } from "../audience";
import { KINDS, type Memory } from "./names";

export function MemoryImport({ file, onClose }: { file: Uploaded; onClose: () => void }) {
  const path = useAgentPath();
  const { values, set } = useForm({ kind: "fact" as Memory["kind"], audience: "owner" as Audience });
  const send = useAction(() =>
    api.POST("/api/agents/{agent_id}/memories/import", { params: { path }, body: { file, ...values } }),
  );
  if (!send.data) {
    return (
      <FormDialog
        title={`Import ${file.name}`}
        submit="Import"
        action={send}
        onSubmit={() => send.mutate()}
        onClose={onClose}
      >
        <p className="muted">These hold for rows that do not name their own. No memory is added twice.</p>
        <div className="columns">
          <Field label="Kind">
            <Select value={values.kind} options={KINDS} onChange={(kind) => set({ kind })} />
          </Field>
          <Field label="Who may be told">
            <Select value={values.audience} options={AUDIENCES} onChange={(audience) => set({ audience })} />
          </Field>
        </div>
        <p className="muted small">
          For a file over the server’s request limit (about 1.5 MB at first), the operator runs{" "}
          <code>voice-agent memory import FILE</code>.
        </p>
      </FormDialog>
    );
  }
  const { imported, known, left_out, problems } = send.data;
  return (
    <Dialog title={`Imported ${count(imported, "memory", "memories")}`} onClose={onClose}>
      {known > 0 && <p>Known already: {known.toLocaleString()}.</p>}
      {imported > 0 && (
        <p className="muted">
          They are found by keywords now, and by meaning once a runner (<code>voice-agent dev</code>) has embedded them.
        </p>
      )}
      <LeftOut rows={{ count: left_out, first: problems }} />
      <Done onClose={onClose} />
    </Dialog>
  );
}
