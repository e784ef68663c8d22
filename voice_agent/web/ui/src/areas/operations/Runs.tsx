import { ListChecks, Play } from "lucide-react";
import { useState } from "react";
import { api, usePages } from "../../api";
import { Button, Card, Empty, Paged, Select, useFilters } from "../../kit";
import { type Run, StillQueued } from "../../shared/runs";
import { useConsole } from "../../shell/context";
import { RunTable } from "./RunTable";
import { StartRun } from "./StartRun";
import { KINDS } from "./wording";

const STATUSES: Record<Run["status"], string> = {
  queued: "Queued",
  running: "Running",
  succeeded: "Succeeded",
  failed: "Failed",
  cancelled: "Cancelled",
  skipped: "Skipped",
  lost: "Lost",
};

export function Runs() {
  const { me } = useConsole();
  const [starting, setStarting] = useState(false);
  const filters = useFilters();
  const agents = Object.fromEntries(me.agents.map((one) => [one.id, one.name]));
  const chosen = <T extends string>(name: string, among: Record<T, string>) =>
    (Object.keys(among) as T[]).find((one) => one === filters.get(name));
  const query = { agent_id: chosen("agent", agents), kind: chosen("kind", KINDS), status: chosen("status", STATUSES) };
  const filter = (name: string, label: string, all: string, among: Record<string, string>) => (
    <Select<string>
      aria-label={label}
      value={chosen(name, among) ?? ""}
      options={{ "": all, ...among }}
      onChange={(value) => filters.set({ [name]: value })}
    />
  );
  const runs = usePages(
    ["runs", query],
    (cursor) => api.GET("/api/runs", { params: { query: { ...query, cursor } } }),
    {
      live: ["runs"],
      keep: true,
    },
  );
  const queued = runs.data?.findLast((run) => run.status === "queued");
  return (
    <>
      {queued && <StillQueued since={queued.created_at} so="queued runs wait for one" />}
      <Card
        title="Runs"
        about="Each chat reply, task, subagent and step of learning."
        actions={
          <Button primary icon={Play} onClick={() => setStarting(true)}>
            Start a task
          </Button>
        }
      >
        <div className="row">
          {me.agents.length > 1 && filter("agent", "Of which agent", "All agents", agents)}
          {filter("kind", "Kind", "All kinds", KINDS)}
          {filter("status", "Status", "Any status", STATUSES)}
        </div>
        <Paged
          query={runs}
          empty={
            Object.values(query).some(Boolean) ? (
              <Empty
                title="No run matches"
                action={<Button onClick={() => filters.set({ agent: "", kind: "", status: "" })}>Show all</Button>}
              >
                Try other filters.
              </Empty>
            ) : (
              <Empty icon={ListChecks} title="No runs yet">
                Start a task, and the agent works on it while you do something else.
              </Empty>
            )
          }
        >
          {(items) => <RunTable runs={items} />}
        </Paged>
      </Card>
      {starting && <StartRun onClose={() => setStarting(false)} />}
    </>
  );
}
