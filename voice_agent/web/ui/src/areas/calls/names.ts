// The words for what the API names by a code.

import type { Schemas } from "../../api";
import type { Tone } from "../../kit";

export const SOURCES: Record<Schemas["ListingSource"], string> = {
  phone: "Phone",
  phone_verified: "Phone, PIN accepted",
  owner_voice: "Voice with you",
  owner_text: "Chat with you",
  scheduled: "Background run",
  subagent: "Delegated run",
  reflection: "Reflection",
  imported: "Imported",
};

export const MODES: Record<Schemas["ConsentMode"], string> = {
  off: "Store no words",
  ask: "Ask first",
  notice: "Announce it",
};

export const MODES_EXPLAINED: Record<Schemas["ConsentMode"], string> = {
  off: "Nothing that is said is stored. You still see who called, when, and how it ended.",
  ask: "The agent asks first, and stores the words only after key 1 or a clear yes.",
  notice: "The agent announces that it stores the words, and how to object. Check that your law allows this.",
};

export const CONSENT: Record<Schemas["ConsentStatus"], [string, Tone?]> = {
  off: ["Not asked"],
  pending: ["Not answered yet", "warn"],
  granted: ["Given", "good"],
  declined: ["Not given", "warn"],
  withdrawn: ["Withdrawn", "warn"],
  erased: ["Erased"],
};

export const STAGES: Record<string, string> = {
  stt: "Hearing",
  end_of_turn: "End of turn",
  llm: "Model",
  tts: "Voice",
  reply: "Reply",
};

export const LANGUAGES = { en: "English", de: "German" };

/** A North American number in its groups. Where others break differs by country, so they stay whole. */
export function phone(number: string): string {
  return number.replace(/^\+1(\d{3})(\d{3})(\d{4})$/, "+1\u00a0$1\u00a0$2\u00a0$3");
}

export function party({ contact, number }: { contact: string | null; number: string | null }): string {
  return phone(contact ?? number ?? "Withheld number");
}

export function count(amount: number, thing: string): string {
  return `${amount.toLocaleString()} ${thing}${amount === 1 ? "" : "s"}`;
}

export function lapse(milliseconds: number): string {
  return milliseconds < 1000 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}

export function listed(text: string, between: RegExp = /\n/): string[] {
  return text
    .split(between)
    .map((one) => one.trim())
    .filter(Boolean);
}

export function recordLink(sessionId: string, recordId = ""): string {
  return `/calls/conversations/${sessionId}${recordId && `#${encodeURIComponent(recordId)}`}`;
}
