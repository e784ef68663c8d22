import { useState } from "react";
import { api, useAction } from "../../../api";
import { Button, Card, Field, FormDialog, Loaded, Note } from "../../../kit";
import { useAgentPath } from "../../../shell/context";
import { useMaxims } from "./names";

export function Maxims() {
  const path = useAgentPath();
  const maxims = useMaxims();
  const [typed, setTyped] = useState<string>();
  const save = useAction(
    (categories: string[]) =>
      api.PUT("/api/agents/{agent_id}/maxims/categories", { params: { path }, body: { categories } }),
    () => setTyped(undefined),
  );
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
              <Button
                aria-label="Change categories"
                onClick={() => {
                  save.reset();
                  setTyped(categories.join(", "));
                }}
              >
                Change
              </Button>
            </div>
          </>
        )}
      </Loaded>
      {typed !== undefined && (
        <FormDialog
          title="Maxim categories"
          submit="Save"
          action={save}
          onSubmit={() => save.mutate(typed.split(",").filter((one) => one.trim()))}
          onClose={() => setTyped(undefined)}
        >
          <Field label="Categories" hint="With commas between. If room is short, the first ones get it.">
            <input value={typed} onChange={(event) => setTyped(event.target.value)} />
          </Field>
        </FormDialog>
      )}
    </Card>
  );
}
