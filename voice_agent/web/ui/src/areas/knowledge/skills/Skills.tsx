import { Download, Plus } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, usePages } from "../../../api";
import { Badge, Button, Card, Empty, Paged, Search, Select, Table, UploadButton, type Uploaded } from "../../../kit";
import { useAgentPath } from "../../../shell/context";
import { AudienceBadge } from "../audience";
import { orAll } from "../forms";
import { type Heading, SOURCES, STATUSES, skillLink, UseBadge } from "./names";
import { RuleLists } from "./Rules";
import { SkillForm } from "./SkillForm";
import { SkillImport } from "./SkillImport";

function linkOf({ improvement_id, slug, source }: Heading): string {
  return improvement_id ? `/knowledge/improvements/${improvement_id}` : skillLink(slug, source === "developer");
}

export function Skills() {
  const path = useAgentPath();
  const [search, setSearch] = useState("");
  const [status, setStatus] = useState<Heading["status"] | "">("");
  const [adding, setAdding] = useState(false);
  const [file, setFile] = useState<Uploaded>();
  const query = { search, status: status || undefined };
  const skills = usePages(
    ["skills", path, query],
    (cursor) => api.GET("/api/agents/{agent_id}/skills", { params: { path, query: { ...query, cursor } } }),
    { keep: true, live: ["improvements"] },
  );
  const empty = (
    <Empty title="No skills here">
      A skill is a playbook that the agent loads when it needs it. Write one, import one, or search for other words.
    </Empty>
  );
  return (
    <div className="with-aside">
      <Card>
        <div className="row">
          <Search label="Search skills" onSearch={setSearch} />
          <Select aria-label="Status" value={status} options={orAll("Any status", STATUSES)} onChange={setStatus} />
          <Button primary icon={Plus} onClick={() => setAdding(true)}>
            Write a skill
          </Button>
        </div>
        <Paged query={skills} empty={empty}>
          {(rows) => (
            <Table
              rows={rows}
              keyOf={linkOf}
              columns={[
                { heading: "Skill", cell: (skill) => <Named skill={skill} /> },
                {
                  heading: "Source",
                  cell: (skill) => (skill.improvement_id ? "Suggested" : SOURCES[skill.source]),
                  wideOnly: true,
                },
                { heading: "Use", cell: (skill) => <UseBadge skill={skill} /> },
              ]}
            />
          )}
        </Paged>
      </Card>
      <div className="stack">
        <RuleLists />
        <Card title="Import and export" about="In the Agent Skills format: a SKILL.md for each.">
          <div className="row">
            <UploadButton accept=".md,.markdown,.txt" onFile={setFile}>
              Import
            </UploadButton>
            <a className="button" download href={`/api/agents/${path.agent_id}/skill-folders`}>
              <Download /> Export yours
            </a>
          </div>
          <p>
            Or start from the <Link to="/knowledge/skills/examples">ready-made examples</Link> for mail, calendar,
            search and more.
          </p>
          <p className="muted small">
            Folders are for the operator: <code>voice-agent skill import FOLDER</code> copies one, and{" "}
            <code>voice-agent skill check</code> says why an installed skill is missing.
          </p>
        </Card>
      </div>
      {adding && <SkillForm onClose={() => setAdding(false)} />}
      {file && <SkillImport file={file} onClose={() => setFile(undefined)} />}
    </div>
  );
}

function Named({ skill }: { skill: Heading }) {
  return (
    <div className="stack tight">
      <div className="row">
        <Link className="title" to={linkOf(skill)}>
          {skill.name}
        </Link>
        {skill.scope === "agent" && <Badge>This agent only</Badge>}
        {skill.audience !== "owner" && <AudienceBadge of={skill.audience} />}
      </div>
      <span className="muted small brief">{skill.description}</span>
    </div>
  );
}
