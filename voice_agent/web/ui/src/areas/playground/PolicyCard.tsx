import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import type { Schemas } from "../../api";
import { Badge, Card, WithCode, words } from "../../kit";

const GLIMPSE = 6;

export function PolicyCard({ policy, used }: { policy: Schemas["ResolutionPolicy"]; used: Set<string> }) {
  const usedFirst = [...policy.tools].sort((one, other) => +used.has(other.name) - +used.has(one.name));
  return (
    <Card title="Tools in this session">
      {usedFirst.length > 0 && (
        <div className="playground-chips">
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
              {approval && <Badge tone="warn">Asks first</Badge>}
            </Reason>
          ))}
        </Group>
        <Group title="Withheld" count={policy.withheld.length}>
          {policy.withheld.map(({ name, reason }) => (
            <Reason key={name} name={name} reason={reason} />
          ))}
        </Group>
      </div>
    </Card>
  );
}

function Group({ title, count, children }: { title: string; count: number; children: ReactNode }) {
  return (
    <details className="playground-group">
      <summary>
        {title} <span className="muted">{count}</span> <ChevronRight className="playground-chevron" />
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
        <WithCode text={words(reason.slice(0, 1)) + reason.slice(1)} />
      </p>
    </li>
  );
}
