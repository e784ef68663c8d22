import { useState } from "react";
import type { Schemas } from "../../api";
import { Badge, Button, Card, Dialog, Table, WithCode, words } from "../../kit";
import { count, SOURCES } from "./names";

type Snapshot = Schemas["ReadingSnapshot"];

export function SessionPolicy({ snapshots }: { snapshots: Snapshot[] }) {
  const [open, setOpen] = useState<Snapshot>();
  // A chat has one for each turn, and they seldom differ. The latest of each kind is shown.
  const distinct = [...new Map(snapshots.map((one) => [JSON.stringify(one.policy), one])).values()];
  if (!distinct.length) return null;
  return (
    <Card title="Policy" about="What the agent was allowed when it joined.">
      <ul className="list">
        {distinct.map((one) => (
          <li key={one.at} className="row spread">
            <div className="stack tight">
              {SOURCES[one.policy.channel]}
              <span className="muted small">
                {count(one.policy.tools.length, "tool")}, {one.policy.withheld.length} withheld
              </span>
            </div>
            <Button onClick={() => setOpen(one)}>Details</Button>
          </li>
        ))}
      </ul>
      {open && <PolicyDetails of={open} onClose={() => setOpen(undefined)} />}
    </Card>
  );
}

function PolicyDetails({ of: { policy, prompt }, onClose }: { of: Snapshot; onClose: () => void }) {
  const tools = [
    ...policy.tools.map((tool) => ({
      ...tool,
      badge: tool.approval ? <Badge tone="warn">With approval</Badge> : <Badge tone="good">Allowed</Badge>,
    })),
    ...policy.withheld.map((tool) => ({ ...tool, badge: <Badge>Withheld</Badge> })),
  ];
  return (
    <Dialog wide title={`Policy: ${SOURCES[policy.channel]}`} onClose={onClose}>
      <details>
        <summary>The prompt</summary>
        <pre className="code">{prompt}</pre>
      </details>
      {Object.entries(policy.routes).map(([action, routed]) => (
        <p key={action} className="text">
          <span className="muted">{words(action)}:</span> {routed.name ?? routed.reason}
        </p>
      ))}
      <Table
        rows={tools}
        keyOf={(tool) => tool.name}
        columns={[
          { heading: "Tool", cell: (tool) => <code>{tool.name}</code> },
          { heading: "Decision", cell: (tool) => tool.badge },
          { heading: "Why", cell: (tool) => <WithCode text={words(tool.reason)} /> },
        ]}
      />
    </Dialog>
  );
}
