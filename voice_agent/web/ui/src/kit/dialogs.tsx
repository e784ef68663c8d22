import { X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef, useState } from "react";
import { createPortal } from "react-dom";
import { Button, type ButtonProps } from "./controls";
import { useDialogDraft } from "./dialogDraft";
import { Failure, Note } from "./states";

interface DialogProps {
  title: string;
  wide?: boolean;
  onClose: () => void;
  children: ReactNode;
}

/** It is open for as long as it is rendered. */
export function Dialog({ title, wide, onClose, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useLayoutEffect(() => {
    const shown = dialog.current;
    shown?.showModal();
    shown?.querySelector<HTMLElement>("input:not([hidden]), textarea, select")?.focus();
    // Closing it gives the focus back to what opened it.
    return () => shown?.close();
  }, []);
  // Outside whatever form its opener is in.
  return createPortal(
    <dialog
      ref={dialog}
      className={wide ? "wide" : undefined}
      aria-labelledby={heading}
      onCancel={(event) => {
        // A file chooser that is dismissed reports the same event.
        if (event.target !== dialog.current) return;
        event.preventDefault();
        onClose();
      }}
      // A browser lets a page refuse Escape only once in a row.
      onClose={() => dialog.current?.open === false && dialog.current.showModal()}
    >
      <div className="stack">
        <div className="row spread">
          <h2 id={heading} className="grow">
            {title}
          </h2>
          <Button quiet icon={X} label="Close" onClick={onClose} />
        </div>
        {children}
      </div>
    </dialog>,
    document.body,
  );
}

interface Acting {
  isPending: boolean;
  error: Error | null;
}

interface FormDialogProps extends DialogProps {
  /** The button's words. */
  submit: string;
  danger?: boolean;
  /** The record's id, where dialogs of one page look alike and a draft must not come back in the wrong one. */
  about?: string;
  action: Acting;
  onSubmit: () => void;
}

/** What is typed in it goes only when it is sent or given up: Escape asks first, and leaving the page keeps a draft. */
export function FormDialog({ submit, danger, about, action, onSubmit, onClose, children, ...rest }: FormDialogProps) {
  const { draft, restored, handlers } = useDialogDraft([rest.title, about], !danger);
  const [asking, setAsking] = useState(false);
  const discard = () => {
    draft.discard();
    onClose();
  };
  return (
    <Dialog {...rest} onClose={() => (draft.changed ? setAsking(true) : discard())}>
      {restored && <Note>What you typed here earlier is back. Passwords, keys and URLs are not kept.</Note>}
      <form
        className="stack"
        {...handlers}
        onChange={() => setAsking(false)}
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          setAsking(false);
          draft.send(onSubmit);
        }}
      >
        {children}
        <Failure error={action.error} />
        {asking && <DiscardQuestion onKeep={() => setAsking(false)} onDiscard={discard} />}
        <div className="row end">
          <Button onClick={discard}>Cancel</Button>
          <Button type="submit" primary danger={danger} busy={action.isPending}>
            {submit}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

function DiscardQuestion({ onKeep, onDiscard }: { onKeep: () => void; onDiscard: () => void }) {
  const [typingIn] = useState(() => document.activeElement as HTMLElement | null);
  const keep = () => {
    typingIn?.focus();
    onKeep();
  };
  return (
    <Note tone="warn">
      <div className="row">
        <span className="grow">What you typed is not saved.</span>
        <Button autoFocus onClick={keep}>
          Keep editing
        </Button>
        <Button danger onClick={onDiscard}>
          Discard
        </Button>
      </div>
    </Note>
  );
}

interface ConfirmProps extends ButtonProps {
  question: string;
  /** What happens, and what stays. */
  consequence: ReactNode;
  confirm: string;
  action: Acting & { mutate: (given: undefined, after: { onSuccess: () => void }) => void; reset: () => void };
}

/** A button for what cannot be undone. */
export function ConfirmButton({ question, consequence, confirm, action, ...button }: ConfirmProps) {
  const [asking, setAsking] = useState(false);
  const close = () => {
    setAsking(false);
    action.reset();
  };
  return (
    <>
      <Button danger {...button} onClick={() => setAsking(true)} />
      {asking && (
        <FormDialog
          title={question}
          submit={confirm}
          danger
          action={action}
          onClose={close}
          onSubmit={() => action.mutate(undefined, { onSuccess: close })}
        >
          <p className="text">{consequence}</p>
        </FormDialog>
      )}
    </>
  );
}

/** The foot of a dialog that only reports. */
export function Done({ onClose }: { onClose: () => void }) {
  return (
    <div className="row end">
      <Button primary onClick={onClose}>
        Done
      </Button>
    </div>
  );
}
