import { Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { api, type Schemas, useAction, useRead } from "../../api";
import { Button, Card, ConfirmButton, count, Failure, Field, FormDialog, Loaded, Select } from "../../kit";
import { useRecordForm, useSave, useSetting } from "../../shared/recordForms";
import { lineTitle } from "../../shared/telephone";
import { EachLine, type Line, Remarks, useCalendars } from "./parts";

type Service = Schemas["Bookable"]["services"][number];

const NEW: Service = {
  name: "",
  minutes: 30,
  buffer_before: 0,
  buffer_after: 0,
  notice_minutes: 60,
  days_ahead: 60,
  step_minutes: 15,
};
const NUMBERS = [
  ["minutes", "Length, in minutes", 5],
  ["step_minutes", "Minutes between starts", 5],
  ["buffer_before", "Minutes kept free before", 0],
  ["buffer_after", "Minutes kept free after", 0],
  ["notice_minutes", "Notice, in minutes", 0],
  ["days_ahead", "Days ahead, at most", 1],
] as const;

export function Services() {
  return <EachLine>{(line) => <LineServices line={line} />}</EachLine>;
}

function LineServices({ line }: { line: Line }) {
  const params = { path: { line_id: line.id } };
  const bookable = useRead(["services", line.id], () => api.GET("/api/lines/{line_id}/services", { params }));
  const change = useSetting((body: Schemas["LineCalendar"]) =>
    api.PUT("/api/lines/{line_id}/calendar", { params, body }),
  );
  const calendars = useCalendars().data ?? [];
  const [editing, setEditing] = useState<Service>();
  return (
    <Card
      title={lineTitle(line)}
      actions={
        <Button icon={Plus} onClick={() => setEditing(NEW)}>
          Add a service
        </Button>
      }
    >
      <Loaded query={bookable}>
        {({ services, calendar, remarks }) => (
          <>
            <Remarks of={remarks} />
            {!services.length && (
              <p className="muted">Callers can book once the line has a service and opening hours.</p>
            )}
            {services.map((service) => (
              <ServiceRow key={service.name} line={line} service={service} onEdit={() => setEditing(service)} />
            ))}
            {calendars.length > 1 && (
              <Field label="Books in the calendar">
                <Select
                  value={calendar}
                  options={Object.fromEntries(calendars.map(({ name }) => [name, name]))}
                  onChange={change.choose("calendar")}
                />
              </Field>
            )}
            <Failure error={change.error} />
          </>
        )}
      </Loaded>
      {editing && <ServiceForm line={line} service={editing} onClose={() => setEditing(undefined)} />}
    </Card>
  );
}

function ServiceRow({ line, service, onEdit }: { line: Line; service: Service; onEdit: () => void }) {
  const { name, minutes, buffer_before, buffer_after, notice_minutes, days_ahead } = service;
  const remove = useAction(() =>
    api.POST("/api/lines/{line_id}/services/remove", { params: { path: { line_id: line.id } }, body: { name } }),
  );
  const facts = [
    count(minutes, "minute"),
    buffer_before && `${buffer_before} free before`,
    buffer_after && `${buffer_after} free after`,
    notice_minutes &&
      `notice of ${notice_minutes % 60 ? count(notice_minutes, "minute") : count(notice_minutes / 60, "hour")}`,
    `up to ${count(days_ahead, "day")} ahead`,
  ];
  return (
    <div className="row">
      <div className="grow">
        <h3 className="text">{name}</h3>
        <p className="muted small">{facts.filter(Boolean).join(", ")}</p>
      </div>
      <Button quiet icon={Pencil} label={`Change ${name}`} onClick={onEdit} />
      <ConfirmButton
        quiet
        icon={Trash2}
        label={`Remove ${name}`}
        question={`Remove ${name}?`}
        consequence="Callers can no longer book it. Its bookings stay."
        confirm="Remove service"
        action={remove}
      />
    </div>
  );
}

function ServiceForm({ line, service, onClose }: { line: Line; service: Service; onClose: () => void }) {
  const form = useRecordForm(service, (service) => service);
  const { values, bind } = form;
  const body = {
    ...Object.fromEntries(NUMBERS.map(([field]) => [field, Number(values[field])])),
    name: service.name || values.name,
    new_name: values.name,
    replace: !!service.name,
  };
  const save = useSave(
    form,
    (seen) =>
      api.POST("/api/lines/{line_id}/services", {
        params: { path: { line_id: line.id } },
        body: { ...body, seen: seen.name ? seen : undefined },
      }),
    onClose,
  );
  return (
    <FormDialog
      title={service.name || "A service"}
      submit="Save service"
      action={save}
      onSubmit={save.mutate}
      onClose={onClose}
    >
      <Field label="Name" hint="As callers would say it.">
        <input required maxLength={80} placeholder="Check-up" {...bind("name")} />
      </Field>
      <div className="columns">
        {NUMBERS.map(([field, label, least]) => (
          <Field key={field} label={label}>
            <input required type="number" min={least} {...bind(field)} />
          </Field>
        ))}
      </div>
    </FormDialog>
  );
}
