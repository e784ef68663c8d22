import { api, useAction, usePages } from "../../api";
import { Button, Copyable, Dialog, Field, FormDialog, Note, Select, useForm } from "../../kit";
import { useConsole } from "../../shell/context";
import { LineChoice } from "./LineChoice";

const OWN_LINES = "staff";

export function NewToken({ onClose }: { onClose: () => void }) {
  const own = useConsole().me.member.member_id;
  const { values, set, bind } = useForm({ name: "", days: "", actor: own, lines: [] as string[] });
  const members = usePages(["members", "for tokens"], (cursor) =>
    api.GET("/api/members", { params: { query: { cursor, limit: 100 } } }),
  );
  const others = (members.data ?? [])
    .filter((one) => one.id !== own)
    .map((one) => [one.id, `${one.name} (${one.role})`]);
  const actors = { [own]: "You (owner)", ...Object.fromEntries(others), [OWN_LINES]: "Staff, with lines of its own" };
  const scope = values.actor === OWN_LINES ? { line_ids: values.lines } : { member_id: values.actor };
  const make = useAction(() =>
    api.POST("/api/tokens", { body: { name: values.name, days: Number(values.days) || null, ...scope } }),
  );
  if (make.data) return <Shown token={make.data.token} onClose={onClose} />;
  return (
    <FormDialog title="New token" submit="Make it" action={make} onSubmit={() => make.mutate()} onClose={onClose}>
      <Field label="Name" hint="What will use it.">
        <input required maxLength={80} {...bind("name")} />
      </Field>
      <Field label="Acts as" hint="It ends when that member is removed, or when you are.">
        <Select<string> value={values.actor} options={actors} onChange={(actor) => set({ actor })} />
      </Field>
      {values.actor === OWN_LINES && <LineChoice chosen={values.lines} onChange={(lines) => set({ lines })} />}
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
