import { CalendarClock } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, type Got, usePages, useRead } from "../../api";
import { Button, Card, Loaded, When } from "../../kit";
import { NoRunner } from "../../shared/runs";
import { useConsole } from "../../shell/context";
import { ScheduleForm } from "./ScheduleForm";

export function Briefing() {
  const { agent } = useConsole();
  const briefing = useRead(
    ["briefing", agent.id],
    () => api.GET("/api/agents/{agent_id}/briefing", { params: { path: { agent_id: agent.id }, query: {} } }),
    { live: ["inbox", "notices"] },
  );
  return (
    <Loaded query={briefing}>
      {(found) => (
        <div className="with-aside">
          <Card title={found.title} about="As it is now. Reading it marks nothing as seen or done.">
            {found.parts.map((part) => (
              <Part key={part.subject} part={part} language={found.language} />
            ))}
          </Card>
          <Scheduled request={found.request} />
        </div>
      )}
    </Loaded>
  );
}

function Part({ part, language }: { part: Got<"BriefingPart">; language: string }) {
  return (
    <section className="stack tight" lang={language}>
      <h3>{part.heading}</h3>
      {part.entries.length > 0 && (
        <ul className="list">
          {part.entries.map(({ text, urgent, item_id }, place) => {
            const line = urgent ? <strong>{text}</strong> : text;
            return (
              <li key={item_id ?? place} className="text">
                {item_id ? (
                  <Link className="ops-briefed" to={`/inbox/${item_id}`}>
                    {line}
                  </Link>
                ) : (
                  line
                )}
              </li>
            );
          })}
        </ul>
      )}
      {part.remark && <p className="muted">{part.remark}</p>}
    </section>
  );
}

function Scheduled({ request }: { request: string }) {
  const [adding, setAdding] = useState(false);
  const schedules = usePages(["schedules", false], (cursor) =>
    api.GET("/api/schedules", { params: { query: { cursor, include_done: false } } }),
  );
  const briefings = (schedules.data ?? []).filter((one) => one.briefing);
  return (
    <Card title="At set times" about="By call, by notification or here in the console.">
      {briefings.length > 0 && (
        <>
          <NoRunner so="schedules fire only while one is" />
          <ul className="list">
            {briefings.map(({ schedule, repeats }) => (
              <li key={schedule.id} className="stack tight">
                <Link to={`/operations/schedules/${schedule.id}`}>{schedule.name ?? repeats}</Link>
                <span className="muted small">
                  {[schedule.call && "By call", schedule.destination && `To ${schedule.destination}`]
                    .filter(Boolean)
                    .join(" · ") || "In the console"}
                  {" · "}
                  {schedule.waits_because ?? (schedule.next_at ? <When at={schedule.next_at} /> : "paused")}
                </span>
              </li>
            ))}
          </ul>
        </>
      )}
      <div className="row">
        <Button primary icon={CalendarClock} onClick={() => setAdding(true)}>
          Schedule a briefing
        </Button>
      </div>
      {adding && <ScheduleForm briefing={request} onClose={() => setAdding(false)} />}
    </Card>
  );
}
