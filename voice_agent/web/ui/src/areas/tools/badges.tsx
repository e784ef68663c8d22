import type { Schemas } from "../../api";
import { Badge, Status, words } from "../../kit";
import type { McpServer } from "./wording";

export function ServerStatus({ server }: { server: McpServer }) {
  if (!server.enabled) return <Badge>Disabled</Badge>;
  return server.status === "needs_login" ? <Badge tone="warn">Needs sign-in</Badge> : <Status of={server.status} />;
}

const RISK_TONES = { low: "good", medium: "info", high: "warn" } as const;

export function Risk({ of }: { of: Schemas["ToolRisk"] }) {
  return <Badge tone={RISK_TONES[of]}>{words(of)} risk</Badge>;
}

export function Outcome({ row, cell }: { row: Schemas["PolicyMatrixRow"]; cell: Schemas["PolicyMatrixCell"] }) {
  if (cell.outcome === "never") return <span className="tools-never">Never</span>;
  if (cell.setting === "deny") return <Badge tone="bad">Denied</Badge>;
  const tone = ({ offered: "good", needs_approval: "warn", withheld: undefined } as const)[cell.outcome];
  return <Badge tone={tone}>{row.tools === null ? words(cell.outcome) : `${cell.offered} of ${row.tools}`}</Badge>;
}
