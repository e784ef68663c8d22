import { Link } from "react-router";
import type { Schemas } from "../../api";
import { Badge, Card, Facts, Status } from "../../kit";
import type { Conversation } from "./timeline";

const CONSENT: Record<Schemas["ConsentStatus"], string> = {
  off: "This line never stores speech.",
  pending: "Not given yet.",
  granted: "",
  declined: "",
  withdrawn: "What was stored is erased.",
  erased: "",
};

export function SessionCard({ stored, over }: { stored: Conversation; over: boolean }) {
  const { call, consent } = stored;
  const kept = !consent || consent.status === "granted";
  const caller =
    call && `${call.contact ?? call.number ?? "A withheld number"}${call.verified ? ", verified by PIN" : ""}`;
  return (
    <Card title="This session">
      <Facts
        of={{
          "You are": caller ?? "The owner",
          Line: call?.line_number,
          Consent: consent && (
            <>
              <Status of={consent.status} /> <span className="muted small">{CONSENT[consent.status]}</span>
            </>
          ),
          Speech: <Badge tone={kept ? "good" : "warn"}>{kept ? "Stored" : "Withheld"}</Badge>,
        }}
      />
      {over && <Link to={`/calls/conversations/${stored.session_id}`}>Open the stored conversation</Link>}
    </Card>
  );
}
