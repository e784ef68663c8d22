import { Pencil } from "lucide-react";
import { useState } from "react";
import { Link, useNavigate, useParams } from "react-router";
import { api, useAction, useRead } from "../../../api";
import { Button, Card, ConfirmButton, Facts, Loaded, Status, When, words } from "../../../kit";
import { conversationLink } from "../../../shared/links";
import { useAgentPath, useConsole } from "../../../shell/context";
import { Back } from "../Back";
import { type Plan, Progress } from "./names";
import { PlanForm } from "./PlanForm";
import { Steps } from "./Steps";

export function PlanPage() {
  const params = { path: { ...useAgentPath(), plan_number: Number(useParams().number) } };
  const navigate = useNavigate();
  const read = useRead(["plans", params], () => api.GET("/api/agents/{agent_id}/plans/{plan_number}", { params }), {
    live: ["sessions"],
  });
  const [editing, setEditing] = useState<Plan>();
  const remove = useAction(
    () => api.DELETE("/api/agents/{agent_id}/plans/{plan_number}", { params }),
    () => navigate("/knowledge/plans"),
  );
  return (
    <>
      <Back to="/knowledge/plans">All plans</Back>
      <Loaded query={read}>
        {(plan) => (
          <div className="with-aside">
            <div className="stack">
              <Card title={<span className="text">{plan.objective}</span>} about={`Plan ${plan.number}`}>
                <Steps plan={plan} />
              </Card>
              <Log events={plan.events} />
            </div>
            <Card>
              <Facts
                of={{
                  Status: <Status of={plan.status} />,
                  Priority: words(plan.priority),
                  Steps: <Progress steps={plan.steps} />,
                  Made: <When at={plan.created_at} />,
                }}
              />
              {plan.criteria.length > 0 && (
                <div className="stack tight">
                  <h3>Done when</h3>
                  <ul className="knowledge-bullets">
                    {plan.criteria.map((criterion, place) => (
                      <li key={place}>{criterion}</li>
                    ))}
                  </ul>
                </div>
              )}
              <div className="row">
                <Button primary icon={Pencil} onClick={() => setEditing(plan)}>
                  Edit plan
                </Button>
                <ConfirmButton
                  question="Delete this plan?"
                  consequence="Only restoring an earlier backup brings it and its log back. To keep them, set its status to archived."
                  confirm="Delete plan"
                  action={remove}
                >
                  Delete
                </ConfirmButton>
              </div>
            </Card>
          </div>
        )}
      </Loaded>
      {editing && <PlanForm plan={editing} onClose={() => setEditing(undefined)} />}
    </>
  );
}

function Log({ events }: { events: Plan["events"] }) {
  const { agent } = useConsole();
  return (
    <Card title="Log">
      <ul className="list">
        {[...events].reverse().map((event, place) => (
          <li key={place}>
            <p className="text">{event.text}</p>
            <span className="muted small">
              {event.source === "owner" ? "You" : agent.name} · <When at={event.at} />
              {event.session_id && (
                <>
                  {" · "}
                  <Link to={conversationLink(event.session_id)}>Open the conversation</Link>
                </>
              )}
            </span>
          </li>
        ))}
      </ul>
    </Card>
  );
}
