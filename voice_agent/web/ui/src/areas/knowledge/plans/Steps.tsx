import { Pencil, Plus } from "lucide-react";
import { useState } from "react";
import { useAction } from "../../../api";
import {
  Button,
  Checkbox,
  Failure,
  Field,
  FormDialog,
  Select,
  Status,
  Switch,
  Unsent,
  useForm,
  useOutbox,
} from "../../../kit";
import { changed } from "../forms";
import { changePlan, isOpen, type Plan, STATUSES, usePlanChange } from "./names";

interface Chosen {
  plan: Plan;
  step: Plan["steps"][number];
  number: number;
}

export function Steps({ plan }: { plan: Plan }) {
  const [editing, setEditing] = useState<Chosen>();
  const tick = useAction((request: () => ReturnType<typeof changePlan>) => request());
  const [failure, setFailure] = useState<Error>();
  const mark = (step: number, done: boolean) => {
    setFailure(undefined);
    tick.mutateAsync(() => changePlan(plan, { step, status: done ? "completed" : "active" })).catch(setFailure);
  };
  const next = useOutbox(["step", plan.id], (text) => changePlan(plan, { add_steps: [text] }));
  return (
    <>
      <ol className="list">
        {plan.steps.map((step, place) => (
          <li key={place} className="knowledge-pair">
            <Checkbox
              aria-label={`Step ${place + 1} is done`}
              checked={step.status === "completed"}
              onChange={(done) => mark(place + 1, done)}
            />
            <div className="grow text">
              <span className={isOpen(step.status) ? undefined : "knowledge-done"}>
                {place + 1}. {step.text}
              </span>
              {step.note && <p className="muted small">{step.note}</p>}
            </div>
            {step.status !== "active" && step.status !== "completed" && <Status of={step.status} />}
            <Button
              quiet
              icon={Pencil}
              label={`Edit step ${place + 1}`}
              onClick={() => setEditing({ plan, step, number: place + 1 })}
            />
          </li>
        ))}
      </ol>
      {isOpen(plan.status) && (
        <form
          className="row"
          onSubmit={(event) => {
            event.preventDefault();
            next.submit();
          }}
        >
          <input
            className="grow"
            required
            aria-label="New step"
            placeholder="What is to be done next?"
            {...next.bind}
          />
          <Button type="submit" icon={Plus}>
            Add step
          </Button>
        </form>
      )}
      <Failure error={failure} />
      <Unsent of={next} />
      {editing && <StepForm {...editing} onClose={() => setEditing(undefined)} />}
    </>
  );
}

function StepForm({ plan, step, number, onClose }: Chosen & { onClose: () => void }) {
  const before = { ...step, move_to: number };
  const { values, set, bind } = useForm(before);
  const [removing, setRemoving] = useState(false);
  const save = usePlanChange(plan, onClose);
  const submit = () =>
    save.mutate({
      ...(removing ? { remove_step: true } : changed(before, { ...values, move_to: Number(values.move_to) })),
      step: number,
    });
  return (
    <FormDialog
      title={`Step ${number}`}
      submit={removing ? "Remove step" : "Save"}
      danger={removing}
      action={save}
      onSubmit={submit}
      onClose={onClose}
    >
      <Field label="Text">
        <input required {...bind("text")} />
      </Field>
      <div className="columns">
        <Field label="Status">
          <Select value={values.status} options={STATUSES} onChange={(status) => set({ status })} />
        </Field>
        <Field label="Place">
          <input type="number" required min={1} max={plan.steps.length} {...bind("move_to")} />
        </Field>
      </div>
      <Field label="Note" hint="Such as what blocks it.">
        <input {...bind("note")} />
      </Field>
      <Switch
        label="Remove this step"
        hint="The plan's log keeps its words."
        checked={removing}
        onChange={setRemoving}
      />
    </FormDialog>
  );
}
