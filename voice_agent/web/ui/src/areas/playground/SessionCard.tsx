import { Link } from "react-router";
import type { Schemas } from "../../api";
import { Badge, Card, Facts, phone } from "../../kit";
import { conversationLink } from "../../shared/links";
import { ConsentBadge, party } from "../../shared/telephone";
import type { Conversation } from "./timeline";

const CONSENT: Partial<Record<Schemas["ConsentStatus"], string>> = {
  off: "This line never stores speech.",
  withdrawn: "What was stored is erased.",
};

export function SessionCard({ stored, over }: { stored: Conversation; over: boolean }) {
  const { call, consent } = stored;
  const kept = !consent || consent.status === "granted";
  const caller = call && `${party(call)}${call.verified || call.by_owner ? ", verified by PIN" : ""}`;
  return (
    <Card title="This session">
      <Facts
        of={{
          "You are": caller ?? "The owner",
          Line: call && phone(call.line_number),
          Consent: consent && (
            <>
              <ConsentBadge of={consent.status} /> <span className="muted small">{CONSENT[consent.status]}</span>
            </>
          ),
          Speech: <Badge tone={kept ? "good" : "warn"}>{kept ? "Stored" : "Withheld"}</Badge>,
        }}
      />
      {over && <Link to={conversationLink(stored.session_id)}>Open the stored conversation</Link>}
    </Card>
  );
}
