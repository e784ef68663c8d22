import { api, type Schemas, useAction, useRead } from "../../api";
import { Button, Field, FormDialog, Loaded, Select, Switch, useForm } from "../../kit";
import { useRecordForm, useSave } from "../../shared/recordForms";
import { lineTitle } from "../../shared/telephone";
import { type BookableLine, clockIn } from "./parts";

interface Time {
  day: string;
  time: string;
  outside_hours: boolean;
}

function startOf({ day, time, outside_hours }: Time) {
  return { start: `${day}T${time}`, outside_hours };
}

export function NewBooking({ lines, onClose }: { lines: BookableLine[]; onClose: () => void }) {
  const { values, set, bind } = useForm({
    line: "",
    service: "",
    name: "",
    number: "",
    day: "",
    time: "",
    outside_hours: false,
  });
  const line = lines.find(({ id }) => id === values.line) ?? (lines[0] as BookableLine);
  const names = line.services;
  const service = names.includes(values.service) ? values.service : (names[0] ?? "");
  const body = { ...startOf(values), service, name: values.name, number: values.number };
  const add = useAction(
    () => api.POST("/api/lines/{line_id}/bookings", { params: { path: { line_id: line.id } }, body }),
    onClose,
  );
  return (
    <FormDialog title="A booking" submit="Book" action={add} onSubmit={add.mutate} onClose={onClose}>
      <Field label="Name">
        <input required maxLength={80} {...bind("name")} />
      </Field>
      <Field label="Phone number">
        <input type="tel" maxLength={40} {...bind("number")} />
      </Field>
      {lines.length > 1 && (
        <Field label="Line">
          <Select
            value={line.id}
            options={Object.fromEntries(lines.map((one) => [one.id, lineTitle(one)]))}
            onChange={(id) => set({ line: id })}
          />
        </Field>
      )}
      <Field label="Service">
        <Select
          value={service}
          options={Object.fromEntries(names.map((name) => [name, name]))}
          onChange={(name) => set({ service: name })}
        />
      </Field>
      <TimeFields lineId={line.id} service={service} values={values} set={set} />
    </FormDialog>
  );
}

export function MoveBooking({ booking, onClose }: { booking: Schemas["Booking"]; onClose: () => void }) {
  const form = useRecordForm(booking, () => ({ day: "", time: "", outside_hours: false }));
  const { values, set } = form;
  const params = { path: { booking_id: booking.id } };
  const move = useSave(
    form,
    ({ start }) =>
      api.POST("/api/bookings/{booking_id}/move", { params, body: { ...startOf(values), seen: { start } } }),
    onClose,
  );
  return (
    <FormDialog
      title="Move the booking"
      about={booking.id}
      submit="Move booking"
      action={move}
      onSubmit={move.mutate}
      onClose={onClose}
    >
      <p className="muted">The customer is not told.</p>
      <TimeFields lineId={booking.line_id} service={booking.service} values={values} set={set} />
    </FormDialog>
  );
}

interface TimeFieldsProps {
  lineId: string;
  service: string;
  values: Time;
  set: (changes: Partial<Time>) => void;
}

function TimeFields({ lineId, service, values: { day, time, outside_hours }, set }: TimeFieldsProps) {
  const params = { path: { line_id: lineId }, query: { service, first: day, days: 1 } };
  const free = useRead(["slots", params], () => api.GET("/api/lines/{line_id}/slots", { params }), { enabled: !!day });
  return (
    <>
      <Field label="Day">
        <input required type="date" value={day} onChange={(event) => set({ day: event.target.value })} />
      </Field>
      {day && (
        <Loaded query={free}>
          {({ starts }) =>
            starts.length ? (
              <div className="bookings-slots">
                {/* A start is written in the line's zone, so its own digits are the time to show. */}
                {[...new Set(starts.map((start) => start.slice(11, 16)))].map((one) => (
                  <Button
                    key={one}
                    primary={one === time}
                    aria-pressed={one === time}
                    onClick={() => set({ time: one })}
                  >
                    {clockIn("UTC", `${day}T${one}Z`)}
                  </Button>
                ))}
              </div>
            ) : (
              <p className="muted">Callers are offered nothing on that day.</p>
            )
          }
        </Loaded>
      )}
      <Field label="Time" hint="In the line's time zone.">
        <input required type="time" value={time} onChange={(event) => set({ time: event.target.value })} />
      </Field>
      <Switch
        label="Also outside the opening hours"
        checked={outside_hours}
        onChange={(on) => set({ outside_hours: on })}
      />
    </>
  );
}
