import { ListChecks, Plus } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, usePages } from "../../../api";
import { Button, Card, Empty, Paged, Select, Status, Table, When, words } from "../../../kit";
import { useAgentPath } from "../../../shell/context";
import { orAll } from "../forms";
import { type Plan, Progress, STATUSES } from "./names";
import { PlanForm } from "./PlanForm";

const FILTERS = { open: "Open plans", ...orAll("All plans", STATUSES) };

export function Plans() {
  const path = useAgentPath();
  const [shown, setShown] = useState<Plan["status"] | "open" | "">("open");
  const [adding, setAdding] = useState(false);
  const query = shown === "open" ? { is_open: true } : { status: shown || undefined };
  const plans = usePages(
    ["plans", path, query],
    (cursor) => api.GET("/api/agents/{agent_id}/plans", { params: { path, query: { ...query, cursor } } }),
    { keep: true, live: ["sessions"] },
  );
  const empty = (
    <Empty title={shown === "open" ? "No open plans" : "No such plans"} icon={ListChecks}>
      A plan keeps a task’s steps from one conversation to the next. Add one, or ask the agent to.
    </Empty>
  );
  return (
    <Card>
      <div className="row spread">
        <Select aria-label="Status" value={shown} options={FILTERS} onChange={setShown} />
        <Button primary icon={Plus} onClick={() => setAdding(true)}>
          Add plan
        </Button>
      </div>
      <Paged query={plans} empty={empty}>
        {(rows) => (
          <Table
            rows={rows}
            keyOf={(plan) => plan.id}
            columns={[
              { heading: "No.", cell: (plan) => <span className="muted">{plan.number}</span> },
              {
                heading: "Objective",
                cell: (plan) => (
                  <Link className="title" to={`/knowledge/plans/${plan.number}`}>
                    {plan.objective}
                  </Link>
                ),
              },
              { heading: "Status", cell: (plan) => <Status of={plan.status} /> },
              { heading: "Priority", cell: (plan) => words(plan.priority), wideOnly: true },
              { heading: "Steps", cell: (plan) => <Progress steps={plan.steps} />, wideOnly: true },
              { heading: "Changed", cell: (plan) => <When at={plan.updated_at} />, wideOnly: true },
            ]}
          />
        )}
      </Paged>
      {adding && <PlanForm onClose={() => setAdding(false)} />}
    </Card>
  );
}
