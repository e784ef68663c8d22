import { Brain, Plus } from "lucide-react";
import { useState } from "react";
import { Link, useSearchParams } from "react-router";
import { api, type Schemas, usePages } from "../../../api";
import { Badge, Button, Card, Empty, Paged, Search, Select, Status, useForm, When, words } from "../../../kit";
import { useAgentPath } from "../../../shell/context";
import { AUDIENCES, type Audience, AudienceBadge } from "../audience";
import { orAll } from "../forms";
import { Maxims } from "./Maxims";
import { MemoryDialog } from "./MemoryDialog";
import { MemoryFiles } from "./MemoryFiles";
import { MemoryForm } from "./MemoryForm";
import { KINDS, type Memory, memoryLink, SOURCES, useOverview } from "./names";

const STATUSES: Schemas["MemoryStatus"][] = ["active", "proposed", "archived", "hidden", "superseded", "rejected"];
const UNFILTERED = {
  status: "" as Memory["status"] | "" | "all",
  kind: "" as Memory["kind"] | "",
  audience: "" as Audience | "",
  source: "" as Memory["source"] | "",
};

export function Memories() {
  const path = useAgentPath();
  const [params, setParams] = useSearchParams();
  const [search, setSearch] = useState("");
  const [adding, setAdding] = useState(false);
  const { values, set } = useForm(UNFILTERED);
  const counts = useOverview().data?.counts;
  const query = {
    search,
    status: values.status === "all" ? STATUSES : values.status ? [values.status] : undefined,
    kind: values.kind || undefined,
    audience: values.audience || undefined,
    source: values.source || undefined,
  };
  const memories = usePages(
    ["memories", path, query],
    (cursor) => api.GET("/api/agents/{agent_id}/memories", { params: { path, query: { ...query, cursor } } }),
    { keep: true, live: ["improvements"] },
  );
  const label = (name: string, of: string[]) =>
    counts ? `${name} (${of.reduce((sum, one) => sum + (counts[one] ?? 0), 0).toLocaleString()})` : name;
  const statuses = {
    "": label("Current", ["active", "proposed"]),
    ...Object.fromEntries(STATUSES.map((one) => [one, label(words(one), [one])])),
    all: label("Every status", STATUSES),
  } as Record<typeof values.status, string>;
  const opened = params.get("memory");
  const empty = Object.values(query).some(Boolean) ? (
    <Empty title="No memory matches">Try fewer words, or other filters.</Empty>
  ) : (
    <Empty title="No memories yet" icon={Brain}>
      Add one, import a file, or say “remember that…” in the <Link to="/playground">playground</Link>.
    </Empty>
  );
  return (
    <div className="with-aside">
      <Card>
        <div className="row">
          <Search label="Search memories" onSearch={setSearch} />
          <Button primary icon={Plus} onClick={() => setAdding(true)}>
            Add memory
          </Button>
        </div>
        <div className="knowledge-filters">
          <Select aria-label="Status" value={values.status} options={statuses} onChange={(status) => set({ status })} />
          <Select
            aria-label="Kind"
            value={values.kind}
            options={orAll("Any kind", KINDS)}
            onChange={(kind) => set({ kind })}
          />
          <Select
            aria-label="Audience"
            value={values.audience}
            options={orAll("Any audience", AUDIENCES)}
            onChange={(audience) => set({ audience })}
          />
          <Select
            aria-label="Source"
            value={values.source}
            options={orAll("Any source", SOURCES)}
            onChange={(source) => set({ source })}
          />
        </div>
        <Paged query={memories} empty={empty}>
          {(items) => (
            <ul className="list" aria-label="Memories">
              {items.map((memory) => (
                <Row key={memory.id} memory={memory} />
              ))}
            </ul>
          )}
        </Paged>
      </Card>
      <div className="stack">
        <Maxims />
        <MemoryFiles />
      </div>
      {adding && <MemoryForm onClose={() => setAdding(false)} />}
      {opened && <MemoryDialog id={opened} onOpen={(id) => setParams(id ? { memory: id } : {}, { replace: true })} />}
    </div>
  );
}

function Row({ memory }: { memory: Memory }) {
  return (
    <li className="stack tight">
      <Link className="title brief" to={memoryLink(memory.id)}>
        {memory.text || "(Erased)"}
      </Link>
      <div className="row small muted">
        <span>
          {words(memory.kind)} · {SOURCES[memory.source]} · <When at={memory.created_at} />
        </span>
        {memory.status !== "active" && <Status of={memory.status} />}
        {memory.audience !== "owner" && <AudienceBadge of={memory.audience} />}
        {memory.category && <Badge tone="accent">Maxim</Badge>}
        {memory.sensitivity === "sensitive" && <Badge tone="warn">Sensitive</Badge>}
        {memory.shared && <Badge>Shared</Badge>}
      </div>
    </li>
  );
}
