import { ArrowLeft } from "lucide-react";
import { Link, useParams } from "react-router";
import { api, useRead } from "../../api";
import { Card, Loaded, Note, Page, When, WithCode } from "../../kit";
import { ApprovalPrompt, useWaitingApprovals } from "../../shared/approvals";
import { CallBookings } from "./CallBookings";
import { CallProgress } from "./CallProgress";
import { ConsentRecord } from "./ConsentRecord";
import { ConversationActions } from "./ConversationActions";
import { ConversationFacts, Spending } from "./ConversationFacts";
import { ConversationTransfers } from "./ConversationTransfers";
import { IntakeAnswers } from "./IntakeAnswers";
import { Result } from "./Result";
import { SessionPolicy } from "./SessionPolicy";
import { titleOf } from "./sessions";
import { Timeline } from "./Timeline";

export function Conversation() {
  const session_id = useParams().sessionId ?? "";
  const query = useRead(
    ["conversations", session_id],
    () => api.GET("/api/conversations/{session_id}", { params: { path: { session_id } } }),
    { live: ["sessions", "runs", "notices"] },
  );
  const approvals = useWaitingApprovals().data?.filter((one) => one.session_id === session_id);
  const shown = query.data;
  const way = shown?.call ? `Call ${shown.call.direction === "inbound" ? "from" : "to"} ` : "";
  return (
    <Page
      title={shown ? way + titleOf(shown) : "Conversation"}
      about={
        shown && (
          <>
            {shown.agent} · <When at={shown.started_at} />
          </>
        )
      }
      actions={
        <>
          <Link className="button" to="/calls/conversations">
            <ArrowLeft /> All conversations
          </Link>
          {shown && <ConversationActions of={shown} />}
        </>
      }
    >
      <Loaded query={query}>
        {(one) => (
          <div className="with-aside">
            <div className="stack">
              {approvals?.map((approval) => (
                <ApprovalPrompt key={approval.id} approval={approval} />
              ))}
              {one.is_test && <Note tone="info">This is a call test. It feeds neither recall nor learning.</Note>}
              {one.call && !one.end_reason && <CallProgress call={one.call} waiting={one.status === "pending"} />}
              {one.call?.problem && (
                <Note tone="bad">
                  <WithCode text={one.call.problem} />
                </Note>
              )}
              {one.call?.summary && (
                <Card title="Summary">
                  <p className="text">{one.call.summary}</p>
                </Card>
              )}
              {one.call && one.call.intake.length + one.call.unconfirmed_intake.length > 0 && (
                <Card title="Intake">
                  <IntakeAnswers of={one.call} />
                </Card>
              )}
              {one.bookings.length > 0 && <CallBookings of={one.bookings} />}
              {one.call?.brief && <Result call={one.call} brief={one.call.brief} />}
              {!!one.call?.transfers.length && <ConversationTransfers transfers={one.call.transfers} />}
              <Timeline of={one} />
            </div>
            <div className="stack">
              <ConversationFacts of={one} />
              {one.call && <ConsentRecord call={one.call} />}
              <Spending of={one} />
              <SessionPolicy snapshots={one.policy_snapshots} />
            </div>
          </div>
        )}
      </Loaded>
    </Page>
  );
}
