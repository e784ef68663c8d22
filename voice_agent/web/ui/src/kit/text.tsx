import { diffLines } from "diff";
import type { ReactNode } from "react";
import { useConsole } from "../shell/context";
import { words } from "./format";
import { inConsoleWords } from "./messages";

export type Tone = "accent" | "good" | "warn" | "bad" | "info";

const TONES: Record<Tone, string> = {
  good: "active ok succeeded approved applied granted connected used",
  accent: "running live in_progress",
  warn: "pending held queued draft proposed paused pausing blocked needs_login outcome_unknown timed_out",
  bad: "failed error lost denied invalid broken refused",
  info: "recorded booting resuming",
};

export function Badge({ tone, children }: { tone?: Tone; children: ReactNode }) {
  return (
    <span className="badge" data-tone={tone}>
      {children}
    </span>
  );
}

/** Any of the product's statuses, in its usual colour. */
export function Status({ of }: { of: string }) {
  const tone = (Object.keys(TONES) as Tone[]).find((one) => TONES[one].split(" ").includes(of));
  return <Badge tone={tone}>{of === "ok" ? "OK" : words(of)}</Badge>;
}

/** In the account's time zone. */
export function When({ at }: { at: string }) {
  const timeZone = useConsole().me.account.time_zone;
  const moment = new Date(at);
  const year = moment.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return (
    <time dateTime={at} title={moment.toLocaleString(undefined, { timeZone, dateStyle: "full", timeStyle: "long" })}>
      {moment.toLocaleString(undefined, {
        timeZone,
        year,
        month: "short",
        day: "numeric",
        hour: "numeric",
        minute: "2-digit",
      })}
    </time>
  );
}

/** One of the product's own messages. They put commands in backticks. */
export function WithCode({ text }: { text: string }) {
  const parts = inConsoleWords(text).split(/`([^`]+)`/);
  return parts.map((part, place) => (place % 2 ? <code key={place}>{part}</code> : part));
}

export function Diff({ before, after }: { before: string; after: string }) {
  const lines = diffLines(before && `${before}\n`, after && `${after}\n`).flatMap((part) =>
    part.value
      .slice(0, -1)
      .split("\n")
      .map((text) => ({ text, Line: part.added ? "ins" : part.removed ? "del" : "span" }) as const),
  );
  return (
    <div className="code diff">
      {lines.map(({ text, Line }, place) => (
        <Line key={place}>{text}</Line>
      ))}
    </div>
  );
}
