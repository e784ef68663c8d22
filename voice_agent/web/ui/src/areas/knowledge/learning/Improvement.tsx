import { Check, Undo2 } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, type Schemas, useAction } from "../../../api";
import { Badge, Button, Card, ConfirmButton, Diff, Failure, Note, type Tone, When, words } from "../../../kit";
import { useConsole } from "../../../shell/context";
import { AUDIENCES } from "../audience";
import { memoryLink } from "../memories/names";
import { Grounds } from "./Grounds";

type Proposal = Schemas["Proposal"];

export const STATUSES: Record<Proposal["status"], string> = {
  pending: "Awaiting review",
  recorded: "Recorded",
  applied: "Applied itself",
  approved: "Approved",
  rejected: "Rejected",
  undone: "Undone",
  expired: "Expired",
  withdrawn: "Withdrawn",
};
const TONES: Partial<Record<Proposal["status"], Tone>> = {
  pending: "warn",
  recorded: "info",
  applied: "good",
  approved: "good",
};

function titleOf({ kind, about, content }: Proposal): string {
  if (kind === "diagnostic") return "Finding";
  return kind === "revision" ? `${content.archives ? "Archive" : "Revise"} a ${about}` : `New ${kind}`;
}

function textOf({ name, description, text }: Proposal["content"]): string {
  return [name, description, text].filter(Boolean).join("\n");
}

export function Improvement({
  proposal,
  stale,
  target_audience,
  expanded,
}: Schemas["ReviewCase"] & { expanded?: boolean }) {
  const { status, content, before } = proposal;
  // It does not fold up under the reader once they have decided.
  const [open] = useState(expanded || status === "pending" || status === "recorded");
  const about = (
    <span className="small">
      {proposal.agent} · {words(proposal.origin)} · <When at={proposal.created_at} />
    </span>
  );
  return (
    <Card title={titleOf(proposal)} about={about} actions={<Badge tone={TONES[status]}>{STATUSES[status]}</Badge>}>
      {status === "withdrawn" ? (
        <p className="muted">Its source, or what it made, was erased. Nothing of it is kept.</p>
      ) : (
        <>
          {before ? (
            <Diff before={textOf(before)} after={content.archives ? "" : textOf(content)} />
          ) : content.name ? (
            <Diff before="" after={textOf(content)} />
          ) : (
            <p className="text knowledge-lead">{content.text}</p>
          )}
          {stale && (
            <Note tone="bad">
              The {proposal.about} has been changed or put away since, so this can only be rejected.
            </Note>
          )}
          {!stale && target_audience && target_audience !== "owner" && (
            <Note tone="warn">
              {AUDIENCES[target_audience]} may be told this {proposal.about}. Approving changes what they hear.
            </Note>
          )}
          <details className="more" open={open}>
            <summary>Reasons and evidence</summary>
            <Grounds proposal={proposal} />
          </details>
          <Decision proposal={proposal} stale={stale} />
        </>
      )}
    </Card>
  );
}

function Decision({ proposal, stale }: { proposal: Proposal; stale: boolean }) {
  const { agent, choose } = useConsole();
  const { status, about } = proposal;
  const send = (verb: "approve" | "reject" | "undo") =>
    api.POST(`/api/improvements/{improvement_id}/${verb}`, {
      params: { path: { improvement_id: proposal.id } },
      body: { digest: proposal.digest },
    });
  const decide = useAction(send);
  const reject = useAction(() => send("reject"));
  const undo = useAction(() => send("undo"));
  const inForce = status === "applied" || status === "approved";
  const memoryId = about === "memory" && (inForce ? proposal.made_id : status === "pending" && proposal.target_id);
  if (!inForce && status !== "pending" && status !== "recorded") return <Failure error={decide.error} />;
  return (
    <>
      <Failure error={decide.error} />
      <div className="row">
        {status === "pending" && !stale && (
          <Button primary icon={Check} busy={decide.isPending} onClick={() => decide.mutate("approve")}>
            Approve
          </Button>
        )}
        {status === "applied" && (
          <Button
            icon={Check}
            title="It becomes yours, and is then neither pruned nor erased."
            busy={decide.isPending}
            onClick={() => decide.mutate("approve")}
          >
            Approve and keep
          </Button>
        )}
        {status === "pending" && (
          <ConfirmButton
            question="Reject this improvement?"
            consequence="It cannot be approved afterwards, and the same will not be proposed again."
            confirm="Reject"
            action={reject}
          >
            Reject
          </ConfirmButton>
        )}
        {status === "recorded" && (
          <Button busy={decide.isPending} onClick={() => decide.mutate("reject")}>
            Dismiss
          </Button>
        )}
        {inForce && (
          <ConfirmButton
            danger={false}
            icon={Undo2}
            question="Undo this improvement?"
            consequence={`The ${about} ${proposal.before ? "goes back to what it was" : "is archived"}, unless that would overwrite a later change of yours. The improvement cannot be approved again.`}
            confirm="Undo"
            action={undo}
          >
            Undo
          </ConfirmButton>
        )}
        {memoryId && (
          <Link
            className="button quiet"
            to={memoryLink(memoryId)}
            onClick={() => agent.id !== proposal.agent_id && choose(proposal.agent_id)}
          >
            Open the memory
          </Link>
        )}
      </div>
    </>
  );
}
