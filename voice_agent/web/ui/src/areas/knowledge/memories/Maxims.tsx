import { useState } from "react";
import { api } from "../../../api";
import { Button, Card, Field, FormDialog, Loaded, Note } from "../../../kit";
import { useRecordForm, useSave } from "../../../shared/recordForms";
import { useAgentPath } from "../../../shell/context";
import { useMaxims } from "./names";

export function Maxims() {
  const maxims = useMaxims();
  const [editing, setEditing] = useState<string[]>();
  return (
    <Card title="Maxims" about="These always stand in the prompt. Other memories are recalled when they matter.">
      <Loaded query={maxims}>
        {({ categories, maxims, left_out }) => (
          <>
            {maxims.length ? (
              <ul className="knowledge-bullets">
                {maxims.map((text, place) => (
                  <li key={place}>{text}</li>
                ))}
              </ul>
            ) : (
              <p className="muted">None yet. Give a memory a maxim category to make it one.</p>
            )}
            {left_out > 0 && <Note tone="warn">{left_out} more do not fit, and are recalled like other memories.</Note>}
            <div className="row spread">
              <span className="muted small text">Categories: {categories.join(", ") || "none"}</span>
              <Button aria-label="Change categories" onClick={() => setEditing(categories)}>
                Change
              </Button>
            </div>
          </>
        )}
      </Loaded>
      {editing && <Categories categories={editing} onClose={() => setEditing(undefined)} />}
    </Card>
  );
}

function Categories({ categories, onClose }: { categories: string[]; onClose: () => void }) {
  const path = useAgentPath();
  const form = useRecordForm({ categories }, ({ categories }) => ({ categories: categories.join(", ") }));
  const typed = form.values.categories.split(",").filter((one) => one.trim());
  const save = useSave(
    form,
    (seen) =>
      api.PUT("/api/agents/{agent_id}/maxims/categories", { params: { path }, body: { categories: typed, seen } }),
    onClose,
  );
  return (
    <FormDialog title="Maxim categories" submit="Save" action={save} onSubmit={() => save.mutate()} onClose={onClose}>
      <Field label="Categories" hint="With commas between. If room is short, the first ones get it.">
        <input {...form.bind("categories")} />
      </Field>
    </FormDialog>
  );
}
