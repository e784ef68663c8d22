// A document that is being edited. It lives outside React, so that it goes on saving when its page is left.

import { useEffect, useSyncExternalStore } from "react";
import { type ApiError, api, data, queries } from "../../api";
import { adopt, keep, onForgetting } from "../../shared/draftStorage";
import { merged } from "./merge";
import { type Kind, useDocumentPath } from "./path";

const PAUSE_MS = 1200;
const RETRY_MS = 5000;
// Typing without a pause is saved this often.
const LONGEST_MS = 5000;
// A browser finishes 64 KiB of requests for a page that has closed, and two may be on their way.
const OUTLASTING_BYTES = 30_000;
// After any other error, the same text would only fail again.
const PASSING: ApiError["code"][] = ["unavailable", "internal", "too_many_requests", "conflict"];

type Path = { agent_id: string; document_kind: Kind };

export interface Version {
  revision: number;
  text: string;
}

interface Kept {
  text: string;
  /** The saved version that the text was made from. */
  base: Version;
  /** The text as it was typed when it last was `base`. The server trims and normalises what it stores. */
  clean: string;
  /** A text on its way to the server, which may have arrived without our hearing of it. */
  sent: string | null;
  /** The texts that the owner gave up and may want back, the latest first. */
  aside: string[];
}

interface State extends Kept {
  /** What was saved elsewhere while this text had changes of its own. */
  theirs: Version | null;
  saving: boolean;
  error: ApiError | null;
}

const same = (one: string, other: string) => one.normalize().trim() === other.normalize().trim();

const outlasts = (body: object) => new Blob([JSON.stringify(body)]).size < OUTLASTING_BYTES;

export class Draft {
  state: State;
  /** False while the browser has no room for the unsaved text. */
  kept = true;
  readonly autosaves: boolean;
  private readonly name: string;
  private readonly listeners = new Set<() => void>();
  private timer: number | undefined;
  private unsavedSince: number | undefined;
  /** The text of the save that is on its way. */
  private sending: string | null = null;
  /** Whether `base` is this editor's own autosave, into which the next may be folded. */
  private continues = false;
  private seenWhileSaving: Version | undefined;
  private forgotten = false;

  constructor(
    private readonly path: Path,
    base: Version,
  ) {
    this.name = `${path.agent_id}/${path.document_kind}`;
    this.autosaves = path.document_kind === "note";
    const start = adopt<Kept>(this.name) ?? { text: base.text, base, clean: base.text, sent: null, aside: [] };
    // Browsers hold drafts in which `aside` is one text, or null.
    this.state = { ...start, aside: [start.aside ?? []].flat(), theirs: null, saving: false, error: null };
    addEventListener("pagehide", () => {
      this.store();
      this.saveBeforeClosing();
    });
    // A phone may end a hidden page without another word.
    document.addEventListener("visibilitychange", () => document.hidden && this.savesItself && void this.save());
    addEventListener("beforeunload", (event) => {
      if (!this.kept || (this.savesItself && this.dirty && !outlasts(this.autosave()))) event.preventDefault();
    });
    this.saveSoon();
  }

  get dirty(): boolean {
    return !same(this.state.text, this.state.clean);
  }

  private get savesItself(): boolean {
    return this.autosaves && !this.forgotten;
  }

  subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };

  type(text: string) {
    // What is cut before the pause would be in no revision.
    if (this.savesItself && this.state.text.length - text.length > 1) void this.save();
    this.set({ text });
    this.unsavedSince ??= Date.now();
    this.saveSoon(Math.min(PAUSE_MS, this.unsavedSince + LONGEST_MS - Date.now()));
  }

  /** The server's version, as it was just read. */
  see(now: Version) {
    const { base, theirs, saving } = this.state;
    const known = theirs ?? base;
    if (saving) this.seenWhileSaving = now;
    else if (now.revision > known.revision || (now.revision === known.revision && now.text !== known.text)) {
      this.meet(now);
    }
  }

  /** Whether it was saved. */
  async save(reason = ""): Promise<boolean> {
    clearTimeout(this.timer);
    this.unsavedSince = undefined;
    const { text, saving, theirs } = this.state;
    if (saving || theirs || !this.dirty) return false;
    const earlier = this.state.sent;
    this.set({ saving: true, sent: earlier ?? text });
    try {
      const answer = this.send(reason);
      this.sending = text;
      const saved = await answer;
      this.continues = true;
      this.set({ base: saved, clean: text, sent: null, saving: false, error: null });
      return true;
    } catch (error) {
      await this.failed(error as ApiError);
      return false;
    } finally {
      this.sending = null;
      if (this.seenWhileSaving) this.see(this.seenWhileSaving);
      this.seenWhileSaving = undefined;
      const code = this.state.error?.code;
      if (!code || PASSING.includes(code)) this.saveSoon(code ? RETRY_MS : PAUSE_MS);
      void queries.invalidateQueries({ queryKey: ["document", this.path] });
    }
  }

  keepMine() {
    if (this.state.theirs) this.rebase(this.state.theirs, this.state.text);
  }

  merge() {
    const { base, theirs, text } = this.state;
    if (theirs) this.rebase(theirs, merged(base.text, theirs.text, text));
  }

  /** Show the saved text in place of this one, which can be brought back. */
  setAside() {
    const { base, theirs, text, aside } = this.state;
    this.set({ aside: [...new Set([text, ...aside])] });
    this.rebase(theirs ?? base, (theirs ?? base).text);
  }

  /** Unsaved changes are set aside in its place. */
  bringBack(wanted: string) {
    const { aside, text } = this.state;
    const all = new Set(this.dirty ? [text, ...aside] : aside);
    all.delete(wanted);
    this.continues = false;
    this.set({ text: wanted, aside: [...all] });
    this.saveSoon();
  }

  forgetAside(text: string) {
    this.set({ aside: this.state.aside.filter((one) => one !== text) });
  }

  /** From now on it is neither kept nor saved. */
  forget() {
    this.forgotten = true;
    clearTimeout(this.timer);
    this.store();
  }

  private autosave() {
    const { text, base } = this.state;
    return { text, based_on: base.revision, continues: this.continues, follows: this.sending };
  }

  private send(reason: string): Promise<Version> {
    const params = { path: this.path };
    const body = this.autosave();
    return data(
      this.autosaves
        ? api.POST("/api/agents/{agent_id}/note/autosave", { params, body, keepalive: outlasts(body) })
        : api.PUT("/api/agents/{agent_id}/documents/{document_kind}", {
            params,
            body: { text: body.text, based_on: body.based_on, reason },
          }),
    );
  }

  /** It cannot wait for the answer to a save that is on its way. If it fails, the draft is still in the browser. */
  private saveBeforeClosing() {
    const { text, theirs, saving } = this.state;
    if (!this.savesItself || theirs) return;
    if (!saving) void this.save();
    else if (text !== this.sending) this.send("").catch(() => null);
  }

  private async failed(error: ApiError) {
    const params = { path: this.path };
    const now =
      error.code === "conflict" &&
      (await data(api.GET("/api/agents/{agent_id}/documents/{document_kind}", { params })).catch(() => null));
    this.set({ saving: false, error: now ? null : error });
    if (now) this.meet(now);
  }

  private meet(now: Version) {
    const { text, sent, base } = this.state;
    if (!this.dirty) this.rebase(now, now.text);
    else if ([text, sent, base.text].some((own) => own !== null && same(own, now.text))) this.rebase(now, text);
    else this.set({ theirs: now });
  }

  private rebase(base: Version, text: string) {
    this.continues = false;
    this.set({ base, text, clean: base.text, sent: null, theirs: null, error: null });
    this.saveSoon();
  }

  private saveSoon(after = PAUSE_MS) {
    clearTimeout(this.timer);
    if (this.savesItself && this.dirty) this.timer = window.setTimeout(() => void this.save(), after);
  }

  private set(changes: Partial<State>) {
    this.state = { ...this.state, ...changes };
    this.store();
    for (const listener of this.listeners) listener();
  }

  private store() {
    const { text, base, clean, sent, aside, saving } = this.state;
    const unsaved = !this.forgotten && (this.dirty || saving || aside.length > 0);
    this.kept = keep(this.name, unsaved ? { text, base, clean, sent, aside } : null);
  }
}

const drafts = new Map<string, Draft>();
onForgetting(() => {
  for (const draft of drafts.values()) draft.forget();
  drafts.clear();
});

export function useDraft(kind: Kind, saved: Version): Draft {
  const path = useDocumentPath(kind);
  const name = `${path.agent_id}/${kind}`;
  const draft = drafts.get(name) ?? new Draft(path, saved);
  drafts.set(name, draft);
  useSyncExternalStore(draft.subscribe, () => draft.state);
  useEffect(() => draft.see(saved), [draft, saved]);
  return draft;
}
