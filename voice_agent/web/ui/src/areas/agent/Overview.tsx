import { api, useRead } from "../../api";
import { Loaded } from "../../kit";
import { useAgentPath } from "../../shell/context";
import { Ledger } from "./Ledger";
import { Lifecycle } from "./Lifecycle";
import { Profile } from "./Profile";
import { RemoveAgent } from "./RemoveAgent";
import { Roles } from "./Roles";

export function Overview() {
  const path = useAgentPath();
  const params = { path };
  const profile = useRead(["agent", path], () => api.GET("/api/agents/{agent_id}", { params }), { live: ["agents"] });
  const lifecycle = useRead(["lifecycle", path], () => api.GET("/api/agents/{agent_id}/lifecycle", { params }), {
    live: ["agents", "notices"],
  });
  return (
    <div className="with-aside">
      <div className="stack">
        <Loaded query={profile}>{(agent) => <Profile agent={agent} />}</Loaded>
        {!!lifecycle.data?.agent.roles.length && <Roles agent={lifecycle.data.agent} />}
        {profile.data && <RemoveAgent agent={profile.data} />}
      </div>
      <div className="stack">
        <Loaded query={lifecycle}>{(now) => <Lifecycle now={now} reread={lifecycle.refetch} />}</Loaded>
        <Ledger />
      </div>
    </div>
  );
}
