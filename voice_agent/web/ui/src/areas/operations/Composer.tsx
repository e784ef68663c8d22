import { SendHorizontal } from "lucide-react";
import { type ReactNode, useLayoutEffect, useRef } from "react";
import { useLocation } from "react-router";
import { Button, type Outbox, Unsent } from "../../kit";

interface ComposerProps {
  to: string;
  /** The next message answers a read-back. */
  answering?: boolean;
  box: Outbox;
  /** More buttons. */
  children?: ReactNode;
}

export function Composer({ to, answering, box, children }: ComposerProps) {
  const input = useRef<HTMLTextAreaElement>(null);
  const justBegun = useLocation().state === "begun";
  useLayoutEffect(() => {
    if (justBegun) input.current?.focus();
  }, [justBegun]);
  return (
    <>
      <Unsent of={box} />
      <div className="ops-composer">
        <textarea
          ref={input}
          rows={1}
          aria-label="Message"
          placeholder={answering ? "Answer yes or no" : `Message ${to}`}
          {...box.bind}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
            event.preventDefault();
            box.submit();
          }}
        />
        {children}
        <Button primary icon={SendHorizontal} label="Send" busy={box.isSending && !box.text} onClick={box.submit} />
      </div>
    </>
  );
}
