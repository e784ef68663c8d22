import { useMutation } from "@tanstack/react-query";
import { ArrowUp } from "lucide-react";
import { useState } from "react";
import { Button, Failure } from "../../kit";

interface ComposerProps {
  hint: string;
  disabled: boolean;
  maxLength?: number;
  send: (text: string) => Promise<void>;
}

export function Composer({ hint, disabled, maxLength, send }: ComposerProps) {
  const [text, setText] = useState("");
  const sending = useMutation({
    mutationFn: send,
    onSuccess: (_, sent) => setText((now) => (now.trim() === sent ? "" : now)),
  });
  return (
    <form
      className="playground-composer"
      onSubmit={(event) => {
        event.preventDefault();
        if (text.trim() && !sending.isPending) sending.mutate(text.trim());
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
      <Button type="submit" icon={ArrowUp} label="Send" disabled={disabled} busy={sending.isPending} />
    </form>
  );
}
