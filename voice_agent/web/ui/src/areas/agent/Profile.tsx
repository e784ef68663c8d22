import { useState } from "react";
import { api, type Schemas, useAction } from "../../api";
import { Badge, Button, Card, Failure, Field, Note } from "../../kit";
import { useAgentPath } from "./path";

type Part = "name" | "description" | "greeting";

export function Profile({ agent }: { agent: Schemas["AgentProfile"] }) {
  const params = { path: useAgentPath() };
  // Only what was typed is sent, so a change made elsewhere to another field stays.
  const [typed, setTyped] = useState<Partial<Record<Part, string>>>({});
  const save = useAction(() => api.PATCH("/api/agents/{agent_id}", { params, body: typed }));
  const makeDefault = useAction(() => api.PATCH("/api/agents/{agent_id}", { params, body: { make_default: true } }));
  const changed = Object.keys(typed).length > 0;
  const bind = (part: Part) => ({
    value: typed[part] ?? agent[part],
    readOnly: save.isPending,
    onChange: (event: { target: { value: string } }) => setTyped({ ...typed, [part]: event.target.value }),
  });
  return (
    <Card
      title="Profile"
      about="A change holds from the next conversation."
      actions={
        agent.is_default ? (
          <Badge tone="accent">Default agent</Badge>
        ) : (
          <Button busy={makeDefault.isPending} onClick={() => makeDefault.mutate()}>
            Make it the default
          </Button>
        )
      }
    >
      {agent.declared_id && (
        <Note>This agent comes from an agent folder. Applying that folder again can overwrite changes made here.</Note>
      )}
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          save.mutate(undefined, { onSuccess: () => setTyped({}) });
        }}
      >
        <Field label="Name">
          <input required maxLength={80} {...bind("name")} />
        </Field>
        <Field label="Description" hint="What it is for. This is part of its prompt.">
          <textarea rows={4} maxLength={2000} {...bind("description")} />
        </Field>
        <Field label="Greeting" hint="Its first words to you. Each phone line has a greeting of its own.">
          <input maxLength={500} placeholder={`Hello, this is ${agent.name}. How can I help?`} {...bind("greeting")} />
        </Field>
        <Failure error={save.error ?? makeDefault.error} />
        <div className="row end">
          <span className="muted small" role="status">
            {save.isSuccess && !changed && "Saved"}
          </span>
          <Button type="submit" primary disabled={!changed} busy={save.isPending}>
            Save
          </Button>
        </div>
      </form>
    </Card>
  );
}
