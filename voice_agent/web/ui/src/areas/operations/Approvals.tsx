import { ShieldCheck } from "lucide-react";
import { Link } from "react-router";
import { api, type Schemas, usePages } from "../../api";
import { Card, Empty, Paged, When } from "../../kit";
import { Decision, useWaitingApprovals } from "../../shared/approvals";
import { conversationLink } from "../../shared/links";
import { CHANNELS } from "../../shared/names";
import { ToolRow } from "../../shared/ToolCall";
import { useConsole } from "../../shell/context";

type Approval = Schemas["Approval"];

const WAYS: Record<NonNullable<Approval["decided_by"]>, string> = {
  spoken: "by voice",
  typed: "by a typed message",
  command: "at the command line",
  console: "in the console",
};

export function Approvals() {
  const waiting = useWaitingApprovals();
  const all = usePages(
    ["approvals", "all"],
    (cursor) => api.GET("/api/approvals", { params: { query: { cursor, pending_only: false } } }),
    { live: ["approvals", "sessions"] },
  );
  return (
    <>
      <Card title="Waiting for you" about="An approval lets the call run once, with exactly these arguments.">
        <Paged
          query={waiting}
          empty={
            <Empty icon={ShieldCheck} title="Nothing is waiting">
              The <Link to="/tools/grants">grants</Link> say which tools need your approval.
            </Empty>
          }
        >
          {(items) => (
            <ul className="list">
              {/* Oldest first, so that a new one does not move the buttons from under the pointer. */}
              {items.toReversed().map((approval) => (
                <li key={approval.id} className="stack">
                  <div>
                    <h3 className="mono">{approval.tool}</h3>
                    <Origin approval={approval} />
                  </div>
                  <Decision approval={approval} />
                </li>
              ))}
            </ul>
          )}
        </Paged>
      </Card>
      <Card title="Earlier">
        <Paged
          query={{ ...all, data: all.data?.filter((one) => one.status !== "pending") }}
          empty={<p className="muted">Calls that were approved, declined or left to expire are listed here.</p>}
        >
          {(items) => (
            <ul className="list">
              {items.map((approval) => (
                <li key={approval.id} className="stack tight">
                  <ToolRow
                    tool={approval.tool}
                    json={approval.arguments}
                    status={approval.status === "used" ? "approved" : approval.status}
                  />
                  <Origin approval={approval} />
                </li>
              ))}
            </ul>
          )}
        </Paged>
      </Card>
    </>
  );
}

function Origin({ approval }: { approval: Approval }) {
  const agent = useConsole().me.agents.find((one) => one.id === approval.agent_id);
  return (
    <p className="muted small">
      {agent?.name ?? "An agent"} · <Link to={conversationLink(approval.session_id)}>{CHANNELS[approval.channel]}</Link>{" "}
      · <When at={approval.created_at} />
      {approval.decided_by && ` · Decided ${WAYS[approval.decided_by]}`}
    </p>
  );
}
