import { api, type Schemas } from "../../api";
import { Field, FormDialog, Switch } from "../../kit";
import { useRecordForm, useSave } from "../../shared/recordForms";

export function ContactPin({ contact, onClose }: { contact: Schemas["Contact"]; onClose: () => void }) {
  const form = useRecordForm(contact, () => ({ pin: "", remove: false }));
  const { values, set, bind } = form;
  const params = { path: { contact_id: contact.id } };
  const save = useSave(
    form,
    ({ pin_version }) =>
      values.remove
        ? api.DELETE("/api/contacts/{contact_id}/pin", { params })
        : api.PUT("/api/contacts/{contact_id}/pin", { params, body: { pin: values.pin, seen: { pin_version } } }),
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
