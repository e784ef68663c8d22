// A document that is being edited. It lives outside React, so that it goes on saving when its page is left.

import { useEffect, useSyncExternalStore } from "react";
import { type ApiError, api, data, queries } from "../../api";
import { adopt, type Kept, keep, onForgetting, type Version } from "../../shared/draftStorage";
import { merged } from "./merge";
import { type Kind, useDocumentPath } from "./path";

const PAUSE_MS = 1200;
const RETRY_MS = 5000;
// After any other error, the same text would only fail again.
const PASSING: ApiError["code"][] = ["unavailable", "internal", "too_many_requests", "conflict"];

type Path = { agent_id: string; document_kind: Kind };

interface State extends Kept {
  /** What was saved elsewhere while this text had changes of its own. */
  theirs: Version | null;
  saving: boolean;
  error: ApiError | null;
}

const same = (one: string, other: string) => one.normalize().trim() === other.normalize().trim();

export class Draft {
  state: State;
  /** False while the browser has no room for the unsaved text. */
  kept = true;
  readonly autosaves: boolean;
  private readonly name: string;
  private readonly listeners = new Set<() => void>();
  private timer: number | undefined;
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
    const start = adopt(this.name) ?? { text: base.text, base, clean: base.text, sent: null, aside: null };
    this.state = { ...start, theirs: null, saving: false, error: null };
    addEventListener("pagehide", () => this.store());
    addEventListener("beforeunload", (event) => this.kept || event.preventDefault());
    this.saveSoon();
  }

  get dirty(): boolean {
    return !same(this.state.text, this.state.clean);
  }

  subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };

  type(text: string) {
    this.set({ text });
    this.saveSoon();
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
    const { text, base, saving, theirs } = this.state;
    if (saving || theirs || !this.dirty) return false;
    const earlier = this.state.sent;
    this.set({ saving: true, sent: earlier ?? text });
    try {
      const saved = await this.send(text, base.revision, reason);
      this.continues = true;
      this.set({ base: saved, clean: text, sent: null, saving: false, error: null });
      return true;
    } catch (error) {
      await this.failed(error as ApiError);
      return false;
    } finally {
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
    const { base, theirs, text } = this.state;
    this.set({ aside: text });
    this.rebase(theirs ?? base, (theirs ?? base).text);
  }

  bringBack() {
    const { aside, text } = this.state;
    if (aside === null) return;
    this.continues = false;
    this.set({ text: aside, aside: this.dirty ? text : null });
    this.saveSoon();
  }

  forgetAside() {
    this.set({ aside: null });
  }

  /** From now on it is neither kept nor saved. */
  forget() {
    this.forgotten = true;
    clearTimeout(this.timer);
    this.store();
  }

  private send(text: string, based_on: number, reason: string): Promise<Version> {
    const { path, continues } = this;
    return data(
      this.autosaves
        ? api.POST("/api/agents/{agent_id}/note/autosave", { params: { path }, body: { text, based_on, continues } })
        : api.PUT("/api/agents/{agent_id}/documents/{document_kind}", {
            params: { path },
            body: { text, based_on, reason },
          }),
    );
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
    if (this.autosaves && this.dirty && !this.forgotten) this.timer = window.setTimeout(() => void this.save(), after);
  }

  private set(changes: Partial<State>) {
    this.state = { ...this.state, ...changes };
    this.store();
    for (const listener of this.listeners) listener();
  }

  private store() {
    const { text, base, clean, sent, aside, saving } = this.state;
    const unsaved = !this.forgotten && (this.dirty || saving || aside !== null);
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
