import { CalendarClock, Plus } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, useAction, usePages } from "../../api";
import { Button, Card, Empty, Failure, Note, Paged, Status, Switch, Table, When } from "../../kit";
import { NoRunner } from "../../shared/runs";
import { party } from "../../shared/telephone";
import { zoneName } from "../../shared/zones";
import { useConsole } from "../../shell/context";
import { ScheduleForm } from "./ScheduleForm";

export function Schedules() {
  const ownZone = useConsole().me.account.time_zone;
  const [adding, setAdding] = useState(false);
  const [done, setDone] = useState(false);
  const schedules = usePages(
    ["schedules", done],
    (cursor) => api.GET("/api/schedules", { params: { query: { cursor, include_done: done } } }),
    { live: ["runs"], keep: true },
  );
  const resume = useAction(() => api.POST("/api/schedules/resume-restored"));
  const every = (schedules.data ?? []).map((one) => one.schedule);
  return (
    <>
      {every.some((one) => one.status === "active") && <NoRunner so="schedules fire only while one is" />}
      {[...new Set(every.flatMap((one) => one.waits_because ?? []))].map((why) => (
        <Note key={why} tone="warn">
          {why}
        </Note>
      ))}
      {every.some((one) => one.paused_by === "restore") && (
        <Note tone="info">
          <div className="row spread">
            {resume.data?.passed.length
              ? "Those whose time has passed stay paused. Give them another time, or remove them."
              : "A restore paused some schedules, so that nothing rings or runs twice."}
            <Button busy={resume.isPending} onClick={() => resume.mutate()}>
              Resume them
            </Button>
          </div>
        </Note>
      )}
      <Failure error={resume.error} />
      <Card
        title="Schedules"
        about="Tasks and calls that start by the clock."
        actions={
          <Button primary icon={Plus} onClick={() => setAdding(true)}>
            New schedule
          </Button>
        }
      >
        <Switch label="Show those that are done" checked={done} onChange={setDone} />
        <Paged
          query={schedules}
          empty={
            <Empty icon={CalendarClock} title="Nothing is scheduled">
              Add a briefing for every morning, a task, or a call that reminds you of something.
            </Empty>
          }
        >
          {(items) => (
            <Table
              rows={items}
              keyOf={(one) => one.schedule.id}
              columns={[
                {
                  heading: "Schedule",
                  cell: ({ schedule: { id, name, brief, call, agent, reminder }, briefing }) => (
                    <div className="ops-subject">
                      <Link className="title clip" to={`/operations/schedules/${id}`}>
                        {name ?? brief.slice(0, 200)}
                      </Link>
                      <span className="clip muted small">
                        {[
                          briefing ? "Briefing" : reminder ? "Reminder" : (!call || call.task) && "Task",
                          call && `Call to ${party(call)}`,
                          agent,
                          name && brief.slice(0, 200),
                        ]
                          .filter(Boolean)
                          .join(" · ")}
                      </span>
                    </div>
                  ),
                },
                {
                  heading: "Repeats",
                  wideOnly: true,
                  cell: ({ repeats, time_zone }) =>
                    time_zone === ownZone ? repeats : `${repeats} (${zoneName(time_zone)})`,
                },
                {
                  heading: "Next",
                  cell: ({ schedule }) =>
                    schedule.next_at && !schedule.waits_because ? (
                      <When at={schedule.next_at} />
                    ) : (
                      <Status of={schedule.status} />
                    ),
                },
              ]}
            />
          )}
        </Paged>
      </Card>
      {adding && <ScheduleForm onClose={() => setAdding(false)} />}
    </>
  );
}
