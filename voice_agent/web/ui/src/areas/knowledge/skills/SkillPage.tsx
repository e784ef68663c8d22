import { Download, Pencil } from "lucide-react";
import { useState } from "react";
import { useNavigate, useParams, useSearchParams } from "react-router";
import { api, useAction, useRead } from "../../../api";
import { Button, Card, ConfirmButton, Facts, Failure, Loaded, Note, When } from "../../../kit";
import { useAgentPath } from "../../../shell/context";
import { AUDIENCES } from "../audience";
import { Back } from "../Back";
import { SCOPES, type Skill, SOURCES, UseBadge } from "./names";
import { RuleSwitches } from "./Rules";
import { SkillForm } from "./SkillForm";

export function SkillPage() {
  const path = { ...useAgentPath(), skill_slug: useParams().slug ?? "" };
  const query = { developer: useSearchParams()[0].has("installed") };
  const read = useRead(
    ["skills", path, query],
    () => api.GET("/api/agents/{agent_id}/skills/{skill_slug}", { params: { path, query } }),
    { live: ["improvements"] },
  );
  const file = `/api/agents/${path.agent_id}/skills/${encodeURIComponent(path.skill_slug)}/export?developer=${query.developer}`;
  return (
    <>
      <Back to="/knowledge/skills">All skills</Back>
      <Loaded query={read}>
        {(skill) => (
          <div className="with-aside">
            <Card
              title={<span className="text">{skill.name}</span>}
              about={<span className="text">{skill.description}</span>}
            >
              <pre className="code">{skill.body}</pre>
            </Card>
            <div className="stack">
              <Card>
                <Facts
                  of={{
                    Use: <UseBadge skill={skill} />,
                    Slug: skill.slug,
                    Source: SOURCES[skill.source],
                    Category: skill.category,
                    "Used with": AUDIENCES[skill.audience],
                    Scope: SCOPES[skill.scope],
                    Files: skill.files.join(", "),
                    Changed: skill.updated_at && <When at={skill.updated_at} />,
                  }}
                />
                {skill.updated_at ? (
                  <Changes skill={skill} seen={skill.updated_at} />
                ) : (
                  <Note>
                    It is installed on the server. To change it, export it and import the file: your copy takes its
                    place.
                  </Note>
                )}
                <a className="button" download href={file}>
                  <Download /> Export
                </a>
              </Card>
              <RuleSwitches slug={skill.slug} />
            </div>
          </div>
        )}
      </Loaded>
    </>
  );
}

function Changes({ skill, seen }: { skill: Skill; seen: string }) {
  const params = { path: { ...useAgentPath(), skill_slug: skill.slug } };
  const navigate = useNavigate();
  const [editing, setEditing] = useState<Skill>();
  const active = skill.status === "active";
  const move = useAction(() =>
    api.PATCH("/api/agents/{agent_id}/skills/{skill_slug}", {
      params,
      body: { status: active ? "archived" : "active", updated_at: seen },
    }),
  );
  const remove = useAction(
    () => api.DELETE("/api/agents/{agent_id}/skills/{skill_slug}", { params }),
    () => navigate("/knowledge/skills"),
  );
  return (
    <>
      <div className="row">
        {skill.source !== "erased" && (
          <>
            <Button primary icon={Pencil} onClick={() => setEditing(skill)}>
              Edit
            </Button>
            <Button busy={move.isPending} onClick={() => move.mutate()}>
              {active ? "Archive" : skill.status === "draft" ? "Activate" : "Restore"}
            </Button>
          </>
        )}
        <ConfirmButton
          question={`Delete ${skill.name}?`}
          consequence="It goes for every agent that has it. Only restoring an earlier backup brings it back, so archive it if you may want it again."
          confirm="Delete skill"
          action={remove}
        >
          Delete
        </ConfirmButton>
      </div>
      <Failure error={move.error} />
      {editing && <SkillForm skill={editing} onClose={() => setEditing(undefined)} />}
    </>
  );
}
