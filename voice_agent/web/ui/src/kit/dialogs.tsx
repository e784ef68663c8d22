import { X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef, useState } from "react";
import { createPortal } from "react-dom";
import { Button, type ButtonProps } from "./controls";
import { Failure } from "./states";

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
  action: Acting;
  onSubmit: () => void;
}

export function FormDialog({ submit, danger, action, onSubmit, children, ...rest }: FormDialogProps) {
  return (
    <Dialog {...rest}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          onSubmit();
        }}
      >
        {children}
        <Failure error={action.error} />
        <div className="row end">
          <Button onClick={rest.onClose}>Cancel</Button>
          <Button type="submit" primary danger={danger} busy={action.isPending}>
            {submit}
          </Button>
        </div>
      </form>
    </Dialog>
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
