import { useState } from "react";
import { Link } from "react-router";
import { api, type Schemas, useRead } from "../../api";
import { amount, Card, Empty, Loaded, Select } from "../../kit";
import { zoneName } from "../../shared/zones";
import { useConsole } from "../../shell/context";
import { Chart } from "./Chart";
import { Latency } from "./Latency";
import { Limits } from "./Limits";

type Day = Schemas["ActivityDay"];

interface UseProps {
  title: string;
  days: Day[];
  labels: string[];
  parts: Record<string, Exclude<keyof Day, "day">>;
}

const LOOK_MS = 15_000;
const compact = new Intl.NumberFormat(undefined, { notation: "compact" }).format;
const dayName = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" }).format;

export function Overview() {
  const [days, setDays] = useState<"7" | "30">("7");
  const zone = zoneName(useConsole().me.account.time_zone).replaceAll("_", " ");
  const activity = useRead(
    ["activity", days],
    () => api.GET("/api/activity", { params: { query: { days: Number(days) } } }),
    { keep: true, everyMs: LOOK_MS },
  );
  return (
    <Loaded query={activity}>
      {(report) => {
        const across = { days: report.days, labels: report.days.map(({ day }) => dayName(new Date(day))) };
        return (
          <>
            <Limits today={report.today} limits={report.limits} />
            <div className="row spread">
              <p className="muted">All agents. Days are in {zone}.</p>
              <Select
                aria-label="Period"
                value={days}
                onChange={setDays}
                options={{ 7: "Last 7 days", 30: "Last 30 days" }}
              />
            </div>
            <div className="ops-charts">
              <Use title="Tokens" {...across} parts={{ Input: "input_tokens", Output: "output_tokens" }} />
              <Use
                title="Sessions"
                {...across}
                parts={{
                  Voice: "voice_sessions",
                  Phone: "phone_sessions",
                  Chat: "chats",
                  Background: "background_sessions",
                }}
              />
              <Use
                title="Call minutes"
                {...across}
                parts={{ Incoming: "inbound_minutes", Outgoing: "outbound_minutes" }}
              />
            </div>
            <Latency measured={report.latency} {...across} />
          </>
        );
      }}
    </Loaded>
  );
}

function Use({ title, days, labels, parts }: UseProps) {
  const series = Object.entries(parts).map(([name, key]) => ({ name, values: days.map((day) => day[key]) }));
  const total = series.flatMap((one) => one.values).reduce((sum, value) => sum + value, 0);
  return (
    <Card title={title} about={`${amount(total)} in ${days.length} days`}>
      {total ? (
        <Chart
          name={`${title} by day`}
          shape="stacked"
          across="Day"
          labels={labels}
          series={series}
          format={amount}
          tick={compact}
        />
      ) : (
        <Empty title="None in these days">
          Try the <Link to="/playground">playground</Link>, as yourself or as a caller.
        </Empty>
      )}
    </Card>
  );
}
