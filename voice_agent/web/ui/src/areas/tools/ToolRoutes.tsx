import { Link } from "react-router";
import { api, type Schemas, useAction, usePages } from "../../api";
import { Badge, Card, Empty, Failure, Paged, Select, Table } from "../../kit";
import { CHANNELS, sentence } from "../../shared/names";
import { useConsole } from "../../shell/context";
import { ToolsPage } from "./ToolsPage";

const ACTIONS: Record<string, string> = { "web.search": "Searching the web", "web.fetch": "Reading a web page" };

export function ToolRoutes() {
  const { agent } = useConsole();
  const routes = usePages(["tool-routes", agent.id], () =>
    api.GET("/api/agents/{agent_id}/routes", { params: { path: { agent_id: agent.id } } }),
  );
  return (
    <ToolsPage>
      <p className="muted">
        Where several servers can do the same thing, {agent.name} gets one of them. A route only chooses among the tools
        that are <Link to="/tools/grants">granted</Link>.
      </p>
      <Paged query={routes} empty={null}>
        {(items) => items.map((one) => <ToolRoute key={one.action} route={one} />)}
      </Paged>
    </ToolsPage>
  );
}

function ToolRoute({ route }: { route: Schemas["PolicyMatrixRoute"] }) {
  const { agent } = useConsole();
  const change = useAction(([server, before]: string[]) =>
    api.PUT("/api/agents/{agent_id}/routes/{route_action}", {
      params: { path: { agent_id: agent.id, route_action: route.action } },
      body: { server: server || null, seen: { pinned_to: before || null } },
    }),
  );
  const title = ACTIONS[route.action] ?? route.action;
  const servers = route.pinned_to ? [...route.servers, route.pinned_to] : route.servers;
  return (
    <Card
      title={title}
      about={
        route.pinned_to
          ? `Only ${route.pinned_to} is used, even when it is unavailable.`
          : `The first of ${new Intl.ListFormat("en").format(route.presets)} that is allowed and available.`
      }
      actions={
        servers.length > 0 && (
          <Select<string>
            aria-label={title}
            value={route.pinned_to ?? ""}
            options={Object.fromEntries([["", "Automatic"], ...servers.map((one) => [one, `Pinned to ${one}`])])}
            onChange={(...choices) => change.mutate(choices)}
          />
        )
      }
    >
      <Failure error={change.error} />
      {route.destinations.length ? (
        <Table
          rows={route.destinations}
          keyOf={(one) => one.channel}
          columns={[
            { heading: "Channel", cell: (one) => <span className="nowrap">{CHANNELS[one.channel]}</span> },
            {
              heading: "Goes to",
              cell: (one) =>
                one.tool ? (
                  <span title={one.tool}>
                    <Badge tone="good">{one.server}</Badge>
                  </span>
                ) : (
                  <Badge>Nowhere</Badge>
                ),
            },
            { heading: "Why", cell: (one) => <span className="muted text">{sentence(one.reason)}</span> },
          ]}
        />
      ) : (
        <Empty title="No server does this yet">
          <Link to="/tools/servers">Add and test a server</Link> with the preset {route.presets.join(" or ")}.
        </Empty>
      )}
    </Card>
  );
}
