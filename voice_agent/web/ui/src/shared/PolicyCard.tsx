import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import type { Schemas } from "../api";
import { Badge, Card, WithCode } from "../kit";
import { CHANNELS, sentence } from "./names";
import "./shared.css";

const GLIMPSE = 6;

interface PolicyProps {
  policy: Schemas["ResolutionPolicy"];
  /** The names of the tools that have been called. */
  used?: Set<string>;
  children?: ReactNode;
}

export function PolicyCard({ policy, used = new Set(), children }: PolicyProps) {
  const routes = Object.entries(policy.routes);
  const usedFirst = [...policy.tools].sort((one, other) => +used.has(other.name) - +used.has(one.name));
  return (
    <Card title="Policy" about={`The tools on “${CHANNELS[policy.channel]}”.`}>
      {usedFirst.length > 0 && (
        <div className="policy-chips">
          {usedFirst.slice(0, GLIMPSE).map(({ name }) => (
            <Badge key={name} tone={used.has(name) ? "accent" : undefined}>
              {name}
            </Badge>
          ))}
          {usedFirst.length > GLIMPSE && <span className="muted small">and {usedFirst.length - GLIMPSE} more</span>}
        </div>
      )}
      <div>
        <Group title="Offered" count={policy.tools.length}>
          {policy.tools.map(({ name, reason, approval }) => (
            <Reason key={name} name={name} reason={reason}>
              {approval && <Badge tone="warn">Needs approval</Badge>}
            </Reason>
          ))}
        </Group>
        <Group title="Withheld" count={policy.withheld.length}>
          {policy.withheld.map(({ name, reason }) => (
            <Reason key={name} name={name} reason={reason} />
          ))}
        </Group>
        {routes.length > 0 && (
          <Group title="Routes" count={routes.length}>
            {routes.map(([action, { name, reason }]) => (
              <Reason key={action} name={name ? `${action} → ${name}` : action} reason={reason} />
            ))}
          </Group>
        )}
      </div>
      {children}
    </Card>
  );
}

function Group({ title, count, children }: { title: string; count: number; children: ReactNode }) {
  return (
    <details className="policy-group">
      <summary>
        {title} <span className="muted">{count}</span> <ChevronRight className="chevron" />
      </summary>
      <ul>{children}</ul>
    </details>
  );
}

function Reason({ name, reason, children }: { name: string; reason: string; children?: ReactNode }) {
  return (
    <li>
      <code>{name}</code> {children}
      <p className="muted small text">
        <WithCode text={sentence(reason)} />
      </p>
    </li>
  );
}
