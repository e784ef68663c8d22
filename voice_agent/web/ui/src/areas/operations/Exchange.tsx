import { LoaderCircle } from "lucide-react";
import { Link } from "react-router";
import type { Got } from "../../api";
import { Note, WithCode } from "../../kit";
import { ApprovalPrompt, useWaitingApprovals } from "../../shared/approvals";
import { underWay } from "../../shared/runs";
import { ToolCall } from "../../shared/ToolCall";

/** One message of the owner's, and what has come of it. */
export function Exchange({ run, steps, writing }: Got<"Exchange">) {
  const approval = useWaitingApprovals().data?.find((one) => one.session_id === run.session_id);
  const details = <Link to={`/operations/runs/${run.id}`}>See the run</Link>;
  if (run.redacted_at) return <p className="muted small">This message and its reply were redacted. {details}</p>;
  return (
    <>
      <Said text={run.brief} />
      {steps.map((step) =>
        "role" in step ? (
          <Said key={step.id} text={step.text} by={step.role === "agent" ? run.agent : undefined} />
        ) : (
          <ToolCall key={step.id} event={step} />
        ),
      )}
      {writing && <Said text={writing} by={run.agent} />}
      {approval && underWay(run) ? (
        <ApprovalPrompt key={approval.id} approval={approval} />
      ) : (
        underWay(run) && (
          <p className="row muted small">
            <LoaderCircle className="spin" /> {run.status === "queued" ? "Waiting its turn…" : "Working…"}
          </p>
        )
      )}
      {run.status === "cancelled" && <p className="muted small">The reply was stopped.</p>}
      {(run.status === "failed" || run.status === "lost") && (
        <Note tone="bad">
          <WithCode text={run.error ?? "The reply failed."} /> {details}
        </Note>
      )}
    </>
  );
}

/** Without `by`, the owner's words. */
function Said({ text, by }: { text: string; by?: string }) {
  return (
    <p className={by ? "ops-said text" : "ops-said ops-own text"}>
      <span className="unseen">{by ?? "You"}: </span>
      {text}
    </p>
  );
}
