import { Inbox } from "lucide-react";
import { Link, NavLink, useLocation } from "react-router";
import { api, usePages } from "../../api";
import { Button, Card, count, Empty, Paged, Select, useFilters, When } from "../../kit";
import type { Item } from "../../shared/inbox";
import { lineTitle } from "../../shared/telephone";
import { useConsole, useIsOwner } from "../../shell/context";
import { Badges, CallBackButton, callerOf, KINDS } from "./parts";

const SHOWN = { "": "To do", new: "New", urgent: "Urgent", done: "Done", all: "Everything" };
const WHOSE = { "": "Anyone's", me: "Mine", nobody: "Nobody's" };

export function ItemList() {
  const { lines } = useConsole().me;
  const { get, set, key } = useFilters();
  const shown = get<keyof typeof SHOWN>("show") ?? "";
  const [kind, whose, line_id] = [get<Item["kind"]>("kind"), get<keyof typeof WHOSE>("whose"), get("line")];
  const query = {
    state: shown === "" || shown === "urgent" ? ("open" as const) : shown,
    kind,
    line_id,
    urgent: shown === "urgent",
    assigned_to: whose || undefined,
  };
  const items = usePages(
    ["inbox", key],
    (cursor) => api.GET("/api/inbox", { params: { query: { ...query, cursor } } }),
    {
      live: ["inbox"],
      keep: true,
    },
  );
  const filtered = (
    <Empty
      title="Nothing matches"
      action={<Button onClick={() => set({ show: "", kind: "", whose: "", line: "" })}>Show what is to do</Button>}
    >
      No item fits these filters.
    </Empty>
  );
  return (
    <section className="stack" aria-label="Items">
      <div className="row inbox-filters">
        <Select aria-label="Show" value={shown} options={SHOWN} onChange={(show) => set({ show })} />
        <Select aria-label="Whose" value={whose ?? ""} options={WHOSE} onChange={(whose) => set({ whose })} />
        <Select
          aria-label="Kind"
          value={kind ?? ""}
          options={{ "": "All kinds", ...KINDS }}
          onChange={(kind) => set({ kind })}
        />
        {lines.length > 1 && (
          <Select
            aria-label="Line"
            value={line_id ?? ""}
            options={Object.fromEntries([["", "All lines"], ...lines.map((one) => [one.id, lineTitle(one)])])}
            onChange={(line) => set({ line })}
          />
        )}
      </div>
      <Paged query={items} empty={<Card>{key ? filtered : <NothingToDo />}</Card>}>
        {(all) => (
          <ul className="inbox-list">
            {all.map((item) => (
              <Row key={item.id} item={item} />
            ))}
          </ul>
        )}
      </Paged>
    </section>
  );
}

function NothingToDo() {
  const isOwner = useIsOwner();
  const hasLines = useConsole().me.lines.length > 0;
  return (
    <Empty title="Nothing to do" icon={Inbox}>
      Messages, missed calls, failed transfers, bookings and unanswered questions appear here.{" "}
      {isOwner && hasLines && (
        <>
          Try a call in the <Link to="/playground">playground</Link>.
        </>
      )}
      {!hasLines && (isOwner ? <Link to="/calls/lines">Add a line first.</Link> : "Ask an owner to give you a line.")}
    </Empty>
  );
}

function Row({ item }: { item: Item }) {
  const { search } = useLocation();
  const { id, state, urgency, kind, times, assignee, notes } = item;
  const facts = [KINDS[kind], times > 1 && `${times} times`, assignee, notes > 0 && count(notes, "note")];
  return (
    <li data-state={state} data-urgent={urgency === "urgent" && state !== "done"}>
      <NavLink to={{ pathname: `/inbox/${id}`, search }} className="stack tight">
        <div className="row">
          <span className="title text">{callerOf(item)}</span>
          <Badges item={item} />
        </div>
        <p className="brief">{item.text}</p>
        <span className="muted small">
          <When at={item.at} /> · {facts.filter(Boolean).join(" · ")}
        </span>
      </NavLink>
      {state !== "done" && <CallBackButton item={item} label={`Call back ${callerOf(item)}`} />}
    </li>
  );
}
