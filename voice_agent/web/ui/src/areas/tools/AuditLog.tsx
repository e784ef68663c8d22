import { Download, ListFilter, ScrollText, X } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, type Schemas, useAction, usePages } from "../../api";
import {
  Badge,
  Button,
  Card,
  download,
  Empty,
  Failure,
  Paged,
  Search,
  Select,
  Table,
  type Tone,
  useFilters,
  When,
  words,
} from "../../kit";
import { conversationLink } from "../../shared/links";
import { CHANNELS, type Channel, sentence } from "../../shared/names";
import { useConsole } from "../../shell/context";
import { ToolsPage } from "./ToolsPage";

const KINDS: Record<Schemas["AuditKind"], string> = {
  change: "Change",
  gate: "Tool call",
  approval: "Approval",
  policy: "Policy at join",
  join: "Join",
  grant: "Grant",
  route: "Route",
  server: "Server",
};
const DECISIONS: Record<string, Tone | undefined> = {
  done: undefined,
  allowed: "good",
  refused: "bad",
  held: "warn",
  approved: "good",
  declined: "bad",
  offered: "good",
  withheld: undefined,
  allow: "good",
  deny: "bad",
  reviewed: undefined,
  pinned: undefined,
  automatic: undefined,
  added: undefined,
  "given credentials": undefined,
  renamed: undefined,
  enabled: undefined,
  disabled: undefined,
  removed: undefined,
};
const PERIODS = {
  "": "Any time",
  "1h": "Last hour",
  "24h": "Last 24 hours",
  "168h": "Last 7 days",
  "720h": "Last 30 days",
};

export function AuditLog() {
  const { me } = useConsole();
  const filters = useFilters();
  const [tool, setTool] = useState("");
  const [period, setPeriod] = useState<{ name: string; since?: string }>({ name: "" });
  const query = {
    agent_id: filters.get("agent"),
    session_id: filters.get("session"),
    kind: filters.get<Schemas["AuditKind"]>("kind"),
    channel: filters.get<Channel>("channel"),
    decision: filters.get("decision"),
    who: filters.get("who"),
    tool: tool || undefined,
    since: period.since,
  };
  const entries = usePages(
    ["audit", query],
    (cursor) => api.GET("/api/audit-entries", { params: { query: { ...query, cursor } } }),
    { keep: true, live: ["sessions", "approvals"] },
  );
  const members = usePages(["members", "for the audit log"], (cursor) =>
    api.GET("/api/members", { params: { query: { cursor, limit: 100 } } }),
  );
  const exporting = useAction(
    () => api.GET("/api/audit-entries/export", { params: { query }, parseAs: "blob" }),
    (file) => download(file, "audit-log.csv"),
  );
  const agents: Record<string, string> = Object.fromEntries(me.agents.map((one) => [one.id, one.name]));
  const filter = (name: string, any: string, options: Record<string, string>) => (
    <Select<string>
      aria-label={words(name)}
      value={filters.get(name) ?? ""}
      options={{ "": any, ...options }}
      onChange={(value) => filters.set({ [name]: value })}
    />
  );
  const choosePeriod = (name: string) =>
    setPeriod({
      name,
      since: name ? new Date(Date.now() - Number.parseInt(name, 10) * 3_600_000).toISOString() : undefined,
    });

  return (
    <ToolsPage>
      <Card
        title="Audit log"
        about="Who changed what in this account, and every decision with its reason. It holds no speech and no arguments, and cannot be changed."
        actions={
          <Button icon={Download} busy={exporting.isPending} onClick={() => exporting.mutate()}>
            Export CSV
          </Button>
        }
      >
        <div className="row">
          <Search label="Tool's name, as a chat shows it" onSearch={setTool} />
          {filter("who", "Anyone", Object.fromEntries((members.data ?? []).map((one) => [one.id, one.name])))}
          {filter("kind", "Any kind", KINDS)}
          {filter(
            "decision",
            "Any decision",
            Object.fromEntries(Object.keys(DECISIONS).map((one) => [one, words(one)])),
          )}
          {filter("channel", "Any channel", CHANNELS)}
          {filter("agent", "Any agent", agents)}
          <Select<string> aria-label="Period" value={period.name} options={PERIODS} onChange={choosePeriod} />
          {query.session_id && (
            <Button icon={X} onClick={() => filters.set({ session: "" })}>
              One conversation only
            </Button>
          )}
        </div>
        <Failure error={exporting.error} />
        <Paged
          query={entries}
          empty={
            <Empty icon={ScrollText} title="No entries">
              {Object.values(query).some(Boolean)
                ? "None matches. Widen the filters."
                : "They appear when you change something, or talk to an agent."}
            </Empty>
          }
        >
          {(rows) => (
            <Table
              rows={rows}
              keyOf={(one) => one.id}
              columns={[
                { heading: "Time", wideOnly: true, cell: (one) => <When at={one.at} /> },
                {
                  heading: "Decision",
                  cell: (one) => (
                    <>
                      <Badge tone={DECISIONS[one.decision]}>{words(one.decision)}</Badge>
                      <div className="muted small">{KINDS[one.kind]}</div>
                    </>
                  ),
                },
                {
                  heading: "Who, what and why",
                  cell: (one) => (
                    <>
                      {one.who && <strong className="text">{one.who}</strong>}
                      {one.tool && <code>{one.tool}</code>}
                      <div className="muted small text">{sentence(one.reason)}</div>
                      <div className="muted small narrow-only">
                        <When at={one.at} /> {one.channel && `· ${CHANNELS[one.channel]}`}{" "}
                        {one.session_id && <Link to={conversationLink(one.session_id)}>Conversation</Link>}
                      </div>
                    </>
                  ),
                },
                {
                  heading: "Where",
                  wideOnly: true,
                  cell: (one) => (
                    <>
                      <span className="nowrap">{one.channel && CHANNELS[one.channel]}</span>
                      <div className="muted small">{one.agent_id && (agents[one.agent_id] ?? "A removed agent")}</div>
                    </>
                  ),
                },
                {
                  heading: "Conversation",
                  wideOnly: true,
                  cell: ({ session_id: session }) =>
                    session && (
                      <div className="row">
                        <Link to={conversationLink(session)}>Open</Link>
                        <Button
                          quiet
                          icon={ListFilter}
                          label="Only this conversation"
                          onClick={() => filters.set({ session })}
                        />
                      </div>
                    ),
                },
              ]}
            />
          )}
        </Paged>
      </Card>
    </ToolsPage>
  );
}
