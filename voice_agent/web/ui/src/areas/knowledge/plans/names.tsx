import { api, type Schemas, useAction } from "../../../api";

export type Plan = Schemas["Plan"];

export const STATUSES = ["proposed", "active", "in_progress", "blocked", "completed", "cancelled", "archived"] as const;
export const PRIORITIES = ["urgent", "high", "normal", "low"] as const;

export function isOpen(status: Plan["status"]): boolean {
  return !["completed", "cancelled", "archived"].includes(status);
}

/** It is refused if the plan is no longer as `plan` has it. */
export function usePlanChange(plan: Plan, done?: () => void) {
  return useAction(
    (change: Omit<Schemas["PlanChange"], "updated_at">) =>
      api.PATCH("/api/agents/{agent_id}/plans/{plan_number}", {
        params: { path: { agent_id: plan.agent_id, plan_number: plan.number } },
        body: { ...change, updated_at: plan.updated_at },
      }),
    done,
  );
}

export function Progress({ steps }: { steps: Plan["steps"] }) {
  const done = steps.filter((step) => step.status === "completed").length;
  const all = done + steps.filter((step) => isOpen(step.status)).length;
  if (!all) return <span className="muted">No steps</span>;
  return (
    <span className="nowrap muted">
      <progress className="knowledge-progress" aria-label="Steps done" value={done} max={all} /> {done} of {all}
    </span>
  );
}
