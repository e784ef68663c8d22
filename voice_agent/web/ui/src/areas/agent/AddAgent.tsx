import { api, useAction } from "../../api";
import { Field, FormDialog, useForm } from "../../kit";
import { useConsole } from "../../shell/context";

export function AddAgent({ onClose }: { onClose: () => void }) {
  const { choose } = useConsole();
  const { values, bind } = useForm({ name: "", description: "" });
  const add = useAction(
    () => api.POST("/api/agents", { body: values }),
    (agent) => {
      onClose();
      choose(agent.id, "/agent/overview");
    },
  );
  return (
    <FormDialog title="Add an agent" submit="Add" action={add} onSubmit={() => add.mutate()} onClose={onClose}>
      <p className="muted">It has memories, grants and models of its own.</p>
      <Field label="Name">
        <input required maxLength={80} {...bind("name")} />
      </Field>
      <Field label="Description" hint="What it is for. This is part of its prompt.">
        <textarea rows={3} maxLength={2000} {...bind("description")} />
      </Field>
    </FormDialog>
  );
}
