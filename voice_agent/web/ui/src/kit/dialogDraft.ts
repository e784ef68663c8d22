// A dialog's draft is read from its fields, so every dialog has one, and a password field is never part of it.

import { type SyntheticEvent, useEffect, useLayoutEffect, useReducer, useRef, useState } from "react";
import { useConsole } from "../shell/context";
import { outcomeOf } from "./actions";
import { readDraft, useDraftNames, writeDraft } from "./drafts";
import { canTake, type FormField, fieldsOf, fillIn, type Value } from "./fields";

/** Only the fields that were changed, so that it undoes no newer change to another. */
type Changes = [label: string, value: Value][];

// Ends the filling in of a form that keeps refusing a value.
const MOST_STEPS = 500;

class DialogDraft {
  private name: string | undefined;
  private opened = new Map<string, FormField>();
  private changes: Changes = [];
  /** An earlier draft, which is filled in as its fields appear, until the person takes over. */
  private earlier: Changes | undefined;
  private steps = 0;
  private touched = false;
  /** It is on its way, or has just arrived. */
  private sent = false;
  private answered = false;
  private filling = false;
  private closed = false;
  private hasSecret = false;
  changed = false;

  /** Whether there is an earlier draft. Without a name, nothing is kept. */
  open(form: HTMLFormElement, name: string | undefined): boolean {
    this.name = name;
    this.closed = false;
    this.opened = fieldsOf(form);
    this.earlier = name ? readDraft<Changes>(name) : undefined;
    return !!this.earlier;
  }

  touch() {
    this.touched = true;
    if (!this.filling) this.earlier = undefined;
  }

  /** A dialog may stay open after it was sent. */
  edit() {
    this.touch();
    if (this.answered) this.sent = false;
  }

  /** After each render. */
  look(form: HTMLFormElement) {
    const fields = fieldsOf(form);
    if (!this.touched) this.opened = fields;
    const changed = [...fields].filter(([label, { value }]) => value !== (this.opened.get(label)?.value ?? ""));
    this.changed = changed.length > 0;
    this.hasSecret = changed.some(([, { secret }]) => secret);
    const plain = changed.filter(([, { secret }]) => !secret);
    this.changes = this.earlier ?? plain.map(([label, { value }]) => [label, value]);
    if (!this.sent) this.store(this.changes);
    // One field for each render, since a handler may build on what the one before has set.
    if (this.earlier) queueMicrotask(() => this.fillInNext(form));
  }

  /** It stays in the browser while it is on its way, and comes back if that fails after its dialog has gone. */
  send(submit: () => void) {
    this.earlier = undefined;
    this.sent = true;
    const { changes } = this;
    const outcome = outcomeOf(submit);
    this.answered = !outcome;
    void outcome?.then((succeeded) => {
      this.answered = true;
      if (this.closed) {
        if (!succeeded && this.name && !readDraft(this.name)) this.store(changes);
      } else if (succeeded) this.store([]);
      else this.sent = false;
    });
  }

  discard() {
    this.store([]);
    this.name = undefined;
  }

  close() {
    this.closed = true;
    if (this.sent) this.store([]);
  }

  get isAtRisk(): boolean {
    return this.hasSecret && !this.sent;
  }

  private store(changes: Changes) {
    if (this.name) writeDraft(this.name, changes.length ? changes : undefined);
  }

  private fillInNext(form: HTMLFormElement) {
    const fields = fieldsOf(form);
    for (const [label, value] of this.earlier ?? []) {
      const field = fields.get(label);
      if (!field || !canTake(field, value) || this.steps++ >= MOST_STEPS) continue;
      this.filling = true;
      fillIn(field, value);
      this.filling = false;
      return;
    }
  }
}

/** What tells two dialogs of one title apart: the text that they are about, and how their first field began. */
function subjectOf(form: HTMLFormElement) {
  const first = form.querySelector<HTMLInputElement>("input:not([type=checkbox], [type=date]), textarea");
  return [form.querySelector(":scope > p.text")?.textContent, first?.value];
}

/** `handlers` are the form's props. */
export function useDialogDraft(about: unknown, keeps: boolean) {
  const form = useRef<HTMLFormElement>(null);
  const [draft] = useState(() => new DialogDraft());
  const [restored, setRestored] = useState(false);
  const [, render] = useReducer((count: number) => count + 1, 0);
  const named = useDraftNames();
  const agent = useConsole().agent?.id;
  // A draft keeps the name that it was opened with.
  useLayoutEffect(() => {
    const shown = form.current as HTMLFormElement;
    setRestored(draft.open(shown, keeps ? named(location.pathname, agent, about, subjectOf(shown)) : undefined));
    return () => draft.close();
  }, []);
  useLayoutEffect(() => draft.look(form.current as HTMLFormElement));
  useEffect(() => {
    const warn = (event: Event) => draft.isAtRisk && event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [draft]);
  const handlers = {
    ref: form,
    onClickCapture: ({ target }: SyntheticEvent) => {
      if ((target as Element).closest("button")) draft.touch();
    },
    onChangeCapture: () => {
      draft.edit();
      // The value may be held by a component further in.
      render();
    },
  };
  return { draft, restored, handlers };
}
