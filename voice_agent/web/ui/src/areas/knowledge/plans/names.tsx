import { api, type Schemas, useAction } from "../../../api";
import { turns } from "../../../api/turns";

export type Plan = Schemas["Plan"];

export const STATUSES = ["proposed", "active", "in_progress", "blocked", "completed", "cancelled", "archived"] as const;
export const PRIORITIES = ["urgent", "high", "normal", "low"] as const;

export function isOpen(status: Plan["status"]): boolean {
  return !["completed", "cancelled", "archived"].includes(status);
}

type Change = Omit<Schemas["PlanChange"], "updated_at">;

const inTurn = turns();
/** The version that each of this tab's changes led to, by the plan and the version that it was made to. */
const ledTo = new Map<string, string>();

/** It waits for this tab's earlier changes, and is refused if anything else has changed `plan`. */
export function changePlan(plan: Plan, change: Change) {
  return inTurn(async () => {
    let { updated_at } = plan;
    while (ledTo.has(plan.id + updated_at)) updated_at = ledTo.get(plan.id + updated_at) as string;
    const answer = await api.PATCH("/api/agents/{agent_id}/plans/{plan_number}", {
      params: { path: { agent_id: plan.agent_id, plan_number: plan.number } },
      body: { ...change, updated_at },
    });
    const now = answer.data?.updated_at;
    // After a move or a removal, a number that was read before it means another step.
    if (now && now !== updated_at && !change.move_to && !change.remove_step) ledTo.set(plan.id + updated_at, now);
    return answer;
  });
}

export function usePlanChange(plan: Plan, done?: () => void) {
  return useAction((change: Change) => changePlan(plan, change), done);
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
