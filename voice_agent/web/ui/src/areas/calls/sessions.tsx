// How a session is named and summed up, in the list and on its own page.

import type { Schemas } from "../../api";
import { Badge, minutes, type Tone, words } from "../../kit";
import { party } from "../../shared/telephone";
import { SOURCES } from "./names";

type Session = Schemas["SessionListRow"] | Schemas["SessionListDetail"];

const TONES: Record<string, Tone> = {
  completed: "good",
  done: "good",
  ringing: "accent",
  in_progress: "accent",
  live: "accent",
  busy: "warn",
  no_answer: "warn",
  unresolved: "warn",
  declined: "warn",
  voicemail: "info",
  refused: "bad",
  failed: "bad",
  error: "bad",
  lost: "bad",
};
const ORDINARY = ["hung_up", "owner_left", "agent_ended", "idle"];

export function titleOf({ call, imported_as, channel }: Session): string {
  // Earlier releases kept a call out whose number was mistyped.
  if (call?.direction === "outbound" && !call.number) return "Invalid number";
  return call ? party(call) : (imported_as ?? SOURCES[channel]);
}

export function lengthOf({ call, started_at, ended_at, imported_as, channel }: Session): string {
  if (call) return call.answered_at && ended_at ? minutes(call.seconds) : "";
  // A chat stays open for days.
  if (!ended_at || imported_as !== null || channel === "owner_text") return "";
  return minutes((Date.parse(ended_at) - Date.parse(started_at)) / 1000);
}

export function Outcome({ of: { call, end_reason } }: { of: Session }) {
  const status = call?.status ?? (ORDINARY.includes(end_reason ?? "") ? "ended" : (end_reason ?? "live"));
  return <Badge tone={TONES[status]}>{words(status)}</Badge>;
}

/** Why a call's words are not there, or nothing if they are. */
export function whyWithheld({ consent, answered_at }: Schemas["Call"]): string | undefined {
  if (consent.status === "erased") {
    return consent.withdrawal_method === "retention"
      ? "It was erased when the line's time to keep calls ran out."
      : "You erased this call.";
  }
  if (!answered_at || consent.status === "granted") return undefined;
  return {
    off: "This call was set to store no words.",
    pending: "Nothing is stored until they consent.",
    declined: "They did not consent, so the conversation was not stored.",
    withdrawn: "Consent was withdrawn during the call, and what had been stored was erased.",
  }[consent.status];
}
