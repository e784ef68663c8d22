import { api } from "../../api";
import { Field, FormDialog } from "../../kit";
import { useRecordForm, useSave } from "../../shared/recordForms";
import { ofServer } from "./reading";
import type { McpServer } from "./wording";

export function ServerKey({ server, onClose }: { server: McpServer; onClose: () => void }) {
  const form = useRecordForm(server, () => ({ key: "", header: "" }));
  const { values, bind } = form;
  const give = useSave(
    form,
    ({ secret_version }) =>
      api.PUT("/api/mcp-servers/{server_id}/key", {
        ...ofServer(server.id),
        body: { key: values.key, header: values.header.trim() || null, seen: { secret_version } },
      }),
    onClose,
  );
  return (
    <FormDialog
      title={`Set a key for ${server.name}`}
      submit="Save and test"
      action={give}
      onSubmit={() => give.mutate()}
      onClose={onClose}
    >
      <Field label="Token or key" hint="It replaces the one before, is stored encrypted, and is never shown.">
        <input required type="password" autoComplete="new-password" {...bind("key")} />
      </Field>
      {server.by_operator ? (
        <p className="muted small">
          To put it in another header, the operator runs <code>voice-agent mcp key {server.name} --header NAME</code>.
        </p>
      ) : (
        <Field label="Header" hint="Leave it empty for a bearer token, or for where the preset takes its key.">
          <input placeholder="X-Api-Key" {...bind("header")} />
        </Field>
      )}
    </FormDialog>
  );
}
