import { Sparkles } from "lucide-react";
import { Link } from "react-router";
import { api, type Schemas, useAction, useRead } from "../../api";
import { Button, Card, Failure, Loaded, Note, Select, Status, When } from "../../kit";
import { useSetting } from "../../shared/recordForms";
import { useAgentPath } from "../../shell/context";

type Interval = Schemas["ReflectionInterval"];

const INTERVALS: Record<Interval, string> = {
  off: "Only when I ask",
  hourly: "Every hour",
  six_hours: "Every six hours",
  daily: "Every day",
};

export function Reflection() {
  const params = { path: useAgentPath() };
  const reflection = useRead(["reflection", params], () => api.GET("/api/agents/{agent_id}/reflection", { params }), {
    live: ["runs"],
  });
  const change = useSetting((body: { interval: Interval }) =>
    api.PUT("/api/agents/{agent_id}/reflection", { params, body }),
  );
  const reflect = useAction(() => api.POST("/api/agents/{agent_id}/reflect", { params }));
  return (
    <Card
      title="Reflection"
      about="The agent rereads its latest conversations with you, and may add or reword two lines on its manner. Never its purpose or boundaries."
      actions={
        <Button icon={Sparkles} busy={reflect.isPending} onClick={() => reflect.mutate()}>
          Reflect now
        </Button>
      }
    >
      <Failure error={reflect.error ?? change.error} />
      <Loaded query={reflection}>
        {({ interval, next_at, latest_runs, runner_here }) => (
          <>
            <div className="row">
              <Select
                aria-label="How often it reflects"
                value={interval}
                options={INTERVALS}
                onChange={change.choose("interval")}
              />
              {next_at && (
                <span className="muted">
                  Next on <When at={next_at} />, if there is something new.
                </span>
              )}
            </div>
            {!runner_here && latest_runs.some((run) => run.status === "queued") && (
              <Note tone="warn">
                It waits for a runner, and none is running on this server. Start one with <code>voice-agent dev</code>.
              </Note>
            )}
            {latest_runs.length ? (
              <ul className="list">
                {latest_runs.map((run) => (
                  <li key={run.id} className="stack tight">
                    <div className="row">
                      <Link to={`/operations/runs/${run.id}`}>
                        <When at={run.created_at} />
                      </Link>
                      <Status of={run.status} />
                    </div>
                    {(run.error || run.output) && <p className="muted text">{run.error || run.output}</p>}
                  </li>
                ))}
              </ul>
            ) : (
              <p className="muted">It has not reflected yet.</p>
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}
