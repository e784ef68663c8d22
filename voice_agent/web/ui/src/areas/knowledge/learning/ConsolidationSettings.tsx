import { Link } from "react-router";
import { api, type Schemas, useAction } from "../../../api";
import { Card, EditForm, Facts, Failure, Field, Switch } from "../../../kit";
import { useRecordEdits } from "../../../shared/recordForms";
import { useAgentPath } from "../../../shell/context";

export function ConsolidationSettings({ how }: { how: Schemas["ConsolidationOverview"] }) {
  const path = useAgentPath();
  const send = (body: Schemas["ConsolidationChange"] & { seen?: Record<string, unknown> }) =>
    api.PATCH("/api/agents/{agent_id}/consolidation", { params: { path }, body });
  const change = useAction(send);
  const edits = useRecordEdits(how, { retention_days: String(how.retention_days ?? 0) }, (typed, seen) =>
    send({ retention_days: Number(typed.retention_days), seen }),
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
      <EditForm edits={edits}>
        <Field
          label="Retention, in days"
          hint="A memory that applied itself is archived if you have not said it again for this long. 0 keeps it for ever."
        >
          <input type="number" required min={0} max={36500} {...edits.bind("retention_days")} />
        </Field>
      </EditForm>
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
