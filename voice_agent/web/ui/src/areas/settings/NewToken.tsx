import { api, useAction } from "../../api";
import { Button, Copyable, Dialog, Field, FormDialog, Note, useForm } from "../../kit";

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
  return (
    <Dialog title="Your new token" onClose={onClose}>
      <Note tone="warn">Copy it now. It is shown only this once.</Note>
      <Copyable label="Token" text={token} />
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
