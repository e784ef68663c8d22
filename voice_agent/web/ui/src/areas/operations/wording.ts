import { duration } from "../../kit";
import type { Run } from "../../shared/runs";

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

export function took({ started_at, ended_at }: Run): string | null {
  return started_at && ended_at && duration(Math.max(0, Date.parse(ended_at) - Date.parse(started_at)));
}
