import { Check, Copy } from "lucide-react";
import { useRef, useState } from "react";
import { api, useAction } from "../../api";
import { Button, Dialog, Field, FormDialog, Note, useForm } from "../../kit";

export function NewToken({ onClose }: { onClose: () => void }) {
  const { values, bind } = useForm({ name: "", days: "" });
  const make = useAction(() =>
    api.POST("/api/tokens", { body: { name: values.name, days: Number(values.days) || null } }),
  );
  if (make.data) return <Shown token={make.data.token} onClose={onClose} />;
  return (
    <FormDialog title="New token" submit="Make it" action={make} onSubmit={() => make.mutate()} onClose={onClose}>
      <Field label="Name" hint="What will use it.">
        <input required maxLength={80} {...bind("name")} />
      </Field>
      <Field label="Days until it expires" hint="Empty for never.">
        <input type="number" min={1} max={3660} {...bind("days")} />
      </Field>
    </FormDialog>
  );
}

function Shown({ token, onClose }: { token: string; onClose: () => void }) {
  const input = useRef<HTMLInputElement>(null);
  const [copied, setCopied] = useState<boolean>();
  const copy = async () => {
    input.current?.select();
    try {
      await navigator.clipboard.writeText(token);
      setCopied(true);
    } catch {
      // A page that is served over plain HTTP from another machine has no clipboard.
      setCopied(false);
    }
  };
  return (
    <Dialog title="Your new token" onClose={onClose}>
      <Note tone="warn">Copy it now. It is shown only this once.</Note>
      <div className="row">
        <input
          ref={input}
          className="grow mono"
          aria-label="Token"
          readOnly
          value={token}
          onFocus={(event) => event.target.select()}
        />
        <Button primary icon={copied ? Check : Copy} onClick={copy}>
          {copied ? "Copied" : "Copy"}
        </Button>
      </div>
      {copied === false && <p role="alert">This browser would not copy it. It is selected: copy it by hand.</p>}
      <pre className="code">{`curl -H "Authorization: Bearer $TOKEN" ${location.origin}/api/me`}</pre>
      <div className="row spread">
        <a href="/api/openapi.json" target="_blank" rel="noopener">
          The OpenAPI document
        </a>
        <Button onClick={onClose}>Done</Button>
      </div>
    </Dialog>
  );
}
