import { useMutation } from "@tanstack/react-query";
import { ArrowUp } from "lucide-react";
import { useRef, useState } from "react";
import { turns } from "../../api/turns";
import { Button, Failure, useKeptForm } from "../../kit";
import { useAgentPath } from "../../shell/context";

interface ComposerProps {
  /** What is typed as a caller may be a PIN, so no draft is kept of it. */
  calling: boolean;
  hint: string;
  disabled: boolean;
  maxLength?: number;
  send: (text: string) => Promise<void>;
}

export function Composer({ calling, hint, disabled, maxLength, send }: ComposerProps) {
  const kept = useKeptForm(useAgentPath(), { message: "" });
  const [spoken, setSpoken] = useState("");
  const text = calling ? spoken : kept.values.message;
  const setText = calling ? setSpoken : (message: string) => (message ? kept.set({ message }) : kept.discard());
  const [inTurn] = useState(turns);
  // A message that waits is for the session that the one before it starts.
  const latest = useRef({ send, text });
  latest.current = { send, text };
  const sending = useMutation({
    mutationFn: (message: string) => inTurn(() => latest.current.send(message)),
    onError: (_, message) => setText(`${message} ${latest.current.text}`.trim()),
  });
  return (
    <form
      className="playground-composer"
      onSubmit={(event) => {
        event.preventDefault();
        if (!text.trim()) return;
        sending.mutate(text.trim());
        setText("");
      }}
    >
      <Failure error={sending.error} />
      <input
        aria-label="Message"
        placeholder={hint}
        autoComplete="off"
        disabled={disabled}
        maxLength={maxLength}
        value={text}
        onChange={(event) => {
          setText(event.target.value);
          if (sending.isError) sending.reset();
        }}
      />
      <Button type="submit" icon={ArrowUp} label="Send" disabled={disabled} busy={sending.isPending && !text} />
    </form>
  );
}
