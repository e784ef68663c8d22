import { api } from "../../../api";
import { Field, FormDialog, Select, Switch } from "../../../kit";
import { useRecordForm, useSave } from "../../../shared/recordForms";
import { useAgentPath } from "../../../shell/context";
import { AUDIENCES } from "../audience";
import { changed, orAll } from "../forms";
import { KINDS, type Memory, useMaxims, useOverview } from "./names";

function fieldsOf(memory?: Memory) {
  return {
    text: memory?.text ?? "",
    kind: memory?.kind ?? "fact",
    audience: memory?.audience ?? "owner",
    contacts: memory?.contacts ?? [],
    category: memory?.category ?? "",
    shared: memory?.shared ?? false,
    sensitivity: memory?.sensitivity ?? "normal",
    confidence: memory?.confidence ?? 1,
  };
}

export function MemoryForm({ memory, onClose }: { memory?: Memory; onClose: () => void }) {
  const path = useAgentPath();
  const form = useRecordForm(memory, fieldsOf);
  const { values, set, bind, first } = form;
  const known = useOverview().data?.contacts;
  const categories = [...(useMaxims().data?.categories ?? []), ...(memory?.category ? [memory.category] : [])];
  const save = useSave(
    form,
    (seen) => {
      const body = changed(first, { ...values, confidence: Number(values.confidence) });
      return seen
        ? api.PATCH("/api/agents/{agent_id}/memories/{memory_id}", {
            params: { path: { ...path, memory_id: seen.id } },
            body: { ...body, updated_at: seen.updated_at, seen },
          })
        : api.POST("/api/agents/{agent_id}/memories", {
            params: { path },
            body: { ...body, text: values.text, replace: false },
          });
    },
    onClose,
  );
  const sensitive = values.sensitivity === "sensitive";
  const removed = memory?.contacts.filter((id) => known?.every((one) => one.id !== id)) ?? [];
  const contacts = [...(known ?? []), ...removed.map((id) => ({ id, name: "A removed contact" }))];
  return (
    <FormDialog
      title={memory ? "Edit memory" : "Add a memory"}
      submit={memory ? "Save" : "Add"}
      action={save}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <Field
        label="Text"
        hint={
          memory ? "For another wording. If the fact itself has changed, use Correct." : "One fact, in your own words."
        }
      >
        <textarea required rows={3} {...bind("text")} />
      </Field>
      <div className="columns">
        <Field label="Kind">
          <Select value={values.kind} options={KINDS} onChange={(kind) => set({ kind })} />
        </Field>
        <Field label="Who may be told">
          <Select
            value={values.audience}
            options={AUDIENCES}
            disabled={sensitive}
            onChange={(audience) => set({ audience, contacts: [] })}
          />
        </Field>
      </div>
      {values.audience === "verified" && (
        <fieldset className="stack tight">
          <legend className="muted small">
            Every contact who keys in their PIN may be told{contacts.length > 0 && ", unless you choose some"}.
          </legend>
          <div className="row knowledge-long">
            {contacts.map(({ id, name }) => (
              <label key={id}>
                <input
                  type="checkbox"
                  checked={values.contacts.includes(id)}
                  onChange={({ target }) =>
                    set({
                      contacts: target.checked ? [...values.contacts, id] : values.contacts.filter((one) => one !== id),
                    })
                  }
                />{" "}
                {name}
              </label>
            ))}
          </div>
        </fieldset>
      )}
      <div className="columns">
        <Field label="Maxim category" hint="A maxim always stands in the prompt.">
          <Select
            value={values.category}
            options={orAll("Not a maxim", categories)}
            onChange={(category) => set({ category })}
          />
        </Field>
        <Field label="Confidence" hint="From 0 to 1.">
          <input type="number" required min={0} max={1} step="any" {...bind("confidence")} />
        </Field>
      </div>
      <Switch
        label="Sensitive"
        hint="It can never be told on a call."
        checked={sensitive}
        onChange={(on) =>
          set(on ? { sensitivity: "sensitive", audience: "owner", contacts: [] } : { sensitivity: "normal" })
        }
      />
      <Switch
        label="Shared"
        hint="Your other agents recall it too."
        checked={values.shared}
        onChange={(shared) => set({ shared })}
      />
    </FormDialog>
  );
}
