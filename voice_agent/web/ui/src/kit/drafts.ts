// What is typed lives here and not in a component, so that it outlasts its page.

import { useSyncExternalStore } from "react";
import { adopt, fingerprint, keep, onForgetting } from "../shared/draftStorage";
import { useConsole } from "../shell/context";

const held = new Map<string, unknown>();
const listeners = new Set<() => void>();
/** Those that the browser has no room for. */
const unkept = new Set<string>();

addEventListener("beforeunload", (event) => unkept.size > 0 && event.preventDefault());
addEventListener("pagehide", () => {
  for (const [name, value] of held) keep(name, value);
});
onForgetting(() => held.clear());

export function readDraft<T>(name: string): T | undefined {
  if (!held.has(name)) held.set(name, adopt(name));
  return held.get(name) as T | undefined;
}

export function writeDraft(name: string, value: unknown) {
  held.set(name, value);
  if (keep(name, value)) unkept.delete(name);
  else unkept.add(name);
  for (const listener of listeners) listener();
}

/** Names the drafts of the member who is signed in. `about` tells one from another, such as by a record's id. */
export function useDraftNames() {
  const { member_id } = useConsole().me.member;
  return (...about: unknown[]) => `${member_id}/${fingerprint(about)}`;
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

export function useDraftValue<T>(name: string): T | undefined {
  return useSyncExternalStore(subscribe, () => readDraft<T>(name));
}

interface Kept<T> {
  typed: Partial<T>;
  /** What the record had in each of those parts when it was first typed in. */
  seen: Record<string, unknown>;
}

const NOTHING = { typed: {}, seen: {} };

/**
 * The values of a form on a page. Only what was typed is kept, so the rest follows `stored`. Not for secrets.
 * `seen` is kept with it, so that a draft that comes back is still known to be older than `record`.
 */
export function useKeptForm<T extends object>(about: unknown, stored: T, record: { [Part in keyof T]?: unknown } = {}) {
  const name = useDraftNames()("form", about, Object.keys(stored));
  const withSeen = ({ typed, seen }: Kept<T>): Kept<T> => ({
    typed,
    seen: { ...Object.fromEntries(Object.keys(typed).map((part) => [part, record[part as keyof T]])), ...seen },
  });
  const { typed, seen } = withSeen(useDraftValue<Kept<T>>(name) ?? NOTHING);
  const now = (): Kept<T> => readDraft<Kept<T>>(name) ?? NOTHING;
  const values: T = { ...stored, ...typed };
  /** With `newer`, what is typed goes on from that record. */
  const set = (changes: Partial<T>, newer?: Record<string, unknown>) => {
    const typed = { ...now().typed, ...changes };
    const seen = newer ? Object.fromEntries(Object.keys(typed).map((part) => [part, newer[part]])) : now().seen;
    writeDraft(name, withSeen({ typed, seen }));
  };
  const bind = (part: keyof T) => ({
    value: String(values[part] ?? ""),
    onChange: (event: { target: { value: string } }) => set({ [part]: event.target.value } as Partial<T>),
  });
  /** What has been typed since `sent` went out stays. */
  const saved = (sent: Partial<T>) => {
    const left = Object.entries(now().typed).filter(([part, value]) => value !== sent[part as keyof T]);
    const seen = Object.fromEntries(Object.entries(now().seen).filter(([part]) => !(part in sent)));
    writeDraft(name, left.length ? { typed: Object.fromEntries(left), seen } : undefined);
  };
  const discard = () => writeDraft(name, undefined);
  return { values, typed, seen, set, bind, saved, discard, changed: Object.keys(typed).length > 0 };
}
