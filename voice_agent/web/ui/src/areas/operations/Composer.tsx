import { SendHorizontal } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useLocation } from "react-router";
import { Button, Failure } from "../../kit";

interface ComposerProps {
  to: string;
  /** The next message answers a read-back. */
  answering?: boolean;
  send: (text: string) => Promise<unknown>;
  error: Error | null;
  /** More buttons. */
  children?: ReactNode;
}

export function Composer({ to, answering, send, error, children }: ComposerProps) {
  const [text, setText] = useState("");
  const [sending, setSending] = useState(false);
  const input = useRef<HTMLTextAreaElement>(null);
  const justBegun = useLocation().state === "begun";
  useEffect(() => {
    if (justBegun) input.current?.focus();
  }, [justBegun]);
  const submit = () => {
    if (sending || !text.trim()) return;
    setText("");
    setSending(true);
    // A message that was refused comes back, before whatever has been typed since.
    send(text)
      .catch(() => setText((since) => text + since))
      .finally(() => setSending(false));
  };
  return (
    <>
      <Failure error={error} />
      <div className="ops-composer">
        <textarea
          ref={input}
          rows={1}
          aria-label="Message"
          placeholder={answering ? "Answer yes or no" : `Message ${to}`}
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
            event.preventDefault();
            submit();
          }}
        />
        {children}
        <Button primary icon={SendHorizontal} label="Send" busy={sending} onClick={submit} />
      </div>
    </>
  );
}
