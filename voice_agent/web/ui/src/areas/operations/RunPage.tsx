import { Eraser, RotateCw, Square } from "lucide-react";
import { Link, useNavigate, useParams } from "react-router";
import { api, type Got, useAction, useRead } from "../../api";
import { amount, Card, ConfirmButton, duration, Facts, Loaded, Note, phone, useOnce, When, WithCode } from "../../kit";
import { Decision, useWaitingApprovals } from "../../shared/approvals";
import { conversationLink } from "../../shared/links";
import { PolicyCard } from "../../shared/PolicyCard";
import { type Run, StillQueued, underWay } from "../../shared/runs";
import { Lineage } from "./Lineage";
import { RunEvents } from "./RunEvents";
import { RunStatus } from "./RunTable";
import { KINDS, took } from "./wording";

export function RunPage() {
  const runId = useParams().runId ?? "";
  const report = useRead(
    ["runs", "one", runId],
    () => api.GET("/api/runs/{run_id}", { params: { path: { run_id: runId } } }),
    { live: ["runs", "sessions"] },
  );
  return <Loaded query={report}>{(found) => <Report key={runId} report={found} />}</Loaded>;
}

function Report({ report }: { report: Got<"RunReport"> }) {
  const { run, usage, policy, lineage } = report;
  const approval = useWaitingApprovals().data?.find((one) => one.session_id === run.session_id);
  const delegatesAtWork = lineage.some((one) => one.parent_run_id === run.id && underWay(one));
  return (
    <div className="with-aside">
      <div className="stack">
        {run.status === "queued" && <StillQueued since={run.created_at} />}
        <Card
          title={
            <span className="row">
              {KINDS[run.kind]} <RunStatus run={run} />
            </span>
          }
          actions={<Actions run={run} cancellable={underWay(run) || delegatesAtWork} />}
        >
          {run.redacted_at ? (
            <Note>
              Its words were erased on <When at={run.redacted_at} />.
            </Note>
          ) : (
            <p className="text">{run.brief}</p>
          )}
          {run.error && (
            <Note tone={run.status === "failed" || run.status === "lost" ? "bad" : undefined}>
              {run.status === "skipped" && <strong>Why it was skipped: </strong>}
              <WithCode text={run.error} />
            </Note>
          )}
        </Card>
        {approval && underWay(run) && (
          <Card title="Waiting for your approval" about={<code>{approval.tool}</code>}>
            <Decision key={approval.id} approval={approval} />
          </Card>
        )}
        {run.output && (
          <Card title={underWay(run) ? "Output so far" : "Output"}>
            <p className="text">{run.output}</p>
          </Card>
        )}
        {(lineage.length > 1 || run.root_session_id) && <Lineage run={run} relatives={lineage} />}
        <RunEvents report={report} />
      </div>
      <div className="stack">
        <Card title="Details">
          <Facts
            of={{
              Agent: run.agent,
              Created: <When at={run.created_at} />,
              Due: run.due_at && <When at={run.due_at} />,
              Rings: run.call && [run.call.contact, phone(run.call.number)].filter(Boolean).join(", "),
              Took: took(run),
              "Time limit": duration(run.timeout_seconds * 1000),
              Attempts: run.attempts > 1 && run.attempts,
              "Dry run": run.dry_run && "It changes nothing",
              Chat: run.chat_id && <Link to={`/operations/chat/${run.chat_id}`}>Open the chat</Link>,
              Schedule: run.schedule_id && (
                <Link to={`/operations/schedules/${run.schedule_id}`}>Open the schedule</Link>
              ),
              About: run.about_id && <Link to={conversationLink(run.about_id)}>The conversation it read</Link>,
              Assesses: run.proposal_id && (
                <Link to={`/knowledge/improvements/${run.proposal_id}`}>An improvement</Link>
              ),
              Record: run.session_id && <Link to={conversationLink(run.session_id)}>Every turn</Link>,
            }}
          />
        </Card>
        {usage.length > 0 && (
          <Card title="Usage">
            {usage.map((one) => (
              <Facts
                key={`${one.stage} ${one.provider} ${one.model}`}
                of={{
                  Model: `${one.model} (${one.provider})`,
                  "Tokens in": amount(one.input_tokens),
                  "Tokens out": amount(one.output_tokens),
                }}
              />
            ))}
          </Card>
        )}
        {policy && <PolicyCard policy={policy} />}
      </div>
    </div>
  );
}

function Actions({ run, cancellable }: { run: Run; cancellable: boolean }) {
  const navigate = useNavigate();
  const which = { params: { path: { run_id: run.id } } };
  const cancel = useAction(() => api.POST("/api/runs/{run_id}/cancel", which));
  const redact = useAction(() => api.POST("/api/runs/{run_id}/redact", which));
  const once = useOnce();
  const retry = useAction(
    () => once(which, (key) => api.POST("/api/runs/{run_id}/retry", { params: { ...which.params, query: { key } } })),
    (again) => navigate(`/operations/runs/${again.id}`),
  );
  return (
    <>
      {cancellable && (
        <ConfirmButton
          danger={false}
          icon={Square}
          question="Stop this run?"
          consequence="All that it has delegated is cancelled too. A tool call that is under way finishes."
          confirm="Stop it"
          action={cancel}
        >
          Stop
        </ConfirmButton>
      )}
      {!underWay(run) && !run.redacted_at && (run.kind === "manual" || run.kind === "scheduled") && (
        <ConfirmButton
          danger={false}
          icon={RotateCw}
          question="Do this task again?"
          consequence="It becomes a new run. What its tools did the first time is done again too."
          confirm="Run again"
          action={retry}
        >
          Retry
        </ConfirmButton>
      )}
      {!run.redacted_at && (
        <ConfirmButton
          icon={Eraser}
          question="Redact this run?"
          consequence="Its words, its subagents' and what was learned from them are erased. Its outcome stays. This cannot be undone."
          confirm="Redact"
          action={redact}
        >
          Redact
        </ConfirmButton>
      )}
    </>
  );
}
