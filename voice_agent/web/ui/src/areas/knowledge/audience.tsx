import type { Schemas } from "../../api";
import { Badge } from "../../kit";

export type Audience = Schemas["ChannelAudience"];

export const AUDIENCES: Record<Audience, string> = {
  owner: "Only you",
  verified: "Verified callers",
  anyone: "Any caller",
};

export function AudienceBadge({ of }: { of: Audience }) {
  return <Badge tone={of === "owner" ? undefined : "info"}>{AUDIENCES[of]}</Badge>;
}
