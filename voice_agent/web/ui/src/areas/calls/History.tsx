import { useInfiniteQuery } from "@tanstack/react-query";
import { SearchIcon, Upload } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, data, type Schemas } from "../../api";
import { Button, Card, capital, count, Empty, Paged, Status, useFilters, When, words } from "../../kit";
import { conversationLink } from "../../shared/links";
import { HistoryFilters } from "./HistoryFilters";
import { ImportHistory } from "./ImportHistory";
import { SOURCES } from "./names";

export function History() {
  const { get } = useFilters();
  const [importing, setImporting] = useState(false);
  const query = {
    text: get("text"),
    contact: get("contact"),
    tool: get("tool"),
    since: get("since"),
    until: get("until"),
    agent_id: get("agent"),
    channel: get<Schemas["SessionListSource"]>("channel"),
    category: get<Schemas["HistoryRecordCategory"]>("category"),
  };
  // Not `usePages`, which keeps only the items: a page also says what was covered.
  const found = useInfiniteQuery({
    queryKey: ["history", query],
    queryFn: ({ pageParam }) => data(api.GET("/api/history", { params: { query: { ...query, cursor: pageParam } } })),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (last) => last.next_cursor ?? undefined,
  });
  const records = found.data?.pages.flatMap((page) => page.items);
  const first = found.data?.pages[0];
  return (
    <Card
      title="Search history"
      about="Turns, tool calls, errors and messages. What looks like a key or a PIN is hidden."
      actions={
        <Button icon={Upload} onClick={() => setImporting(true)}>
          Import history
        </Button>
      }
    >
      <HistoryFilters />
      {first && <Coverage of={first} shown={records?.length ?? 0} more={found.hasNextPage} />}
      <Paged
        query={{ ...found, data: records }}
        empty={
          <Empty title="Nothing found in these days" icon={SearchIcon}>
            Try fewer words, or other dates.
          </Empty>
        }
      >
        {(all) => (
          <ul className="list">
            {all.map((record) => (
              <Hit key={record.citation} record={record} />
            ))}
          </ul>
        )}
      </Paged>
      {importing && <ImportHistory onClose={() => setImporting(false)} />}
    </Card>
  );
}

function Coverage({ of, shown, more }: { of: Schemas["HistoryPage"]; shown: number; more: boolean }) {
  const earlier = of.history_begins && Date.parse(of.history_begins) < Date.parse(of.since) && of.history_begins;
  return (
    <p className="calls-coverage muted small" role="status">
      {count(shown, "record")}
      {more && " so far"} from <When at={of.since} /> to <When at={of.until} />.{" "}
      {of.taken_for.length > 0 && `The name was taken to mean ${of.taken_for.join(" or ")}. `}
      {of.calls_without_speech > 0 &&
        `The words of ${count(of.calls_without_speech, "call")} are not kept, and cannot be searched. `}
      {earlier && (
        <>
          Earlier history, from <When at={earlier} />, was not searched: choose any {of.most_days} days.
        </>
      )}
    </p>
  );
}

function Hit({ record }: { record: Schemas["HistoryRecordRecord"] }) {
  const isRun = record.category === "run";
  return (
    <li className="stack tight">
      <div className="row spread">
        <div className="row">
          <Link
            className="text"
            to={isRun ? `/operations/runs/${record.id}` : conversationLink(record.session_id, record.id)}
          >
            {capital(record.subject)}
          </Link>
          {record.status && <Status of={record.status} />}
        </div>
        <span className="muted small">
          {record.agent} · {SOURCES[record.channel as Schemas["SessionListSource"]] ?? words(record.channel)} ·{" "}
          <When at={record.at} />
        </span>
      </div>
      {record.text && <p className="text">{record.text}</p>}
      {record.category === "session" && !record.speech_kept && (
        <i className="muted small">What was said on this call is not kept.</i>
      )}
    </li>
  );
}
