import type { Schemas } from "../../api";
import type { Channel } from "../../shared/names";

export type McpServer = Schemas["McpServersPublicGuardedServer"];
export type Setting = Schemas["GrantSetting"];

export const CHANNEL_HINTS: Record<Channel, string> = {
  owner_voice: "You, in a room, speaking or typing.",
  owner_text: "You, in a text chat.",
  owner_phone: "You, on a call from your own number, after your PIN. Nothing sensitive is told.",
  phone: "Anyone on a call. Without consent, a tool that needs approval is withheld.",
  phone_verified: "A contact who keyed in their PIN. Without consent, a tool that needs approval is withheld.",
  scheduled: "Manual and scheduled runs, with nobody present.",
  subagent: "Work for another agent, which must have the tool too.",
  reflection: "The agent alone with its soul.",
};

export const SETTINGS: Record<Setting, string> = {
  default: "Default",
  allow: "Allow",
  allow_with_approval: "Allow with approval",
  allow_without_approval: "Allow without approval",
  deny: "Deny",
};

export const AUTH: Record<McpServer["auth"], string> = {
  none: "None",
  bearer: "Token",
  header: "Header",
  oauth: "Sign-in (OAuth)",
};

export type HttpService = Schemas["HttpToolServiceShown"];
export type HttpTool = HttpService["tools"][number];

/** What code can bind a parameter to. */
export const FACTS: Record<string, string> = {
  caller_number: "The caller's number",
  verified_number: "The number, after a PIN",
  verified_contact: "The contact, after a PIN",
  line_number: "The line's number",
  session_id: "The session's id",
  channel: "The channel",
};

export function secretPlace(place: string) {
  const [kind, name] = place.split(":");
  return name ? `in the ${kind}, as ${name}` : kind === "basic" ? "as a user and a password" : "as a bearer token";
}

export const RENAMING =
  "Its grants follow. Change any skill or agent folder that names its tools. Conversations under way lose them.";
