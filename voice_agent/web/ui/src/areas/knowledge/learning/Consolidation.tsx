import { Play } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { Link } from "react-router";
import { api, type Schemas, useAction, usePages, useRead } from "../../../api";
import { Badge, Button, Card, count, Empty, Failure, Loaded, Note, Paged, Status, When, WithCode } from "../../../kit";
import { conversationLink } from "../../../shared/links";
import { type Run, StillQueued, underWay } from "../../../shared/runs";
import { useAgentPath } from "../../../shell/context";
import { ConsolidationSettings } from "./ConsolidationSettings";

export function Consolidation() {
  const path = useAgentPath();
  const how = useRead(
    ["consolidation", path],
    () => api.GET("/api/agents/{agent_id}/consolidation", { params: { path } }),
    { live: ["runs", "sessions"] },
  );
  const runs = usePages(
    ["consolidation", path, "runs"],
    (cursor) =>
      api.GET("/api/agents/{agent_id}/consolidation/runs", { params: { path, query: { cursor, limit: 20 } } }),
    { live: ["runs"] },
  );
  return (
    <Loaded query={how}>
      {(how) => (
        <div className="with-aside">
          <div className="stack">
            <RunNow unread={how.unread} runs={runs.data ?? []} />
            <Card title="Latest runs">
              <Paged
                query={runs}
                empty={<Empty title="It has not run yet">Have a conversation, and then run it here.</Empty>}
              >
                {(items) => (
                  <ul className="list">
                    {items.map((run) => (
                      <Row key={run.id} run={run} />
                    ))}
                  </ul>
                )}
              </Paged>
            </Card>
          </div>
          <ConsolidationSettings how={how} />
        </div>
      )}
    </Loaded>
  );
}

function RunNow({ unread, runs }: { unread: number; runs: Run[] }) {
  const path = useAgentPath();
  const [progress, setProgress] = useState<Schemas["OnDemandProgress"] & { dry_run: boolean }>();
  const { mutate, isPending, error } = useAction(
    (body: { dry_run: boolean; run_ids: string[] }) =>
      api.POST("/api/agents/{agent_id}/consolidation/advance", { params: { path }, body }),
    (answer, { dry_run }) => setProgress({ ...answer, dry_run }),
  );
  const followed = useRef<string>(undefined);
  const going = progress && !progress.summary && !error;
  const last = going ? runs.find((run) => run.id === progress.run_ids.at(-1)) : undefined;
  useEffect(() => {
    if (!progress || !last || underWay(last) || followed.current === last.id) return;
    followed.current = last.id;
    mutate({ dry_run: progress.dry_run, run_ids: progress.run_ids });
  }, [progress, last, mutate]);
  const start = (dry_run: boolean) => {
    setProgress(undefined);
    mutate({ dry_run, run_ids: [] });
  };
  const queued = runs.findLast((run) => run.status === "queued");
  const busy = isPending || going || runs.some(underWay);
  return (
    <Card
      title={unread ? `${count(unread, "conversation")} to read` : "Nothing new to read"}
      about="Consolidation reads past conversations, and proposes what is worth remembering. A dry run changes nothing."
      actions={
        <>
          <Button disabled={busy} onClick={() => start(true)}>
            Dry run
          </Button>
          <Button primary icon={Play} disabled={busy} onClick={() => start(false)}>
            Run now
          </Button>
        </>
      }
    >
      <Failure error={error} />
      {going && (
        <Note tone="accent">
          Reading one conversation after another. If you leave this page, it stops after the current one.
        </Note>
      )}
      {queued && <StillQueued since={queued.created_at} />}
      {progress?.summary && <Summary {...progress.summary} dry={progress.dry_run} runs={progress.run_ids.length} />}
    </Card>
  );
}

function Summary({
  improvements,
  pruned,
  stopped,
  dry,
  runs,
}: Schemas["OnDemandSummary"] & { dry: boolean; runs: number }) {
  return (
    <Note tone={stopped ? "bad" : "good"}>
      <p>
        {stopped
          ? "It stopped early: the latest run says why."
          : runs
            ? `Done, in ${count(runs, "run")}.`
            : "There was nothing new to read."}
        {dry && " Nothing was changed."}{" "}
        {improvements.length > 0 && (
          <Link to="/knowledge/improvements">See {count(improvements.length, "improvement")}</Link>
        )}
      </p>
      {pruned.map((memory) => (
        <p key={memory.id} className="text">
          {dry ? "It would prune" : "Pruned"}: {memory.text}
        </p>
      ))}
    </Note>
  );
}

function Row({ run }: { run: Run }) {
  return (
    <li className="stack tight">
      <div className="row small">
        <Status of={run.status} />
        {run.dry_run && <Badge tone="info">Dry run</Badge>}
        <span className="muted">
          <When at={run.created_at} />
        </span>
        {run.about_id && <Link to={conversationLink(run.about_id)}>Conversation</Link>}
        <Link to={`/operations/runs/${run.id}`}>Details</Link>
      </div>
      {run.output && <p className="text">{run.output}</p>}
      {run.error && (
        <p className="text muted">
          <WithCode text={run.error} />
        </p>
      )}
    </li>
  );
}
