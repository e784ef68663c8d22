import { useState, useSyncExternalStore } from "react";
import { api, type Schemas, usePages } from "../../api";
import { Card, Empty, Paged, Search, Select, Switch, useFilters } from "../../kit";
import type { Channel } from "../../shared/names";
import { CHANNELS } from "../../shared/names";
import { useConsole } from "../../shell/context";
import { GrantDialog } from "./GrantDialog";
import { Matrix } from "./Matrix";
import { useServers } from "./reading";
import { ToolsPage } from "./ToolsPage";
import { CHANNEL_HINTS } from "./wording";

// No server can have this name.
const BUILT_IN = "-";
const NARROW = matchMedia("(max-width: 1150px)");

function followWidth(changed: () => void) {
  NARROW.addEventListener("change", changed);
  return () => NARROW.removeEventListener("change", changed);
}

export function Grants() {
  const { agent } = useConsole();
  const filters = useFilters();
  const servers = useServers();
  const narrow = useSyncExternalStore(followWidth, () => NARROW.matches);
  const [search, setSearch] = useState("");
  const [open, setOpen] = useState<{ row: Schemas["PolicyMatrixRow"]; cell: Schemas["PolicyMatrixCell"] }>();
  const source = filters.get("server") ?? "";
  const channel =
    (Object.keys(CHANNELS) as Channel[]).find((one) => one === filters.get("channel")) ??
    (narrow ? "owner_voice" : undefined);
  const query = {
    search,
    server: source && source !== BUILT_IN ? source : undefined,
    built_in_only: source === BUILT_IN,
    granted_only: !!filters.get("granted"),
    limit: 100,
  };
  const rows = usePages(
    ["grants", agent.id, query],
    (cursor) =>
      api.GET("/api/agents/{agent_id}/grants", {
        params: { path: { agent_id: agent.id }, query: { ...query, cursor } },
      }),
    { keep: true },
  );
  const sources = Object.fromEntries([
    ["", "All tools"],
    [BUILT_IN, "Built in"],
    ...(servers.data ?? []).map((one) => [one.name, one.name]),
  ]);

  return (
    <ToolsPage>
      <Card
        title={`What ${agent.name} may use`}
        about="Choose a cell to see why, or to change it. An allowance holds from the next session; a denial holds at once."
      >
        <div className="row">
          <Search label="Search tools" onSearch={setSearch} />
          <Select aria-label="Source" value={source} options={sources} onChange={(server) => filters.set({ server })} />
          <Select<string>
            aria-label="Channel"
            value={channel ?? ""}
            options={narrow ? CHANNELS : { "": "All channels", ...CHANNELS }}
            onChange={(one) => filters.set({ channel: one })}
          />
          <Switch
            label="Only with a grant"
            checked={query.granted_only}
            onChange={(on) => filters.set({ granted: on ? "yes" : "" })}
          />
        </div>
        <p className="muted small">
          {channel && `${CHANNEL_HINTS[channel]} `}
          <span className="tools-own" /> marks a grant of yours.{" "}
          <span className="wide-only">The arrow keys move between cells.</span>
        </p>
        <Paged query={rows} empty={<Empty title="No tool matches">Try another word, or widen the filters.</Empty>}>
          {(items) => <Matrix rows={items} channel={channel} onOpen={setOpen} />}
        </Paged>
      </Card>
      {open && (
        <GrantDialog
          {...open}
          server={servers.data?.find((one) => one.name === open.row.server)}
          onClose={() => setOpen(undefined)}
        />
      )}
    </ToolsPage>
  );
}
