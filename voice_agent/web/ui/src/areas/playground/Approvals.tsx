import { Failure } from "../../kit";
import { ApprovalPrompt, useWaitingApprovals } from "../../shared/approvals";

/** The tool calls of this session that wait for the owner. */
export function Approvals({ sessionId }: { sessionId: string }) {
  const waiting = useWaitingApprovals();
  return (
    <>
      <Failure error={waiting.error} retry={waiting.refetch} />
      {waiting.data
        ?.filter((one) => one.session_id === sessionId)
        .map((one) => (
          <ApprovalPrompt key={one.id} approval={one} />
        ))}
    </>
  );
}
