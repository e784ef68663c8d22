import { ShieldQuestion } from "lucide-react";
import { api, type Schemas, useAction, usePages } from "../../api";
import { Button, Failure } from "../../kit";
import { Arguments } from "./Arguments";

/** The tool calls of this session that wait for the owner. */
export function Approvals({ sessionId }: { sessionId: string }) {
  const waiting = usePages(
    ["approvals", "playground", sessionId],
    () => api.GET("/api/approvals", { params: { query: { limit: 100 } } }),
    { live: ["approvals"] },
  );
  return waiting.data
    ?.filter((one) => one.session_id === sessionId)
    .map((one) => <Prompt key={one.id} approval={one} />);
}

function Prompt({ approval }: { approval: Schemas["Approval"] }) {
  const decide = useAction((approved: boolean) =>
    api.POST("/api/approvals/{approval_id}", { params: { path: { approval_id: approval.id } }, body: { approved } }),
  );
  return (
    <section className="playground-approval" aria-label="Approval">
      <h3 className="row">
        <ShieldQuestion /> <code>{approval.tool}</code> waits for your approval
      </h3>
      <Arguments json={approval.arguments} />
      <Failure error={decide.error} />
      <div className="row">
        <Button primary busy={decide.isPending && decide.variables} onClick={() => decide.mutate(true)}>
          Approve
        </Button>
        <Button busy={decide.isPending && !decide.variables} onClick={() => decide.mutate(false)}>
          Decline
        </Button>
        {approval.channel === "owner_voice" && <span className="muted small">Or answer yes or no.</span>}
      </div>
    </section>
  );
}
