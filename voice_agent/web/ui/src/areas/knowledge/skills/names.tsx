import { api, type Schemas, useRead } from "../../../api";
import { Badge, type Tone, words } from "../../../kit";
import { useAgentPath } from "../../../shell/context";

export type Heading = Schemas["ViewSkillHeading"];
export type Skill = Schemas["ViewWholeSkill"];
export type Rule = Schemas["SkillRule"];

export const STATUSES = ["active", "draft", "archived"] as const;
export const SCOPES: Record<Skill["scope"], string> = { account: "All your agents", agent: "This agent only" };
export const SOURCES: Record<Skill["source"], string> = {
  developer: "Installed",
  user: "Yours",
  example: "Example",
  learned: "Learned",
  erased: "Erased",
};
export const RULES: Record<Rule, { label: string; means: string; empty: string }> = {
  preload: {
    label: "Preloaded",
    means: "Its whole text stands in every prompt.",
    empty: "None: each is loaded when needed.",
  },
  allow: {
    label: "On the allow list",
    means: "Once any is, the agent has only the allowed and the preloaded.",
    empty: "No limit: all are allowed.",
  },
  exclude: { label: "Excluded", means: "Kept from the agent, even if allowed or preloaded.", empty: "None." },
};
const USES: Record<Exclude<Schemas["LibraryUse"], "inactive">, [string, Tone?]> = {
  preloaded: ["Preloaded", "accent"],
  listed: ["On demand", "good"],
  excluded: ["Excluded"],
  not_allowed: ["Not allowed"],
  shadowed: ["Replaced by yours"],
};

export function UseBadge({ skill: { use, status } }: { skill: Heading }) {
  if (use === null) return <Badge tone="warn">Awaiting review</Badge>;
  if (use === "inactive") return <Badge>{status === "draft" ? "Draft, not used" : words(status)}</Badge>;
  return <Badge tone={USES[use][1]}>{USES[use][0]}</Badge>;
}

export function skillLink(slug: string, developer = false): string {
  return `/knowledge/skills/read/${encodeURIComponent(slug)}${developer ? "?installed" : ""}`;
}

export function useRules() {
  const path = useAgentPath();
  return useRead(["skills", path, "rules"], () => api.GET("/api/agents/{agent_id}/skill-rules", { params: { path } }));
}
