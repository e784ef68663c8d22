import {
  Download,
  FileInput,
  MessageSquare,
  Mic,
  PhoneIncoming,
  PhoneOutgoing,
  UserSearch,
  Workflow,
  X,
} from "lucide-react";
import { useState } from "react";
import { Link, useLocation, useNavigate } from "react-router";
import { api, type Schemas, usePages } from "../../api";
import { Badge, Button, Card, count, Empty, Paged, phone, Table, useFilters, When } from "../../kit";
import { conversationLink } from "../../shared/links";
import { PersonData } from "./PersonData";
import { SourceFilters } from "./SourceFilters";
import { lengthOf, Outcome, titleOf, whyWithheld } from "./sessions";

type Row = Schemas["SessionListRow"];

export function Conversations() {
  const { get, set, key } = useFilters();
  const navigate = useNavigate();
  // The number of the call whose page sent them here.
  const person: string | undefined = useLocation().state?.person;
  const [asking, setAsking] = useState(false);
  const query = {
    agent_id: get("agent"),
    channel: get<Schemas["SessionListSource"]>("channel"),
    number: get("number"),
  };
  const found = usePages(
    ["conversations", query],
    (cursor) => api.GET("/api/conversations", { params: { query: { ...query, cursor } } }),
    { live: ["sessions", "runs"], keep: true },
  );
  const exported = new URLSearchParams(Object.entries(query).filter((pair): pair is [string, string] => !!pair[1]));
  const empty = key ? (
    <Empty title="Nothing matches">Choose another channel or agent.</Empty>
  ) : (
    <Empty title="No conversations yet" icon={MessageSquare}>
      Talk to your agent in the <Link to="/playground">playground</Link>, or <Link to="/calls/lines">add a line</Link>{" "}
      so that it can take calls.
    </Empty>
  );
  return (
    <Card>
      <div className="row spread">
        <div className="row">
          <SourceFilters />
          {query.number && (
            <Button icon={X} title="Show all numbers" onClick={() => set({ number: "" })}>
              With {phone(query.number)}
            </Button>
          )}
        </div>
        <div className="row">
          {(query.channel ?? "phone").startsWith("phone") && (
            <a className="button" href={`/api/calls/export?${exported}`} download>
              <Download /> Export calls
            </a>
          )}
          <Button icon={UserSearch} onClick={() => setAsking(true)}>
            A caller's data
          </Button>
        </div>
      </div>
      <Paged query={found} empty={empty}>
        {(rows) => (
          <Table
            rows={rows}
            keyOf={(row) => row.session_id}
            columns={[
              { heading: "Conversation", cell: (row) => <Heading row={row} /> },
              { heading: "Agent", wideOnly: true, cell: (row) => row.agent },
              { heading: "Started", wideOnly: true, cell: (row) => <When at={row.started_at} /> },
              {
                heading: "Length",
                wideOnly: true,
                cell: (row) => (
                  <span className="nowrap">
                    {lengthOf(row) || (row.turn_count ? count(row.turn_count, "turn") : "")}
                  </span>
                ),
              },
              {
                heading: "Outcome",
                cell: (row) => (
                  <span className="row">
                    <Outcome of={row} />
                    {row.is_test && <Badge tone="info">Test</Badge>}
                  </span>
                ),
              },
            ]}
          />
        )}
      </Paged>
      {person && <PersonData who={person} onClose={() => navigate("/calls/conversations", { replace: true })} />}
      {asking && <PersonData number={query.number} onClose={() => setAsking(false)} />}
    </Card>
  );
}

function iconOf({ call, imported_as, channel }: Row) {
  if (call) return call.direction === "inbound" ? PhoneIncoming : PhoneOutgoing;
  if (imported_as !== null) return FileInput;
  return channel === "owner_voice" ? Mic : channel === "owner_text" ? MessageSquare : Workflow;
}

function Heading({ row }: { row: Row }) {
  const { call } = row;
  const Icon = iconOf(row);
  const withheld =
    call && whyWithheld(call) && (call.consent.status === "erased" ? "Speech erased" : "Speech withheld");
  return (
    <div className="calls-heading">
      <span className="calls-icon">
        <Icon />
      </span>
      <div>
        <Link className="title clip" to={conversationLink(row.session_id)}>
          {call && <span className="unseen">Call {call.direction === "inbound" ? "from" : "to"} </span>}
          {titleOf(row)}
        </Link>
        <span className="muted small clip">
          {withheld ? (
            <i>{withheld}</i>
          ) : (
            (call?.summary ?? call?.problem ?? call?.brief?.objective ?? (row.name || row.first_words))
          )}
        </span>
        <span className="muted small narrow-only">
          <When at={row.started_at} />
        </span>
      </div>
    </div>
  );
}
