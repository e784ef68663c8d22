import { Eraser, Headphones, PhoneOff, Trash2, UserSearch } from "lucide-react";
import { useNavigate } from "react-router";
import { api, type Schemas, useAction } from "../../api";
import { Button, ConfirmButton } from "../../kit";
import { useConsole } from "../../shell/context";
import { titleOf } from "./sessions";

const WHAT_IS_ERASED =
  "The words, summary, messages and results go for good, with a call out's objective and facts, and with what the agent read out or proposed from them. Who called, when, how it ended and the record of consent stay. A restore does not bring them back, but webhooks that were delivered and the files of earlier backups are out of reach. Bookings are erased too, even those still ahead, and leave your calendar. To erase the caller altogether, choose Their data.";

export function ConversationActions({ of }: { of: Schemas["SessionListDetail"] }) {
  const navigate = useNavigate();
  const { listened, listen } = useConsole();
  const params = { path: { session_id: of.session_id } };
  const hangUp = useAction(() => api.POST("/api/calls/{session_id}/hang-up", { params }));
  const erase = useAction(() => api.POST("/api/calls/{session_id}/erase", { params }));
  const remove = useAction(
    () => api.DELETE("/api/conversations/{session_id}", { params }),
    () => navigate("/calls/conversations", { replace: true }),
  );
  if (!of.call) {
    if (of.run_id || !of.end_reason) return null;
    return (
      <ConfirmButton
        icon={Trash2}
        question="Delete this conversation?"
        consequence="It goes, with the runs that it started and with what was learned from it and not approved. Only restoring an earlier backup brings it back."
        confirm="Delete conversation"
        action={remove}
      >
        Delete
      </ConfirmButton>
    );
  }
  const { number } = of.call;
  return (
    <>
      {of.call.status === "in_progress" && !listened && !of.call.transfers.some((one) => one.connected_at) && (
        <Button icon={Headphones} onClick={() => listen({ sessionId: of.session_id, party: titleOf(of) })}>
          Listen
        </Button>
      )}
      {of.status === "active" && (
        <ConfirmButton
          icon={PhoneOff}
          question="Hang up?"
          consequence="The line drops at once, with no goodbye."
          confirm="Hang up now"
          action={hangUp}
        >
          Hang up
        </ConfirmButton>
      )}
      {number && !of.call.by_owner && (
        // From the list, since this page is gone once they are erased.
        <Button icon={UserSearch} onClick={() => navigate("/calls/conversations", { state: { person: number } })}>
          Their data
        </Button>
      )}

      {of.call.consent.status !== "erased" && (
        <ConfirmButton
          icon={Eraser}
          question="Erase this call?"
          consequence={WHAT_IS_ERASED}
          confirm="Erase call"
          action={erase}
        >
          Erase
        </ConfirmButton>
      )}
    </>
  );
}
