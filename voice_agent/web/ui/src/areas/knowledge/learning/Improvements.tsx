import { Sparkles } from "lucide-react";
import { useState } from "react";
import { Link, useParams } from "react-router";
import { api, type Schemas, usePages, useRead } from "../../../api";
import { Card, Empty, Loaded, Paged, Select } from "../../../kit";
import { useConsole } from "../../../shell/context";
import { Back } from "../Back";
import { orAll } from "../forms";
import { Automatic } from "./Automatic";
import { Improvement, STATUSES } from "./Improvement";

export function Improvements() {
  const { me } = useConsole();
  const [status, setStatus] = useState<Schemas["ProposalStatus"] | "">("");
  const [agentId, setAgentId] = useState("");
  const query = { status: status || undefined, agent_id: agentId || undefined, limit: 20 };
  const cases = usePages(
    ["improvements", query],
    (cursor) => api.GET("/api/improvements", { params: { query: { ...query, cursor } } }),
    { keep: true, live: ["improvements", "runs"] },
  );
  const agents = orAll("All agents", Object.fromEntries(me.agents.map((one) => [one.id, one.name])));
  const empty = (
    <Card>
      <Empty title={status || agentId ? "No such improvements" : "Nothing has been proposed yet"} icon={Sparkles}>
        Agents propose memories and skills from your conversations, and you decide.{" "}
        <Link to="/knowledge/consolidation">Consolidation</Link> looks for some.
      </Empty>
    </Card>
  );
  return (
    <div className="with-aside">
      <div className="stack">
        <div className="row">
          <Select aria-label="Status" value={status} options={orAll("Any status", STATUSES)} onChange={setStatus} />
          {me.agents.length > 1 && (
            <Select aria-label="Proposed by" value={agentId} options={agents} onChange={setAgentId} />
          )}
        </div>
        <Paged query={cases} empty={empty}>
          {(items) => items.map((one) => <Improvement key={one.proposal.id} {...one} />)}
        </Paged>
      </div>
      <Automatic />
    </div>
  );
}

export function ImprovementPage() {
  const path = { improvement_id: useParams().id ?? "" };
  const read = useRead(
    ["improvements", path],
    () => api.GET("/api/improvements/{improvement_id}", { params: { path } }),
    { live: ["improvements", "runs"] },
  );
  return (
    <>
      <Back to="/knowledge/improvements">All improvements</Back>
      <Loaded query={read}>{(one) => <Improvement {...one} expanded />}</Loaded>
    </>
  );
}
