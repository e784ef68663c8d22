import { ArrowLeft, Check, RotateCcw } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { Link, useLocation } from "react-router";
import { api, useAction, usePages, useRead } from "../../api";
import { Button, Failure, Field, FormDialog, Loaded, Note, phone, Select, Switch, useOnce, When } from "../../kit";
import type { Item } from "../../shared/inbox";
import { conversationLink } from "../../shared/links";
import { lineTitle } from "../../shared/telephone";
import { useConsole, useIsOwner } from "../../shell/context";
import { Contents } from "./Contents";
import { type Entry, History } from "./History";
import { Badges, CallBackButton, callerOf, KINDS } from "./parts";

export function OpenItem({ itemId }: { itemId: string }) {
  const { search } = useLocation();
  const item = useRead(
    ["inbox item", itemId],
    () => api.GET("/api/inbox/{item_id}", { params: { path: { item_id: itemId } } }),
    { live: ["inbox"] },
  );
  useEffect(() => {
    // Where it takes the list's place, the page is still scrolled to its row.
    if (!document.querySelector(".inbox-filters")?.checkVisibility()) scrollTo(0, 0);
  }, []);
  return (
    <section className="card inbox-item" aria-label="Item">
      <div>
        <Link className="button quiet" to={{ pathname: "/inbox", search }}>
          <ArrowLeft /> All items
        </Link>
      </div>
      <Loaded query={item}>
        {(one) => <Details item={one} history={one.history} fresh={item.isFetchedAfterMount} />}
      </Loaded>
    </section>
  );
}

function Details({ item, history, fresh }: { item: Item; history: Entry[]; fresh: boolean }) {
  const { lines } = useConsole().me;
  const isOwner = useIsOwner();
  const { number, state } = item;
  const params = { path: { item_id: item.id } };
  const body = { as_of: item.at };
  const see = useAction(() => api.POST("/api/inbox/{item_id}/seen", { params, body }));
  const finish = useAction(() => api.POST("/api/inbox/{item_id}/done", { params, body }));
  const reopen = useAction(() => api.POST("/api/inbox/{item_id}/reopen", { params }));
  // Only on opening it. One that is reopened, or comes up again on a screen that nobody watches, stays new.
  const opened = useEffectEvent(() => state === "new" && see.mutate());
  useEffect(() => {
    if (fresh) opened();
  }, [fresh]);

  return (
    <>
      <div className="stack tight">
        <div className="row">
          <h2 className="text">{callerOf(item)}</h2>
          <Badges item={item} />
        </div>
        <span className="muted">
          {KINDS[item.kind]} · <When at={item.at} />
          {lines.length > 1 &&
            ` · on ${lineTitle(lines.find(({ id }) => id === item.line_id) ?? { number: item.line_number })}`}
        </span>
      </div>
      <Contents item={item} />
      <Failure error={finish.error ?? reopen.error} />
      {!number && <Note>The number was withheld, so they cannot be called back.</Note>}
      <div className="row inbox-actions">
        <CallBackButton item={item} primary={state !== "done"}>
          Call back
        </CallBackButton>
        {state === "done" ? (
          <Button icon={RotateCcw} busy={reopen.isPending} onClick={() => reopen.mutate()}>
            Reopen
          </Button>
        ) : (
          <Button icon={Check} busy={finish.isPending} onClick={() => finish.mutate()}>
            Done
          </Button>
        )}
      </div>
      <div className="row">
        {number && (
          <a className="button" href={`tel:${number}`} title="They see your own number">
            Dial {phone(number)} on this device
          </a>
        )}
        {isOwner && number && <AgentCall item={item} />}
        {isOwner && (
          <Link className="button" to={conversationLink(item.session_id)}>
            Open the call
          </Link>
        )}
      </div>
      {state !== "done" && <Assignment item={item} />}
      <History itemId={item.id} entries={history} />
    </>
  );
}

function Assignment({ item }: { item: Item }) {
  const params = { path: { item_id: item.id } };
  const people = usePages(["assignees", item.id], () =>
    api.GET("/api/inbox/{item_id}/assignees", { params: { ...params, query: { limit: 100 } } }),
  );
  const take = useAction(() => api.POST("/api/inbox/{item_id}/take", { params }));
  const assign = useAction(([to, before]: string[]) =>
    api.POST("/api/inbox/{item_id}/assign", {
      params,
      body: { member_id: to || null, seen: { assigned_to: before || null } },
    }),
  );
  const mark = useAction((urgent: boolean) =>
    api.POST("/api/inbox/{item_id}/urgency", { params, body: { urgency: urgent ? "urgent" : "normal" } }),
  );
  const options = Object.fromEntries([
    ["", "Nobody"],
    ...(people.data ?? []).map(({ id, name }) => [id, name]),
    // A token may have taken it, and is nobody to choose.
    ...(item.assigned_to ? [[item.assigned_to, item.assignee]] : []),
  ]);
  return (
    <>
      <div className="row inbox-assignment">
        <Field label="Assigned to">
          <Select value={item.assigned_to ?? ""} options={options} onChange={(...choices) => assign.mutate(choices)} />
        </Field>
        {!item.taken_at && (
          <Button busy={take.isPending} onClick={() => take.mutate()}>
            Take it
          </Button>
        )}
      </div>
      <Switch label="Urgent" checked={item.urgency === "urgent"} onChange={mark.mutate} />
      <Failure error={take.error ?? assign.error ?? mark.error} />
    </>
  );
}

function AgentCall({ item }: { item: Item }) {
  const [objective, setObjective] = useState<string>();
  const close = () => setObjective(undefined);
  const once = useOnce();
  const place = useAction(
    () =>
      once([item.id, objective], (key) =>
        api.POST("/api/inbox/{item_id}/agent-call", {
          params: { path: { item_id: item.id } },
          body: { objective: objective ?? "", key },
        }),
      ),
    close,
  );
  return (
    <>
      <Button onClick={() => setObjective("")}>Have the agent ring</Button>
      {objective !== undefined && (
        <FormDialog
          title={`Ring ${callerOf(item)}`}
          submit="Ring"
          action={place}
          onSubmit={place.mutate}
          onClose={close}
        >
          <Field label="What the call is for" hint="The agent is told this, and nothing of the item.">
            <textarea
              required
              rows={3}
              maxLength={2000}
              value={objective}
              onChange={(event) => setObjective(event.target.value)}
            />
          </Field>
        </FormDialog>
      )}
    </>
  );
}
