import { Pause, Pencil, Phone, Play, StepForward, Trash2 } from "lucide-react";
import { useState } from "react";
import { useNavigate, useParams } from "react-router";
import { api, type Got, useAction, usePages, useRead } from "../../api";
import {
  Button,
  Card,
  ConfirmButton,
  duration,
  Facts,
  Failure,
  Loaded,
  Note,
  Paged,
  phone,
  Status,
  useOnce,
  When,
} from "../../kit";
import { NoRunner } from "../../shared/runs";
import { party } from "../../shared/telephone";
import { NextTimes } from "./NextTimes";
import { RunTable } from "./RunTable";
import { CATCH_UP, ScheduleForm, WHO_HEARS } from "./ScheduleForm";

const PAUSED_BY = {
  restore: "A restore paused it, so that it does not fire twice.",
  error: "It could not be started, and was paused. The runner's log says why.",
};

export function SchedulePage() {
  const id = useParams().scheduleId ?? "";
  const found = useRead(
    ["schedules", "one", id],
    () => api.GET("/api/schedules/{schedule_id}", { params: { path: { schedule_id: id } } }),
    { live: ["runs"] },
  );
  return <Loaded query={found}>{(shown) => <Shown key={id} shown={shown} />}</Loaded>;
}

function Shown({ shown }: { shown: Got<"ScheduleShown"> }) {
  const { schedule } = shown;
  const { call, status, paused_by, reminder } = schedule;
  const says = reminder || (call && !call.task);
  const navigate = useNavigate();
  const [editing, setEditing] = useState(false);
  const which = { params: { path: { schedule_id: schedule.id } } };
  const runs = usePages(
    ["runs", "scheduled", schedule.id],
    (cursor) => api.GET("/api/runs", { params: { query: { cursor, schedule_id: schedule.id, limit: 20 } } }),
    { live: ["runs"] },
  );
  const toggle = useAction(() =>
    api.POST(status === "paused" ? "/api/schedules/{schedule_id}/resume" : "/api/schedules/{schedule_id}/pause", which),
  );
  const once = useOnce();
  const run = useAction(
    () =>
      once(which, (key) =>
        api.POST("/api/schedules/{schedule_id}/run", { params: { ...which.params, query: { key } } }),
      ),
    (started) => navigate(`/operations/runs/${started.id}`),
  );
  const remove = useAction(
    () => api.DELETE("/api/schedules/{schedule_id}", which),
    () => navigate("/operations/schedules"),
  );
  return (
    <div className="with-aside">
      <div className="stack">
        {status === "active" && <NoRunner so="schedules fire only while one is" />}
        <Card
          title={
            <span className="row">
              <span className="text">
                {schedule.name ??
                  (shown.briefing ? "Briefing" : call ? "Scheduled call" : reminder ? "Reminder" : "Scheduled task")}
              </span>
              <Status of={status} />
            </span>
          }
        >
          {schedule.waits_because && <Note tone="warn">{schedule.waits_because}</Note>}
          {paused_by && paused_by !== "owner" && <Note tone="warn">{PAUSED_BY[paused_by]}</Note>}
          <Facts
            of={{
              [says ? "Says" : "Task"]: <span className="text">{schedule.brief}</span>,
              Rings: call && [call.contact, phone(call.number)].filter(Boolean).join(", "),
              From: call && phone(call.line ?? "The agent's first line"),
              "Sent to": schedule.destination,
              Agent: schedule.agent,
              "Missed times": !call && CATCH_UP[schedule.catch_up],
              "Time limit": schedule.timeout_seconds && duration(schedule.timeout_seconds * 1000),
              "Last skipped": schedule.skipped_at && (
                <>
                  <When at={schedule.skipped_at} />, since {schedule.skipped_because}
                </>
              ),
            }}
          />
          <Failure error={toggle.error ?? (call ? null : run.error)} />
          <div className="row">
            {call ? (
              <ConfirmButton
                danger={false}
                icon={Phone}
                question={`Ring ${party(call)} now?`}
                consequence={says ? `Whoever answers will hear: ${schedule.brief}` : WHO_HEARS}
                confirm="Ring"
                action={run}
              >
                Ring now
              </ConfirmButton>
            ) : reminder ? null : (
              <Button icon={Play} busy={run.isPending} onClick={() => run.mutate()}>
                Run now
              </Button>
            )}
            {status !== "done" && (
              <Button icon={paused_by ? StepForward : Pause} busy={toggle.isPending} onClick={() => toggle.mutate()}>
                {paused_by ? "Resume" : "Pause"}
              </Button>
            )}
            <Button icon={Pencil} onClick={() => setEditing(true)}>
              Edit
            </Button>
            <ConfirmButton
              icon={Trash2}
              question="Remove this schedule?"
              consequence="A run of it that has not begun is cancelled. Its past runs stay."
              confirm="Remove"
              action={remove}
            >
              Remove
            </ConfirmButton>
          </div>
        </Card>
        {!reminder && (
          <Card title="Its runs">
            <Paged query={runs} empty={<p className="muted">It has not run yet.</p>}>
              {(items) => <RunTable runs={items} />}
            </Paged>
          </Card>
        )}
      </div>
      <Card title="Next times">
        <NextTimes of={shown} />
        {(status === "paused" || status === "done") && (
          <p className="muted">
            {status === "paused" ? "None until you resume it." : "None. Edit it to give it another."}
          </p>
        )}
      </Card>
      {editing && <ScheduleForm old={schedule} briefing={shown.briefing} onClose={() => setEditing(false)} />}
    </div>
  );
}
