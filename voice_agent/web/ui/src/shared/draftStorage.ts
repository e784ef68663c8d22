// Unsaved text, kept in the browser. Each tab writes under a key of its own, so none overwrites another's.
// A name begins with the id of a member or of an agent, and so belongs to one account.

import { queries, type Schemas } from "../api";

export const TAB = Math.random().toString(36).slice(2);

let forgotten = false;

/** False if the browser has no room for it. */
export function keep(name: string, kept: unknown): boolean {
  try {
    if (kept && !forgotten) localStorage.setItem(`draft/${name}/${TAB}`, JSON.stringify({ kept, at: Date.now() }));
    else localStorage.removeItem(`draft/${name}/${TAB}`);
    return true;
  } catch {
    return false;
  }
}

/** Takes over the latest that any tab left. A tab that is still open writes its own again before it closes. */
export function adopt<T>(name: string): T | undefined {
  const [latest] = Object.keys(localStorage)
    .filter((key) => key.startsWith(`draft/${name}/`))
    .map((key) => ({ key, ...(JSON.parse(localStorage.getItem(key) ?? "") as { kept: T; at: number }) }))
    .sort((one, other) => other.at - one.at);
  if (latest && !latest.key.endsWith(TAB) && keep(name, latest.kept)) localStorage.removeItem(latest.key);
  return latest?.kept;
}

/** The keys of whoever is signed in, or everybody's if that is not known. */
function stored(): string[] {
  const me = queries.getQueryData<Schemas["Me"]>(["me"]);
  const owners = me ? [me.member.member_id, ...me.agents.map((agent) => agent.id)] : [""];
  return Object.keys(localStorage).filter((key) => owners.some((owner) => key.startsWith(`draft/${owner}`)));
}

export function hasDrafts(): boolean {
  return stored().length > 0;
}

export const DRAFTS_GO = "This browser has text that you typed and did not save or send. Signing out deletes it.";

const tabs = new BroadcastChannel("forget-drafts");
const forgetting: (() => void)[] = [];

function stopKeeping() {
  forgotten = true;
  for (const forget of forgetting) forget();
}
tabs.onmessage = stopKeeping;

export function forgetDrafts() {
  for (const key of stored()) localStorage.removeItem(key);
  stopKeeping();
  tabs.postMessage(null);
}

/** In every tab, this one too. Nothing is kept from then on, until the page is loaded again. */
export function onForgetting(forget: () => void) {
  forgetting.push(forget);
}

/** Stands for a value in a name, without giving it away. */
export function fingerprint(value: unknown): string {
  let hash = 0xcbf29ce484222325n;
  for (const byte of new TextEncoder().encode(JSON.stringify(value))) {
    hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  }
  return hash.toString(36);
}
