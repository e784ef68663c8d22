import { TextCursorInput } from "lucide-react";
import { useState } from "react";
import type { Answer } from "../api";
import { Button, Field, FormDialog } from "../kit";
import { useRecordForm, useSave } from "./recordForms";

interface Props {
  name: string;
  /** What follows from a new name. */
  hint?: string;
  /** What it is called, if that is not its name, which may then be empty. */
  label?: string;
  /** Its id, if others on the page may have the same name. */
  about?: string;
  optional?: boolean;
  rename: (body: { name: string; seen: { name: string } }) => Answer<unknown>;
}

/** For what has no form of its own. */
export function RenameButton(props: Props) {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button
        quiet
        icon={TextCursorInput}
        label={`Rename ${props.label ?? props.name}`}
        onClick={() => setAsking(true)}
      />
      {asking && <Rename {...props} onClose={() => setAsking(false)} />}
    </>
  );
}

function Rename({ name, label, about, optional, hint, rename, onClose }: Props & { onClose: () => void }) {
  const [title] = useState(`Rename ${label ?? name}`);
  const form = useRecordForm({ name }, (record) => ({ name: record.name }));
  const save = useSave(form, (seen) => rename({ name: form.values.name, seen }), onClose);
  return (
    <FormDialog
      title={title}
      about={about}
      submit="Rename"
      action={save}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <Field label="New name" hint={hint}>
        <input required={!optional} maxLength={80} autoCapitalize={label ? undefined : "none"} {...form.bind("name")} />
      </Field>
    </FormDialog>
  );
}
