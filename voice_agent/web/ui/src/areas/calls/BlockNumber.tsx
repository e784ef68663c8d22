import { api, useAction } from "../../api";
import { Field, FormDialog, useForm } from "../../kit";

export function BlockNumber({ onClose }: { onClose: () => void }) {
  const { values, bind } = useForm({ number: "" });
  const block = useAction(() => api.POST("/api/contacts/block", { body: values }), onClose);
  return (
    <FormDialog title="Block a number" submit="Block" action={block} onSubmit={block.mutate} onClose={onClose}>
      <Field
        label="Number"
        hint="Its calls are turned away unanswered, and it is never dialled. If it is a contact's, all their numbers are blocked. Edit the contact to undo it."
      >
        <input type="tel" required placeholder="+1 202 555 0143" {...bind("number")} />
      </Field>
    </FormDialog>
  );
}
