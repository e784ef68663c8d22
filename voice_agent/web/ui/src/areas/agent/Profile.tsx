import { api, type Schemas, useAction } from "../../api";
import { Badge, Button, Card, EditForm, Failure, Field, Note } from "../../kit";
import { useRecordEdits } from "../../shared/recordForms";
import { useAgentPath } from "../../shell/context";

export function Profile({ agent }: { agent: Schemas["AgentProfile"] }) {
  const params = { path: useAgentPath() };
  const { name, description, greeting } = agent;
  const edits = useRecordEdits(agent, { name, description, greeting }, (typed, seen) =>
    api.PATCH("/api/agents/{agent_id}", { params, body: { ...typed, seen } }),
  );
  const { bind } = edits;
  const makeDefault = useAction(() => api.PATCH("/api/agents/{agent_id}", { params, body: { make_default: true } }));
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
      <EditForm edits={edits}>
        <Field label="Name">
          <input required maxLength={80} {...bind("name")} />
        </Field>
        <Field label="Description" hint="What it is for. This is part of its prompt.">
          <textarea rows={4} maxLength={2000} {...bind("description")} />
        </Field>
        <Field label="Greeting" hint="Its first words to you. Each phone line has a greeting of its own.">
          <input
            maxLength={500}
            placeholder="It says that it is your AI assistant, and asks how it can help."
            {...bind("greeting")}
          />
        </Field>
        <Failure error={makeDefault.error} />
      </EditForm>
    </Card>
  );
}
