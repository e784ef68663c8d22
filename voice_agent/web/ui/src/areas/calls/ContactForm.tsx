import { api, type Schemas } from "../../api";
import { Field, FormDialog, listed, Switch } from "../../kit";
import { useRecordForm, useSave } from "../../shared/recordForms";
import { RegionField } from "./RegionField";

export function ContactForm({ contact, onClose }: { contact?: Schemas["Contact"]; onClose: () => void }) {
  const form = useRecordForm(contact, (contact) => ({
    name: contact?.name ?? "",
    numbers: contact?.numbers.join("\n") ?? "",
    note: contact?.note ?? "",
    blocked: contact?.blocked ?? false,
    region: "",
  }));
  const { values, set, bind } = form;
  const save = useSave(
    form,
    (seen) => {
      const { name, note, region } = values;
      const body = { name, note, region, numbers: listed(values.numbers, /[\n,;]/) };
      if (!contact) return api.POST("/api/contacts", { body });
      return api.PATCH("/api/contacts/{contact_id}", {
        params: { path: { contact_id: contact.id } },
        body: { ...body, blocked: values.blocked, seen },
      });
    },
    onClose,
  );
  return (
    <FormDialog
      title={contact ? "Edit the contact" : "Add a contact"}
      submit="Save"
      action={save}
      onSubmit={save.mutate}
      onClose={onClose}
    >
      <Field label="Name">
        <input required maxLength={80} {...bind("name")} />
      </Field>
      <Field label="Numbers" hint="One a line. The first is the one that is dialled.">
        <textarea required={!contact} rows={3} placeholder="+1 202 555 0143" {...bind("numbers")} />
      </Field>
      <Field label="Note" hint="What else you call them, so that “ring the plumber” finds them. No call is told it.">
        <input maxLength={200} placeholder="plumber" {...bind("note")} />
      </Field>
      <RegionField {...bind("region")} />
      {contact && (
        <Switch
          label="Blocked"
          hint="Their calls are turned away unanswered, and they are never dialled."
          checked={values.blocked}
          onChange={(blocked) => set({ blocked })}
        />
      )}
    </FormDialog>
  );
}
