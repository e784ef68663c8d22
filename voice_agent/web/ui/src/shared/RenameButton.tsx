import { Pencil } from "lucide-react";
import { useState } from "react";
import { type Answer, useAction } from "../api";
import { Button, Field, FormDialog, useForm } from "../kit";

interface Props {
  name: string;
  /** What follows from a new name. */
  hint?: string;
  rename: (name: string) => Answer<unknown>;
}

/** For what has no form of its own. */
export function RenameButton(props: Props) {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button quiet icon={Pencil} label={`Rename ${props.name}`} onClick={() => setAsking(true)} />
      {asking && <Rename {...props} onClose={() => setAsking(false)} />}
    </>
  );
}

function Rename({ name, hint, rename, onClose }: Props & { onClose: () => void }) {
  const { values, bind } = useForm({ name });
  const save = useAction(() => rename(values.name), onClose);
  return (
    <FormDialog title={`Rename ${name}`} submit="Rename" action={save} onSubmit={() => save.mutate()} onClose={onClose}>
      <Field label="New name" hint={hint}>
        <input required maxLength={80} autoCapitalize="none" {...bind("name")} />
      </Field>
    </FormDialog>
  );
}
