import { Link } from "react-router";
import { api, type Schemas, useAction } from "../../../api";
import { Button, Card, Facts, Failure, Field, Switch, useKeptForm } from "../../../kit";
import { useAgentPath } from "../../../shell/context";

export function ConsolidationSettings({ how }: { how: Schemas["ConsolidationOverview"] }) {
  const path = useAgentPath();
  const { values, typed, bind, saved, changed } = useKeptForm(path, { days: String(how.retention_days ?? 0) });
  const change = useAction((body: Schemas["ConsolidationChange"]) =>
    api.PATCH("/api/agents/{agent_id}/consolidation", { params: { path }, body }),
  );
  return (
    <Card title="Settings">
      <Switch
        label="After each conversation"
        hint="Whenever one closes or goes idle."
        checked={how.enabled}
        onChange={(enabled) => change.mutate({ enabled })}
      />
      <Switch
        label="Read calls too"
        hint="Only those that have consent."
        checked={how.calls}
        onChange={(calls) => change.mutate({ calls })}
      />
      <form
        className="stack tight"
        onSubmit={(event) => {
          event.preventDefault();
          change.mutate({ retention_days: Number(values.days) }, { onSuccess: () => saved(typed) });
        }}
      >
        <Field
          label="Retention, in days"
          hint="A memory that applied itself is archived if you have not said it again for this long. 0 keeps it for ever."
        >
          <input type="number" required min={0} max={36500} {...bind("days")} />
        </Field>
        {changed && (
          <Button type="submit" primary busy={change.isPending}>
            Save
          </Button>
        )}
      </form>
      <Failure error={change.error} />
      <Facts
        of={{
          Model: <Link to="/agent/models">{how.model}</Link>,
          "Requests today": `${how.requests_today} of ${how.daily_requests}`,
        }}
      />
    </Card>
  );
}
