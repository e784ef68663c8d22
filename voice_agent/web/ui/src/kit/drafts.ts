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

/** The values of a form on a page. Only what was typed is kept, so the rest follows `stored`. Not for secrets. */
export function useKeptForm<T extends object>(about: unknown, stored: T) {
  const name = useDraftNames()(about, Object.keys(stored));
  const typed = useDraftValue<Partial<T>>(name) ?? ({} as Partial<T>);
  const now = () => readDraft<Partial<T>>(name);
  const values: T = { ...stored, ...typed };
  const set = (changes: Partial<T>) => writeDraft(name, { ...now(), ...changes });
  const bind = (part: keyof T) => ({
    value: String(values[part] ?? ""),
    onChange: (event: { target: { value: string } }) => set({ [part]: event.target.value } as Partial<T>),
  });
  /** What has been typed since `sent` went out stays. */
  const saved = (sent: Partial<T>) => {
    const left = Object.entries(now() ?? {}).filter(([part, value]) => value !== sent[part as keyof T]);
    writeDraft(name, left.length ? Object.fromEntries(left) : undefined);
  };
  const discard = () => writeDraft(name, undefined);
  return { values, typed, set, bind, saved, discard, changed: Object.keys(typed).length > 0 };
}
