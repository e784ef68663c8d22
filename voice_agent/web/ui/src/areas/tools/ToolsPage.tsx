import type { ReactNode } from "react";
import { Page } from "../../kit";

const TABS = [
  { to: "/tools/servers", label: "Servers" },
  { to: "/tools/http", label: "HTTP tools" },
  { to: "/tools/variables", label: "Call variables" },
  { to: "/tools/grants", label: "Grants" },
  { to: "/tools/routes", label: "Routes" },
  { to: "/tools/audit", label: "Audit log" },
];

export function ToolsPage({ children }: { children: ReactNode }) {
  return (
    <Page title="Tools" about="What your agents can use, where, and why." tabs={TABS}>
      {children}
    </Page>
  );
}
