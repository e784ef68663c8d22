import { Phone, Play, RefreshCw, Trash2 } from "lucide-react";
import { useRef, useState } from "react";
import { Link } from "react-router";
import { api, type Schemas, useAction, useRead } from "../../api";
import {
  Button,
  Card,
  ConfirmButton,
  Copyable,
  EditForm,
  Empty,
  Facts,
  Failure,
  Field,
  Loaded,
  Note,
  Paged,
  useForm,
  WithCode,
} from "../../kit";
import { combined, useRecordEdits } from "../../shared/recordForms";
import { lineTitle, useLines } from "../../shared/telephone";
import { byName, rowsOf, type Variable, VariableRows } from "../../shared/VariableRows";
import { ToolsPage } from "./ToolsPage";

type Shown = Schemas["LineVariableShown"];

export function Variables() {
  return (
    <ToolsPage>
      <p className="muted">
        Write <code>{"{{name}}"}</code> in a line's greeting or persona, and give it a default here. A hook of yours can
        supply its value when a call starts.
      </p>
      <Paged
        query={useLines()}
        empty={
          <Card>
            <Empty title="No lines yet" icon={Phone}>
              Each line has variables of its own. <Link to="/calls/lines">Add a line</Link> first.
            </Empty>
          </Card>
        }
      >
        {(all) => all.map((line) => <OfLine key={line.id} line={line} />)}
      </Paged>
    </ToolsPage>
  );
}

function OfLine({ line }: { line: Schemas["LineShown"] }) {
  const params = { path: { line_id: line.id } };
  const shown = useRead(["variables", line.id], () => api.GET("/api/lines/{line_id}/variables", { params }));
  return (
    <Card title={lineTitle(line)}>
      <Loaded query={shown}>{(one) => <Settings shown={one} />}</Loaded>
    </Card>
  );
}

function merged(before: unknown, mine: Variable[], theirs: unknown): Variable[] {
  const both = combined(before, byName(mine), theirs) as Shown["defaults"];
  return rowsOf(both).filter(({ value }) => value !== undefined);
}

function Settings({ shown }: { shown: Shown }) {
  const params = { path: { line_id: shown.line_id } };
  // Not kept with the rest, since it may hold a key.
  const [hook, setHook] = useState("");
  const [secret, setSecret] = useState<string | null>(null);
  const send = (body: Schemas["LineVariablesChange"] & { seen?: Record<string, unknown> }) =>
    api.PATCH("/api/lines/{line_id}/variables", { params, body });
  const saved = (now: Shown) => setSecret((before) => (now.hook ? (now.new_secret ?? before) : null));
  const sentHook = useRef("");
  const edits = useRecordEdits(
    shown,
    { defaults: rowsOf(shown.defaults), deadline_seconds: String(shown.deadline_seconds) },
    ({ defaults: rows, deadline_seconds }, seen) => {
      const defaults = byName(rows ?? []);
      sentHook.current = hook.trim();
      return send({
        defaults,
        remove: Object.keys(seen.defaults ?? {}).filter((name) => !(name in defaults)),
        hook: sentHook.current || null,
        deadline_seconds: deadline_seconds ? Number(deadline_seconds) : null,
        seen: { ...seen, hook: shown.hook },
      });
    },
    {
      about: shown.line_id,
      done: (now) => {
        saved(now);
        setHook((typed) => (typed.trim() === sentHook.current ? "" : typed));
      },
      merge: ({ defaults: rows }, seen, current) =>
        rows ? { defaults: merged(seen.defaults, rows, current.defaults) } : {},
    },
  );
  const { values, set, bind } = edits;
  const discard = () => {
    edits.discard();
    setHook("");
  };
  const renew = useAction(() => send({ new_secret: true }), saved);
  const unhook = useAction(() => send({ hook: "" }), saved);
  return (
    <>
      {shown.remarks.map((remark) => (
        <Note key={remark} tone="warn">
          <WithCode text={remark} />
        </Note>
      ))}
      <EditForm edits={{ ...edits, discard, changed: edits.changed || !!hook }}>
        <VariableRows legend="Defaults" rows={values.defaults} onChange={(defaults) => set({ defaults })} />
        <div className="columns">
          <Field
            label="The hook's URL"
            hint={
              shown.hook ? `It is at ${shown.hook}. Type another to replace it.` : "It is told each caller's number."
            }
          >
            <input
              type="url"
              placeholder="https://example.com/call-start"
              value={hook}
              onChange={(event) => setHook(event.target.value)}
            />
          </Field>
          <Field label="Deadline in seconds" hint="The phone rings meanwhile. Then the defaults stand.">
            <input type="number" required min={0.1} max={5} step={0.1} {...bind("deadline_seconds")} />
          </Field>
        </div>
      </EditForm>
      {secret && (
        <>
          <Note tone="info">The hook's requests are signed with this secret, which is not shown again.</Note>
          <Copyable label="The hook's secret" text={secret} />
        </>
      )}
      {shown.hook && (
        <>
          <HookTest lineId={shown.line_id} />
          <div className="row">
            <ConfirmButton
              danger={false}
              icon={RefreshCw}
              question="Make a new secret?"
              consequence="The old one also signs for a day, so that you can change over."
              confirm="Make it"
              action={renew}
            >
              New secret
            </ConfirmButton>
            <ConfirmButton
              icon={Trash2}
              question="Remove the hook?"
              consequence="Its secret goes too. The defaults stay."
              confirm="Remove"
              action={unhook}
            >
              Remove the hook
            </ConfirmButton>
          </div>
        </>
      )}
    </>
  );
}

function HookTest({ lineId }: { lineId: string }) {
  const { values, bind } = useForm({ number: "" });
  const test = useAction(() =>
    api.POST("/api/lines/{line_id}/variables/test", {
      params: { path: { line_id: lineId } },
      body: { number: values.number.trim() || null },
    }),
  );
  const tried = test.data;
  return (
    <>
      <div className="row">
        <input type="tel" aria-label="A caller's number" placeholder="A caller's number" {...bind("number")} />
        <Button icon={Play} busy={test.isPending} onClick={() => test.mutate()}>
          Test the hook
        </Button>
      </div>
      <Failure error={test.error} />
      {tried?.problem && (
        <Note tone="bad">
          The defaults would stand. <WithCode text={tried.problem} />
        </Note>
      )}
      {tried && (
        <Facts
          of={{
            Supplied: <code className="text">{JSON.stringify(tried.supplied)}</code>,
            Greeting: tried.greeting,
            Time: `${tried.milliseconds} ms`,
          }}
        />
      )}
    </>
  );
}
