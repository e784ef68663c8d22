import { api, useAction } from "../../../api";
import { Dialog, Done, Field, FormDialog, Select, type Uploaded, useForm } from "../../../kit";
import { ImportProgress } from "../../../shared/ImportProgress";
import { useAgentPath } from "../../../shell/context";
import { AUDIENCES, type Audience } from "../audience";
import { KINDS, type Memory } from "./names";

export function MemoryImport({ file, onClose }: { file: Uploaded; onClose: () => void }) {
  const path = useAgentPath();
  const { values, set } = useForm({ kind: "fact" as Memory["kind"], audience: "owner" as Audience });
  const send = useAction(() =>
    api.POST("/api/agents/{agent_id}/imports", { params: { path }, body: { file, expected: "memories", ...values } }),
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
          For a file over the server’s upload limit (about 20 MB at first), the operator runs{" "}
          <code>voice-agent memory import FILE</code>.
        </p>
      </FormDialog>
    );
  }
  return (
    <Dialog title={`Import ${file.name}`} onClose={onClose}>
      <ImportProgress begun={send.data} />
      <Done onClose={onClose} />
    </Dialog>
  );
}
