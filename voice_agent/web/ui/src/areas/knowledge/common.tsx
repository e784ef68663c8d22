import { ArrowLeft } from "lucide-react";
import { Link } from "react-router";
import type { Schemas } from "../../api";
import { Badge, words } from "../../kit";
import { useConsole } from "../../shell/context";

export type Audience = Schemas["ChannelAudience"];

export const AUDIENCES: Record<Audience, string> = {
  owner: "Only you",
  verified: "Verified callers",
  anyone: "Any caller",
};

export function AudienceBadge({ of }: { of: Audience }) {
  return <Badge tone={of === "owner" ? undefined : "info"}>{AUDIENCES[of]}</Badge>;
}

export function Back({ to, children }: { to: string; children: string }) {
  return (
    <Link className="knowledge-back" to={to}>
      <ArrowLeft /> {children}
    </Link>
  );
}

export function useAgentPath() {
  return { agent_id: useConsole().agent.id };
}

export function sourceLink(sessionId: string, recordId?: string | null): string {
  return `/calls/conversations/${sessionId}${recordId ? `#${encodeURIComponent(recordId)}` : ""}`;
}

/** A filter's options, of which the first lets all through. */
export function orAll<T extends string>(all: string, options: readonly T[] | Record<T, string>) {
  const labels = Array.isArray(options) ? Object.fromEntries(options.map((one) => [one, words(one)])) : options;
  return { "": all, ...labels } as Record<T | "", string>;
}

/** Only what a form has changed is sent, so that the rest stays exactly as it is stored. */
export function changed<T extends object>(before: T, after: T): Partial<T> {
  const differs = ([name, value]: [string, unknown]) =>
    JSON.stringify(before[name as keyof T]) !== JSON.stringify(value);
  return Object.fromEntries(Object.entries(after).filter(differs)) as Partial<T>;
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString()} ${count === 1 ? one : many}`;
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}
