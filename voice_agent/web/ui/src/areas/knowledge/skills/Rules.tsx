import { X } from "lucide-react";
import { api, useAction } from "../../../api";
import { Button, Card, Failure, Loaded, Switch } from "../../../kit";
import { useAgentPath } from "../../../shell/context";
import { RULES, type Rule, useRules } from "./names";

const KINDS = Object.keys(RULES) as Rule[];

/** Without a slug, it empties the list. */
function useRuleChange() {
  const agent = useAgentPath();
  return useAction(({ rule, slug, on }: { rule: Rule; slug?: string; on?: boolean }) => {
    const path = { ...agent, skill_rule: rule };
    if (!slug) return api.DELETE("/api/agents/{agent_id}/skill-rules/{skill_rule}", { params: { path } });
    const route = "/api/agents/{agent_id}/skill-rules/{skill_rule}/{skill_slug}";
    const params = { path: { ...path, skill_slug: slug } };
    return on ? api.PUT(route, { params }) : api.DELETE(route, { params });
  });
}

export function RuleLists() {
  const rules = useRules();
  const change = useRuleChange();
  return (
    <Card title="This agent’s lists" about="Open a skill to put it on one.">
      <Loaded query={rules}>
        {(lists) => (
          <ul className="list">
            {KINDS.map((rule) => (
              <li key={rule}>
                <div className="knowledge-pair">
                  <h3>{RULES[rule].label}</h3>
                  {lists[rule].length > 1 && (
                    <Button quiet aria-label={`Clear the ${rule} list`} onClick={() => change.mutate({ rule })}>
                      Clear
                    </Button>
                  )}
                </div>
                {lists[rule].length === 0 && <p className="muted">{RULES[rule].empty}</p>}
                {lists[rule].map((slug) => (
                  <div key={slug} className="knowledge-pair">
                    <span className="text">{slug}</span>
                    <Button
                      quiet
                      icon={X}
                      label={`Take ${slug} off the ${rule} list`}
                      onClick={() => change.mutate({ rule, slug })}
                    />
                  </div>
                ))}
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      <Failure error={change.error} />
    </Card>
  );
}

export function RuleSwitches({ slug }: { slug: string }) {
  const rules = useRules();
  const change = useRuleChange();
  return (
    <Card title="For this agent">
      <Loaded query={rules}>
        {(lists) =>
          KINDS.map((rule) => (
            <Switch
              key={rule}
              label={RULES[rule].label}
              hint={RULES[rule].means}
              checked={lists[rule].includes(slug)}
              onChange={(on) => change.mutate({ rule, slug, on })}
            />
          ))
        }
      </Loaded>
      <Failure error={change.error} />
    </Card>
  );
}
