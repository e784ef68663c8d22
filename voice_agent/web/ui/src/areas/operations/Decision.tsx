import { Check, X } from "lucide-react";
import { api, type Schemas, useAction } from "../../api";
import { Button, Failure, minutes } from "../../kit";
import { Arguments } from "./Arguments";
import { useNow } from "./waiting";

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
        <span className="muted small" role="timer">
          {minutes(left)} left
        </span>
      </div>
    </div>
  );
}
