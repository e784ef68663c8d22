// The words for what the API names by a code, where several areas show it.

import type { Schemas } from "../api";
import { capital, words } from "../kit";

export type Channel = Schemas["Channel"];

export const CHANNELS: Record<Channel, string> = {
  owner_voice: "Voice with you",
  owner_text: "Chat with you",
  owner_phone: "You, by phone",
  phone: "Any caller",
  phone_verified: "Verified caller",
  scheduled: "Scheduled run",
  subagent: "Subagent",
  reflection: "Reflection",
};

/** What a spoken turn's latency is measured for. The models that do the work go by the same names. */
export const TURN_STAGES = {
  stt: "Hearing",
  end_of_turn: "End of turn",
  llm: "Thinking",
  tts: "Voice",
  reply: "Reply",
};
export type TurnStage = keyof typeof TURN_STAGES;

export function stageName(stage: string): string {
  return TURN_STAGES[stage as TurnStage] ?? words(stage);
}

/** A reason of the policy's, with the channel as the console names it. */
export function sentence(reason: string): string {
  const text = reason
    .replace(/(?<=\bon )\w+|^\w+(?= never has)/g, (name) =>
      Object.hasOwn(CHANNELS, name) ? `“${CHANNELS[name as Channel]}”` : name,
    )
    .replace(/: see `voice-agent mcp [^`]*`$/, "");
  return text && `${capital(text)}.`;
}
