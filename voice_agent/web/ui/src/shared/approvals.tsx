import { Check, ShieldQuestion, X } from "lucide-react";
import { api, type Schemas, useAction, usePages } from "../api";
import { Button, Failure, minutes } from "../kit";
import { Arguments } from "./Arguments";
import { useNow } from "./useNow";

export function useWaitingApprovals() {
  return usePages(
    ["approvals", "pending"],
    (cursor) => api.GET("/api/approvals", { params: { query: { cursor, limit: 100 } } }),
    {
      // One also stops waiting when its session ends.
      live: ["approvals", "sessions"],
    },
  );
}

/** A call that waits: exactly what would run, and the two answers. */
export function Decision({ approval }: { approval: Schemas["Approval"] }) {
  const left = (Date.parse(approval.expires_at) - useNow()) / 1000;
  const decide = useAction((approved: boolean) =>
    api.POST("/api/approvals/{approval_id}", { params: { path: { approval_id: approval.id } }, body: { approved } }),
  );
  const answer = (approved: boolean) => ({ busy: decide.isPending, onClick: () => decide.mutate(approved) });
  return (
    <div className="stack">
      <Arguments json={approval.arguments} />
      <Failure error={decide.error} />
      <div className="row">
        <Button primary icon={Check} {...answer(true)}>
          Approve
        </Button>
        <Button icon={X} {...answer(false)}>
          Decline
        </Button>
        {approval.channel === "owner_voice" && <span className="muted small">Or answer yes or no.</span>}
        <span className="muted small" role="timer">
          {minutes(left)} left
        </span>
      </div>
    </div>
  );
}

/** In the midst of a conversation. */
export function ApprovalPrompt({ approval }: { approval: Schemas["Approval"] }) {
  return (
    <section className="approval stack" aria-label="Approval">
      <h3 className="row">
        <ShieldQuestion /> <code>{approval.tool}</code> waits for your approval
      </h3>
      <Decision approval={approval} />
    </section>
  );
}
