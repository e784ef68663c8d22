import { useNavigate } from "react-router";
import { api } from "../../../api";
import { Field, FormDialog, listed, Select } from "../../../kit";
import { useRecordForm, useSave } from "../../../shared/recordForms";
import { useAgentPath } from "../../../shell/context";
import { type Plan, PRIORITIES, STATUSES } from "./names";

export function PlanForm({ plan, onClose }: { plan?: Plan; onClose: () => void }) {
  const path = useAgentPath();
  const navigate = useNavigate();
  const form = useRecordForm(plan, (plan) => ({
    objective: plan?.objective ?? "",
    status: plan?.status ?? "active",
    priority: plan?.priority ?? "normal",
    criteria: plan?.criteria.join("\n") ?? "",
    steps: "",
    note: "",
  }));
  const { values, set, bind } = form;
  const { objective, status, priority, note } = values;
  const both = { status, priority, criteria: listed(values.criteria) };
  const save = useSave(
    form,
    (seen) =>
      seen
        ? api.PATCH("/api/agents/{agent_id}/plans/{plan_number}", {
            params: { path: { ...path, plan_number: seen.number } },
            body: { ...both, text: objective, note, updated_at: seen.updated_at, seen },
          })
        : api.POST("/api/agents/{agent_id}/plans", {
            params: { path },
            body: { ...both, objective, steps: listed(values.steps) },
          }),
    (saved) => (plan ? onClose() : navigate(`/knowledge/plans/${saved.number}`)),
  );
  return (
    <FormDialog
      title={plan ? "Edit plan" : "Add a plan"}
      submit={plan ? "Save" : "Add"}
      action={save}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <Field label="Objective">
        <input required {...bind("objective")} />
      </Field>
      <div className="columns">
        <Field label="Status">
          <Select value={status} options={STATUSES} onChange={(status) => set({ status })} />
        </Field>
        <Field label="Priority">
          <Select value={priority} options={PRIORITIES} onChange={(priority) => set({ priority })} />
        </Field>
      </div>
      {!plan && (
        <Field label="Steps" hint="One a line.">
          <textarea rows={4} {...bind("steps")} />
        </Field>
      )}
      <Field label="Done when" hint="One criterion a line.">
        <textarea rows={3} {...bind("criteria")} />
      </Field>
      {plan && (
        <Field label="Note" hint="Optional. It goes into the log.">
          <input {...bind("note")} />
        </Field>
      )}
    </FormDialog>
  );
}
