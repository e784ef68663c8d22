// Unsaved text, kept in the browser. Each tab writes under a key of its own, so none overwrites another's.

export interface Version {
  revision: number;
  text: string;
}

export interface Kept {
  text: string;
  /** The saved version that the text was made from. */
  base: Version;
  /** The text as it was typed when it last was `base`. The server trims and normalises what it stores. */
  clean: string;
  /** A text on its way to the server, which may have arrived without our hearing of it. */
  sent: string | null;
  /** A text that the owner gave up, and may want back. */
  aside: string | null;
}

const TAB = Math.random().toString(36).slice(2);

/** False if the browser has no room for it. */
export function keep(name: string, kept: Kept | null): boolean {
  try {
    if (kept) localStorage.setItem(`draft/${name}/${TAB}`, JSON.stringify({ kept, at: Date.now() }));
    else localStorage.removeItem(`draft/${name}/${TAB}`);
    return true;
  } catch {
    return false;
  }
}

/** Takes over the latest that any tab left. A tab that is still open writes its own again before it closes. */
export function adopt(name: string): Kept | undefined {
  const [latest] = Object.keys(localStorage)
    .filter((key) => key.startsWith(`draft/${name}/`))
    .map((key) => ({ key, ...(JSON.parse(localStorage.getItem(key) ?? "") as { kept: Kept; at: number }) }))
    .sort((one, other) => other.at - one.at);
  if (latest && keep(name, latest.kept)) localStorage.removeItem(latest.key);
  return latest?.kept;
}

const stored = () => Object.keys(localStorage).filter((key) => key.startsWith("draft/"));

export function hasDrafts(): boolean {
  return stored().length > 0;
}

export const DRAFTS_GO = "This browser has unsaved text of a soul, note or upkeep text. Signing out deletes it.";

const FORGETTING = "forget-drafts";

export function forgetDrafts() {
  for (const key of stored()) localStorage.removeItem(key);
  const tabs = new BroadcastChannel(FORGETTING);
  tabs.postMessage(null);
  tabs.close();
}

/** In every tab, this one too, since each would write its own again when it closes. */
export function onForgetting(forget: () => void) {
  new BroadcastChannel(FORGETTING).onmessage = forget;
}
