import { Bot } from "lucide-react";
import { Link } from "react-router";
import { api, type Schemas, usePages } from "../../api";
import { Badge, Card, Paged, Status, WithCode } from "../../kit";
import { manualLink } from "../../shared/links";
import { agentAddress } from "../../shell/address";
import { useConsole } from "../../shell/context";

type Described = Schemas["AgentTreeDescribed"];

export function Fleet() {
  const roots = usePages(["fleet"], (cursor) => api.GET("/api/fleet", { params: { query: { cursor } } }), {
    live: ["agents", "notices"],
  });
  return (
    <div className="with-aside">
      <Card title="All agents" about="Each stands under the agent that it answers to.">
        <Paged query={roots} empty={null}>
          {(agents) => <Tree agents={agents} />}
        </Paged>
      </Card>
      <Card title="Agent folders">
        <p className="muted">
          An agent folder places an agent under another and gives it roles. Roles are code that runs on the server, so
          only the operator applies a folder:
        </p>
        <pre className="code">voice-agent agent apply FOLDER</pre>
        <Link to={manualLink("agents")}>Read about agent folders</Link>
      </Card>
    </div>
  );
}

function Tree({ agents }: { agents: Described[] }) {
  const { me, choose } = useConsole();
  return (
    <ul className="agent-tree">
      {agents.map((agent) => {
        const known = me.agents.find((one) => one.name === agent.name);
        const roles = agent.roles.map((role) => role.name).join(", ");
        return (
          <li key={agent.id}>
            <div className="agent-node stack tight">
              <div className="row">
                <Bot />
                <a
                  href={known && agentAddress(known.id, "/agent/overview")}
                  className="text"
                  onClick={(event) => {
                    if (!known || event.ctrlKey || event.metaKey || event.shiftKey) return;
                    event.preventDefault();
                    choose(known.id, "/agent/overview");
                  }}
                >
                  <strong>{agent.name}</strong>
                </a>
                <Status of={agent.state} />
                {known?.is_default && <Badge tone="accent">Default</Badge>}
                {agent.degraded && <Badge tone="bad">Degraded</Badge>}
                {!agent.conversational && <Badge>Commands only</Badge>}
                {agent.held_events > 0 && <Badge tone="warn">Held events: {agent.held_events}</Badge>}
              </div>
              {roles && !agent.hosted && agent.state === "booting" && (
                <p className="small">
                  It waits for a runner. Start one with <code>voice-agent dev</code>.
                </p>
              )}
              {roles && <p className="muted small text">Roles: {roles}</p>}
              {[agent.state_reason, ...agent.reasons].map(
                (reason) =>
                  reason && (
                    <p key={reason} className="small text">
                      <WithCode text={reason} />
                    </p>
                  ),
              )}
            </div>
            {agent.subordinates.length > 0 && <Tree agents={agent.subordinates} />}
          </li>
        );
      })}
    </ul>
  );
}
