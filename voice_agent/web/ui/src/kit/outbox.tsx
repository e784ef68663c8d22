import { useState } from "react";
import { type Answer, useAction } from "../api";
import { TAB } from "../shared/draftStorage";
import { Button } from "./controls";
import { readDraft, useDraftNames, useDraftValue, writeDraft } from "./drafts";
import { Failure, Note } from "./states";

interface Box {
  text: string;
  /** On their way, from this tab. */
  sending: string[];
  tab: string;
  /** They failed while the box held something else, or their page was closed before an answer came. */
  unsent: string[];
}

function current(box: Box | undefined): Box {
  if (!box) return { text: "", sending: [], tab: TAB, unsent: [] };
  return box.tab === TAB ? box : { ...box, sending: [], tab: TAB, unsent: [...box.unsent, ...box.sending] };
}

function change(name: string, changes: (box: Box) => Partial<Box>) {
  const before = current(readDraft<Box>(name));
  const box = { ...before, ...changes(before) };
  writeDraft(name, box.text || box.sending.length || box.unsent.length ? box : undefined);
}

const without = (texts: string[], text: string) => texts.filter((_, place) => place !== texts.indexOf(text));

/**
 * A box whose text is sent, such as a message or a list's next entry. It is emptied at once, so the next can be typed
 * and is queued. A text that fails comes back. `about` tells it from the member's other boxes.
 */
export function useOutbox<T>(about: unknown, send: (text: string) => Answer<T>) {
  const named = useDraftNames();
  const name = named(about);
  const { text, sending, unsent } = current(useDraftValue<Box>(name));
  const [error, setError] = useState<Error | null>(null);
  // Given the request itself, so that one that waits is still about what was on the screen when it was typed.
  const action = useAction((request: () => Answer<T>) => request());
  const post = (one: string) => {
    const end = (failed: boolean) =>
      change(name, (box) => ({
        sending: without(box.sending, one),
        ...(failed && (box.text ? { unsent: [...box.unsent, one] } : { text: one })),
      }));
    const request = async () => {
      const answer = send(one);
      end(!(await answer.catch(() => null))?.response.ok);
      return answer;
    };
    setError(null);
    change(name, (box) => ({ sending: [...box.sending, one] }));
    action.mutateAsync(request).catch(setError);
  };
  const forget = (one: string) => change(name, (box) => ({ unsent: without(box.unsent, one) }));
  return {
    text,
    unsent,
    error,
    forget,
    isSending: sending.length > 0,
    bind: {
      value: text,
      onChange: ({ target }: { target: { value: string } }) => change(name, () => ({ text: target.value })),
    },
    submit: () => {
      if (!text.trim()) return;
      change(name, () => ({ text: "" }));
      post(text);
    },
    sendAgain: (one: string) => {
      forget(one);
      post(one);
    },
    /** Hands what is being typed to the box that takes this one's place. */
    moveTo: (other: unknown) => {
      const typed = current(readDraft<Box>(name)).text;
      change(named(other), (box) => ({ text: box.text + typed }));
      change(name, () => ({ text: "" }));
    },
  };
}

export type Outbox = ReturnType<typeof useOutbox>;

/** Why a text was not sent, and those that wait for a decision. */
export function Unsent({ of }: { of: Outbox }) {
  return (
    <>
      <Failure error={of.error} />
      {of.unsent.map((text, place) => (
        <Note key={place} tone="warn">
          <div className="row">
            <span className="grow text">This may not have been sent: {text}</span>
            <Button onClick={() => of.sendAgain(text)}>Try again</Button>
            <Button quiet onClick={() => of.forget(text)}>
              Forget it
            </Button>
          </div>
        </Note>
      ))}
    </>
  );
}
