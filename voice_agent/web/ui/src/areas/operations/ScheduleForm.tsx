import { useState } from "react";
import { api, type Got, useAction } from "../../api";
import { Field, FormDialog, Select, Suggesting, useForm } from "../../kit";
import { ContactInput, dialsFor, useLines, WAYS, wayOf } from "../../shared/telephone";
import { byName, rowsOf, VariableRows } from "../../shared/VariableRows";
import { useConsole } from "../../shell/context";
import { TASK_HINT, TimeLimit } from "./StartRun";
import { asked, TimesFields, typed } from "./TimesFields";

type Schedule = Got<"Schedule">;

export const CATCH_UP: Record<Schedule["catch_up"], string> = { once: "Make up for them once", skip: "Skip them" };

export function ScheduleForm({ old, onClose }: { old?: Schedule; onClose: () => void }) {
  const { me, agent } = useConsole();
  const [first] = useState({
    kind: (old?.call ? "call" : "task") as "task" | "call",
    name: old?.name ?? "",
    brief: old?.brief ?? "",
    to: old?.call?.number ?? "me",
    line: old?.call?.line ?? "",
    variables: rowsOf(old?.call?.variables),
    catchUp: old?.catch_up ?? "once",
    timeout: String(old?.timeout_seconds ?? ""),
    times: typed(old?.timing ?? { zone: me.account.time_zone, at: null, every_seconds: null, cron: null }),
  });
  const { values, set, bind } = useForm(first);
  const lines = useLines().data?.filter((one) => dialsFor(old?.agent_id ?? agent.id, one)) ?? [];
  const isCall = values.kind === "call";
  const save = useAction(() => {
    const body = {
      name: values.name.trim() || null,
      brief: values.brief,
      times: asked(values.times),
      call: isCall ? { to: values.to, line: values.line.trim() || null, variables: byName(values.variables) } : null,
      catch_up: isCall ? null : values.catchUp,
      timeout_seconds: (!isCall && Number(values.timeout)) || null,
    };
    if (!old) return api.POST("/api/agents/{agent_id}/schedules", { params: { path: { agent_id: agent.id } }, body });
    // What is left as it was is not judged again: its time may have passed, or its line be gone.
    const sameTimes = JSON.stringify(body.times) === JSON.stringify(asked(first.times));
    const sameCall = values.to === first.to && values.line === first.line && values.variables === first.variables;
    return api.PATCH("/api/schedules/{schedule_id}", {
      params: { path: { schedule_id: old.id } },
      body: { ...body, times: sameTimes ? null : body.times, call: sameCall ? null : body.call },
    });
  }, onClose);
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
            <Select
              value={values.kind}
              options={{ task: "A task", call: "A call" }}
              onChange={(kind) => set({ kind })}
            />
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
        <Field label="What to do" hint={TASK_HINT}>
          <textarea required rows={3} {...bind("brief")} />
        </Field>
      )}
      <TimesFields times={values.times} onChange={(times) => set({ times })} />
      {!isCall && (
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
