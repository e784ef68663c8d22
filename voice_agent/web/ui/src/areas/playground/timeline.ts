// One list of what the browser heard, which comes at once, and what is stored, which comes later or never.

import type { Schemas } from "../../api";
import { TURN_STAGES } from "../../shared/names";

export type Conversation = Schemas["TranscriptConversation"];
type Turn = Schemas["EntryTurn"];

/** How the agent writes down keys. */
export const KEYPAD = "[keypad] ";

export interface Heard {
  id: string;
  /** In ms, by the server's clock. */
  at: number;
  role: Turn["role"];
  text: string;
  /** Of the latest key, if it is keys. */
  keyedAt?: number;
  /** Keys are concealed unless one stood alone, as an answer to a menu does and no PIN can. */
  concealed?: boolean;
}

export const STAGES = {
  stt: TURN_STAGES.stt,
  wait: TURN_STAGES.end_of_turn,
  llm: TURN_STAGES.llm,
  tts: TURN_STAGES.tts,
  other: "Tools and other",
};
export type Stage = keyof typeof STAGES;

export interface Latency {
  total: number;
  stages: Record<Stage, number>;
}

export interface Said extends Heard {
  kind: "said";
  stored?: Turn;
  latency?: Latency;
}

export type Item =
  | Said
  | { kind: "tool"; id: string; at: number; event: Schemas["EntryToolEvent"] }
  | { kind: "error"; id: string; at: number; failure: Schemas["EntryFailure"] };

export function timeline(heard: Heard[], joinedAt: number, stored?: Conversation): Item[] {
  const turns = (stored?.turns ?? []).map((turn, place, all): Said => {
    const { id, role, text } = turn;
    return {
      kind: "said",
      id,
      role,
      text,
      at: Date.parse(turn.at),
      stored: turn,
      latency: latency(turn, all[place - 1]),
    };
  });
  const consentAt = Date.parse(stored?.consent?.at ?? "");
  // A turn can be heard in several pieces, and an interrupted one is cut at an estimated word.
  const open = turns.filter((turn) => turn.at >= joinedAt).map((turn) => ({ turn, rest: letters(turn.text) }));
  const unstored = heard.filter((one) => {
    const text = letters(one.text);
    const same = open.find(
      ({ turn, rest }) =>
        rest &&
        turn.role === one.role &&
        !(one.at < consentAt && turn.at > consentAt) &&
        (rest.startsWith(text) || text.startsWith(rest)),
    );
    if (same) same.rest = same.rest.slice(text.length);
    return text && !same;
  });
  const items: Item[] = [
    ...turns,
    ...unstored.map((one) => ({ ...one, kind: "said" as const })),
    ...(stored?.tool_events ?? []).map((event) => ({
      kind: "tool" as const,
      id: event.id,
      at: Date.parse(event.at),
      event,
    })),
    ...(stored?.errors ?? []).map((failure) => ({
      kind: "error" as const,
      id: failure.id,
      at: Date.parse(failure.at),
      failure,
    })),
  ];
  return items.sort((one, other) => one.at - other.at);
}

function letters(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "") || text.trim();
}

/** The time to the end of the turn includes the transcribing, so only what is left of it is a stage. */
function latency(turn: Turn, before?: Turn): Latency | undefined {
  const { llm, tts = 0, reply = 0 } = turn.latency_ms;
  if (turn.role !== "agent" || llm === undefined) return undefined;
  const { stt = 0, end_of_turn = 0 } = before?.role === "user" ? before.latency_ms : {};
  const wait = Math.max(0, end_of_turn - stt);
  const sum = stt + wait + llm + tts;
  return { total: reply || sum, stages: { stt, wait, llm, tts, other: Math.max(0, reply - sum) } };
}
