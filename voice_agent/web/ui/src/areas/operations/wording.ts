import type { Schemas } from "../../api";

type Widened<T> = T extends (infer Item)[] ? Widened<Item>[] : T extends object ? { [K in keyof T]: Widened<T[K]> } : T;
/** A model as the client returns it, with lists in place of its tuples. */
export type Got<Name extends keyof Schemas> = Widened<Schemas[Name]>;
export type Run = Got<"Run">;

export const KINDS: Record<Run["kind"], string> = {
  chat: "Chat reply",
  manual: "Task",
  scheduled: "Scheduled task",
  call: "Scheduled call",
  subagent: "Subagent",
  consolidation: "Consolidation",
  assessment: "Assessment",
  analysis: "Error analysis",
  reflection: "Reflection",
};

export const CHANNELS: Record<Schemas["Approval"]["channel"], string> = {
  owner_voice: "a voice conversation",
  owner_text: "a chat",
  phone: "a phone call",
  phone_verified: "a verified phone call",
  scheduled: "a task",
  subagent: "a subagent's task",
  reflection: "a reflection",
};

export function underWay({ status }: Pick<Run, "status">): boolean {
  return status === "queued" || status === "running";
}

export function amount(value: number): string {
  return value.toLocaleString(undefined, { maximumFractionDigits: value < 100 ? 1 : 0 });
}

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 120_000) return `${Number((ms / 1000).toFixed(ms < 10_000 ? 2 : 0))} s`;
  return ms < 7_200_000 ? `${amount(ms / 60_000)} min` : `${amount(ms / 3_600_000)} h`;
}

export function took({ started_at, ended_at }: Run): string | null {
  return started_at && ended_at && duration(Math.max(0, Date.parse(ended_at) - Date.parse(started_at)));
}
