import { api, type Got, usePages } from "../../api";
import { Field, FormDialog, Select, Suggesting, Switch } from "../../kit";
import { useRecordForm, useSave } from "../../shared/recordForms";
import { ContactInput, dialsFor, useLines, WAYS, wayOf } from "../../shared/telephone";
import { byName, rowsOf, VariableRows } from "../../shared/VariableRows";
import { useConsole } from "../../shell/context";
import { TASK_HINT, TimeLimit } from "./StartRun";
import { asked, TimesFields, typed } from "./TimesFields";

type Schedule = Got<"Schedule">;

export const CATCH_UP: Record<Schedule["catch_up"], string> = { once: "Make up for them once", skip: "Skip them" };

export const WHO_HEARS = "It is read out after your PIN, which you set under Calls, You by phone.";
const KINDS = { task: "A task", briefing: "My briefing", call: "A call that says my words" };
const BRIEFING = "Give me my briefing";
const WEEKDAYS = "30 7 * * mon-fri";

interface Props {
  old?: Schedule;
  /** The task that is the briefing, in the language that it is wanted in. True for the old one's, or English. */
  briefing?: string | boolean;
  onClose: () => void;
}

export function ScheduleForm({ old, briefing, onClose }: Props) {
  const { me, agent } = useConsole();
  const form = useRecordForm(old, (old) => ({
    kind: (briefing ? "briefing" : old?.call && !old.call.task ? "call" : "task") as keyof typeof KINDS,
    ring: !!old?.call,
    destination: old?.destination_id ?? "",
    name: old?.name ?? "",
    brief: old?.brief ?? "",
    to: old?.call?.number ?? "me",
    line: old?.call?.line ?? "",
    variables: rowsOf(old?.call?.variables),
    catchUp: old?.catch_up ?? "once",
    timeout: String(old?.timeout_seconds ?? ""),
    times: typed(
      old?.timing ?? { zone: me.account.time_zone, at: null, every_seconds: null, cron: briefing ? WEEKDAYS : null },
    ),
  }));
  const { values, set, bind } = form;
  const first = form.first;
  const lines = useLines().data?.filter((one) => dialsFor(old?.agent_id ?? agent.id, one)) ?? [];
  const destinations = usePages(["destinations"], (cursor) =>
    api.GET("/api/destinations", { params: { query: { cursor } } }),
  );
  // One that is told only of some lines gets no result.
  const offered = (destinations.data ?? []).filter((one) => !one.lines.length).map((one) => [one.id, one.name]);
  const isCall = values.kind === "call";
  const rings = isCall || values.ring;
  const save = useSave(
    form,
    (seen) => {
      const body = {
        name: values.name.trim() || null,
        brief: values.kind === "briefing" && !old ? (typeof briefing === "string" ? briefing : BRIEFING) : values.brief,
        destination_id: (!isCall && values.destination) || null,
        times: asked(values.times),
        call: rings
          ? {
              to: isCall || old ? values.to : "me",
              line: values.line.trim() || null,
              variables: isCall ? byName(values.variables) : {},
              // Left open, so that "Give me my briefing" is not read aloud.
              task: isCall ? null : true,
            }
          : null,
        catch_up: rings ? null : values.catchUp,
        timeout_seconds: (!rings && Number(values.timeout)) || null,
      };
      if (!old) return api.POST("/api/agents/{agent_id}/schedules", { params: { path: { agent_id: agent.id } }, body });
      // What is left as it was is not judged again: its time may have passed, or its line be gone.
      const sameTimes = JSON.stringify(body.times) === JSON.stringify(asked(first.times));
      const sameCall =
        values.to === first.to &&
        values.line === first.line &&
        JSON.stringify(values.variables) === JSON.stringify(first.variables);
      return api.PATCH("/api/schedules/{schedule_id}", {
        params: { path: { schedule_id: old.id } },
        body: { ...body, times: sameTimes ? null : body.times, call: sameCall ? null : body.call, seen },
      });
    },
    onClose,
  );
  return (
    <FormDialog
      title={old ? "Edit the schedule" : `A schedule for ${agent.name}`}
      submit={old ? "Save" : "Schedule"}
      action={save}
      onSubmit={save.mutate}
      onClose={onClose}
    >
      <div className="columns">
        {!old && (
          <Field label="Kind">
            <Select value={values.kind} options={KINDS} onChange={(kind) => set({ kind })} />
          </Field>
        )}
        <Field label="Name">
          <input maxLength={80} placeholder="Optional" {...bind("name")} />
        </Field>
      </div>
      {isCall ? (
        <>
          <div className="columns">
            <Field label="Whom to ring" hint="“me”, a contact or a number.">
              <ContactInput required {...bind("to")} />
            </Field>
            <Field label="From the line">
              <Suggesting
                type="tel"
                offers={lines.map((one) => [one.number, WAYS[wayOf(one)]])}
                placeholder="The agent's first"
                {...bind("line")}
              />
            </Field>
          </div>
          <Field label="What to say" hint="Whoever answers hears exactly this. It is dialled without asking you again.">
            <textarea required rows={3} maxLength={400} {...bind("brief")} />
          </Field>
          <VariableRows
            legend="Values for each {{name}}"
            rows={values.variables}
            onChange={(variables) => set({ variables })}
          />
        </>
      ) : (
        <>
          {values.kind === "task" && (
            <Field label="What to do" hint={TASK_HINT}>
              <textarea required rows={3} {...bind("brief")} />
            </Field>
          )}
          <Switch
            label="Ring me with it"
            hint={values.ring ? WHO_HEARS : "It is among your notices in the console."}
            checked={values.ring}
            disabled={!!old}
            onChange={(ring) => set({ ring })}
          />
          {offered.length > 0 && (
            <Field label="Send it to">
              <Select
                value={values.destination}
                options={{ "": "No destination", ...Object.fromEntries(offered) }}
                onChange={(destination) => set({ destination })}
              />
            </Field>
          )}
        </>
      )}
      <TimesFields times={values.times} onChange={(times) => set({ times })} />
      {!rings && (
        <div className="columns">
          <Field label="Missed times">
            <Select value={values.catchUp} options={CATCH_UP} onChange={(catchUp) => set({ catchUp })} />
          </Field>
          <TimeLimit {...bind("timeout")} />
        </div>
      )}
    </FormDialog>
  );
}
