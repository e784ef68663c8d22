import type { Schemas } from "../../api";

export type Channel = Schemas["Channel"];
export type McpServer = Schemas["GuardedServer"];
export type Setting = Schemas["GrantingSetting"];

export const CHANNELS: Record<Channel, string> = {
  owner_voice: "Your voice",
  owner_text: "Your chat",
  phone: "Any caller",
  phone_verified: "Verified caller",
  scheduled: "Scheduled",
  subagent: "Subagent",
  reflection: "Reflection",
};

export const CHANNEL_HINTS: Record<Channel, string> = {
  owner_voice: "You, in a room, speaking or typing.",
  owner_text: "You, in a text chat.",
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

/** A reason of the policy's, with the channel as the console names it. */
export function sentence(reason: string): string {
  const text = reason
    .replace(/(?<=\bon )\w+|^\w+(?= never has)/g, (name) =>
      Object.hasOwn(CHANNELS, name) ? `“${CHANNELS[name as Channel]}”` : name,
    )
    .replace(/: see `voice-agent mcp [^`]*`$/, "");
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}
