import { api, type Schemas, useAction } from "../../api";
import { Field, FormDialog, Switch, useForm } from "../../kit";

export function ContactPin({ contact, onClose }: { contact: Schemas["Contact"]; onClose: () => void }) {
  const { values, set, bind } = useForm({ pin: "", remove: false });
  const params = { path: { contact_id: contact.id } };
  const save = useAction(
    () =>
      values.remove
        ? api.DELETE("/api/contacts/{contact_id}/pin", { params })
        : api.PUT("/api/contacts/{contact_id}/pin", { params, body: { pin: values.pin } }),
    onClose,
  );
  return (
    <FormDialog
      title={`PIN of ${contact.name}`}
      submit={values.remove ? "Remove PIN" : "Set PIN"}
      danger={values.remove}
      action={save}
      onSubmit={save.mutate}
      onClose={onClose}
    >
      <p className="muted">
        A caller's number proves nothing. Once they key their PIN and # on a call from one of their numbers, the agent
        may tell them what you marked for verified contacts.
      </p>
      {!values.remove && (
        <Field label="New PIN" hint="4 to 12 digits; six or more are better. It cannot be shown again.">
          <input required type="password" inputMode="numeric" autoComplete="new-password" {...bind("pin")} />
        </Field>
      )}
      {contact.has_pin && (
        <Switch label="Take their PIN away" checked={values.remove} onChange={(remove) => set({ remove })} />
      )}
    </FormDialog>
  );
}
