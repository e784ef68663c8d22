import { Link } from "react-router";
import { Badge, Status, Table, When } from "../../kit";
import type { Run } from "../../shared/runs";
import { KINDS, took } from "./wording";

export function RunStatus({ run }: { run: Run }) {
  return run.question ? <Badge tone="warn">Needs approval</Badge> : <Status of={run.status} />;
}

export function RunTable({ runs }: { runs: Run[] }) {
  return (
    <Table
      rows={runs}
      keyOf={(run) => run.id}
      columns={[
        {
          heading: "Run",
          cell: (run) => (
            <div className="ops-subject">
              <Link className="title clip" to={`/operations/runs/${run.id}`}>
                {run.redacted_at ? "Redacted" : run.brief.slice(0, 200)}
              </Link>
              <span className="clip muted small">
                {[KINDS[run.kind], run.agent, run.error].filter(Boolean).join(" · ")}
              </span>
            </div>
          ),
        },
        { heading: "Status", cell: (run) => <RunStatus run={run} /> },
        { heading: "Created", wideOnly: true, cell: (run) => <When at={run.created_at} /> },
        { heading: "Took", wideOnly: true, cell: (run) => <span className="muted nowrap">{took(run)}</span> },
      ]}
    />
  );
}
