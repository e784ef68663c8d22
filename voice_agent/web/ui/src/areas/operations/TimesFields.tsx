import { useEffect, useState } from "react";
import { type ApiError, api, type Got, useRead } from "../../api";
import { Field, Select, TimeZoneInput } from "../../kit";
import { NextTimes } from "./NextTimes";

const REPEATS = { once: "Once", every: "At an interval", cron: "By a cron expression" };
const UNITS = { w: 604_800, d: 86_400, h: 3600, m: 60, s: 1 };
const PAUSE_MS = 250;

export interface Times {
  repeat: keyof typeof REPEATS;
  at: string;
  every: string;
  cron: string;
  zone: string;
}

/** As the owner would type it. */
export function typed({ zone, at, every_seconds, cron }: Got<"Schedule">["timing"]): Times {
  const [unit, length] = Object.entries(UNITS).find(([, seconds]) => (every_seconds ?? 0) % seconds === 0) ?? ["s", 1];
  return {
    repeat: cron ? "cron" : every_seconds ? "every" : "once",
    // Swedish dates are written as ISO's are.
    at: at ? new Date(at).toLocaleString("sv-SE", { timeZone: zone }).replace(/:00$/, "") : "",
    every: every_seconds ? `${every_seconds / length}${unit}` : "",
    cron: cron ?? "",
    zone,
  };
}

export function asked({ repeat, at, every, cron, zone }: Times) {
  return {
    at: (repeat !== "cron" && at.trim()) || undefined,
    every: (repeat === "every" && every.trim()) || undefined,
    cron: (repeat === "cron" && cron.trim()) || undefined,
    time_zone: zone.trim() || undefined,
  };
}

export function TimesFields({ times, onChange }: { times: Times; onChange: (times: Times) => void }) {
  const bind = (name: Exclude<keyof Times, "repeat">) => ({
    value: times[name],
    onChange: (event: { target: { value: string } }) => onChange({ ...times, [name]: event.target.value }),
  });
  return (
    <>
      <div className="columns">
        <Field label="Repeats">
          <Select value={times.repeat} options={REPEATS} onChange={(repeat) => onChange({ ...times, repeat })} />
        </Field>
        <Field label="Time zone">
          <TimeZoneInput {...bind("zone")} />
        </Field>
      </div>
      <div className="columns">
        {times.repeat === "every" && (
          <Field label="Interval" hint="Like 15m, 2h, 1d or 1w.">
            <input required {...bind("every")} />
          </Field>
        )}
        {times.repeat === "cron" ? (
          <Field label="Cron expression" hint="Minute, hour, day of month, month, weekday.">
            <input required className="mono" placeholder="0 9 * * mon-fri" {...bind("cron")} />
          </Field>
        ) : times.repeat === "once" ? (
          <Field label="When" hint="Like tomorrow 9am, Friday 17:30 or in 20 minutes.">
            <input required {...bind("at")} />
          </Field>
        ) : (
          <Field label="First time" hint="If empty, one interval from now.">
            <input {...bind("at")} />
          </Field>
        )}
      </div>
      <div className="ops-preview" role="status">
        <Preview times={times} />
      </div>
    </>
  );
}

function Preview({ times }: { times: Times }) {
  const [settled, setSettled] = useState(times);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(times), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [times]);
  const query = { ...asked(settled), count: 3 };
  const enabled = !!query[settled.repeat === "once" ? "at" : settled.repeat];
  const preview = useRead(
    ["schedules", "preview", query],
    () => api.GET("/api/schedules/preview", { params: { query } }),
    {
      enabled,
      keep: true,
    },
  );
  const error = preview.error as ApiError | null;
  if (enabled && error) return <p className="text">{`${error.message} ${error.remedy}`}</p>;
  if (enabled && preview.data) return <NextTimes of={preview.data} />;
  return <p className="muted">The next times appear here as you type.</p>;
}
