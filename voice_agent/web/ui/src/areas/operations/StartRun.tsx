import { Link, useNavigate } from "react-router";
import { api, useAction } from "../../api";
import { Field, FormDialog, useForm, useOnce } from "../../kit";
import { useConsole } from "../../shell/context";

// Its link opens another tab, so that the form keeps what was typed.
export const TASK_HINT = (
  <>
    It has only the tools that are{" "}
    <Link to="/tools/grants" target="_blank">
      granted
    </Link>{" "}
    for scheduled work. The result is a notice.
  </>
);

export function TimeLimit(bound: ReturnType<ReturnType<typeof useForm>["bind"]>) {
  return (
    <Field label="Time limit in seconds">
      <input type="number" min={1} max={86400} step="any" placeholder="The usual" {...bound} />
    </Field>
  );
}

export function StartRun({ onClose }: { onClose: () => void }) {
  const { agent } = useConsole();
  const navigate = useNavigate();
  const { values, bind } = useForm({ brief: "", timeout: "" });
  const once = useOnce();
  const start = useAction(
    () =>
      once([agent.id, values], (key) =>
        api.POST("/api/agents/{agent_id}/runs", {
          params: { path: { agent_id: agent.id } },
          body: { brief: values.brief, timeout_seconds: Number(values.timeout) || null, key },
        }),
      ),
    (run) => navigate(`/operations/runs/${run.id}`),
  );
  return (
    <FormDialog
      title={`A task for ${agent.name}`}
      submit="Start"
      action={start}
      onSubmit={start.mutate}
      onClose={onClose}
    >
      <Field label="What to do" hint={TASK_HINT}>
        <textarea required rows={5} placeholder="Find this week's news on heat pumps." {...bind("brief")} />
      </Field>
      <TimeLimit {...bind("timeout")} />
    </FormDialog>
  );
}
