import { Trash2 } from "lucide-react";
import { useState } from "react";
import { api, type Schemas, useAction, useRead } from "../../api";
import { Button, Card, Dialog, Done, Facts, FormDialog, Loaded, Note, words } from "../../kit";
import { useConsole } from "../../shell/context";

type Agent = Schemas["AgentProfile"];

export function RemoveAgent({ agent }: { agent: Agent }) {
  const [asking, setAsking] = useState(false);
  return (
    <Card
      title="Remove this agent"
      about="You see first what goes with it."
      actions={
        <Button danger icon={Trash2} aria-label={`Remove ${agent.name}`} onClick={() => setAsking(true)}>
          Remove
        </Button>
      }
    >
      {asking && <Removal agent={agent} onClose={() => setAsking(false)} />}
    </Card>
  );
}

function Removal({ agent, onClose }: { agent: Agent; onClose: () => void }) {
  const { me, choose } = useConsole();
  const params = { path: { agent_id: agent.id } };
  const removal = useRead(["removal", agent.id], () => api.GET("/api/agents/{agent_id}/removal", { params }));
  const remove = useAction(
    () => api.DELETE("/api/agents/{agent_id}", { params }),
    () => choose(me.agents.find((one) => one.is_default)?.id ?? "", "/agent/overview"),
  );
  const title = `Remove ${agent.name}?`;
  // An earlier opening's counts are not what would go now.
  const found = removal.isFetchedAfterMount ? removal.data : undefined;
  if (!found || found.obstacles.length) {
    return (
      <Dialog title={title} onClose={onClose}>
        <Loaded query={{ ...removal, data: found }}>
          {({ obstacles }) =>
            obstacles.map((obstacle) => (
              <Note key={obstacle} tone="warn">
                {obstacle}
              </Note>
            ))
          }
        </Loaded>
        <Done onClose={onClose} />
      </Dialog>
    );
  }
  const counts = Object.entries(found.goes).map(([kind, count]) => [words(kind), count.toLocaleString()]);
  return (
    <FormDialog
      title={title}
      submit="Remove agent"
      danger
      action={remove}
      onSubmit={() => remove.mutate()}
      onClose={onClose}
    >
      <p>Its soul, note, grants and choice of models are deleted{counts.length ? ", and so are these:" : "."}</p>
      <Facts of={Object.fromEntries(counts)} />
      {!!found.goes.calls && <Note tone="warn">Its calls leave the inbox, and their records of consent go too.</Note>}
      <p className="muted">Contacts, bookings, costs and the audit log stay. Only a backup brings the agent back.</p>
    </FormDialog>
  );
}
