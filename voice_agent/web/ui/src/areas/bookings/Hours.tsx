import { Plus, Trash2, X } from "lucide-react";
import { useState } from "react";
import { api, type Schemas, useAction, useRead } from "../../api";
import {
  Badge,
  Button,
  Card,
  ConfirmButton,
  Dialog,
  Done,
  EditForm,
  Failure,
  Field,
  FormDialog,
  Loaded,
  Switch,
  TimeZoneInput,
  useForm,
} from "../../kit";
import { useRecordEdits } from "../../shared/recordForms";
import { lineTitle } from "../../shared/telephone";
import { clockIn, dayIn, EachLine, type Line, Remarks } from "./parts";

type Shown = Schemas["HoursShown"];

function send(line: Line, body: Schemas["OpeningHoursChange"] & { seen?: Record<string, unknown> }) {
  return api.PATCH("/api/lines/{line_id}/hours", { params: { path: { line_id: line.id } }, body });
}

export function Hours() {
  return <EachLine>{(line) => <LineHours line={line} />}</EachLine>;
}

function LineHours({ line }: { line: Line }) {
  const params = { path: { line_id: line.id } };
  const hours = useRead(["hours", line.id], () => api.GET("/api/lines/{line_id}/hours", { params }), {
    everyMs: 60_000,
  });
  const remove = useAction(() => api.DELETE("/api/lines/{line_id}/hours", { params }));
  return (
    <Loaded query={hours}>
      {(shown) => (
        <Card
          title={lineTitle(line)}
          about={<State shown={shown} />}
          actions={
            shown.weekly && (
              <ConfirmButton
                icon={Trash2}
                label="Remove these hours"
                question="Remove these hours?"
                consequence="The line is then always open, and callers cannot book. Its holidays and exceptions go too."
                confirm="Remove hours"
                action={remove}
              />
            )
          }
        >
          <Remarks of={shown.remarks} />
          <div className="columns">
            <Weekly line={line} shown={shown} />
            {shown.weekly && (
              <div className="stack">
                <Exceptions line={line} shown={shown} />
                <WhileClosed line={line} shown={shown} />
              </div>
            )}
          </div>
        </Card>
      )}
    </Loaded>
  );
}

function State({ shown: { weekly, open, until, time_zone } }: { shown: Shown }) {
  if (!weekly) return "It has no hours, and so is always open.";
  return (
    <>
      <Badge tone={open ? "good" : undefined}>{open ? "Open" : "Closed"}</Badge>{" "}
      {until && `until ${dayIn(time_zone, until)}, ${clockIn(time_zone, until)}`}
    </>
  );
}

function Weekly({ line, shown }: { line: Line; shown: Shown }) {
  const stored = {
    weekly: shown.weekly?.replaceAll("; ", "\n") ?? null,
    time_zone: shown.has_own_time_zone ? shown.time_zone : "",
    holidays: shown.holidays,
    closed_greeting: shown.closed_greeting,
  };
  const edits = useRecordEdits(shown, stored, (typed, seen) => send(line, { ...typed, seen }), { about: line.id });
  return (
    <EditForm edits={edits}>
      <Remarks of={edits.save.data?.remarks.filter((one) => !shown.remarks.includes(one)) ?? []} />
      <Field label="Weekly hours" hint="A day that you leave out is closed.">
        <textarea
          required
          rows={4}
          maxLength={2000}
          placeholder={"Mon-Fri 9-12, 14-18\nSat 9am-1pm"}
          {...edits.bind("weekly")}
        />
      </Field>
      <Field label="Time zone" hint="Leave it empty for the account's.">
        <TimeZoneInput placeholder={shown.time_zone} {...edits.bind("time_zone")} />
      </Field>
      <Field label="Closed on the public holidays of" hint="A country, with its region if it has its own: US, DE-BY.">
        <input maxLength={80} {...edits.bind("holidays")} />
      </Field>
      <Field label="Greeting while closed" hint="Leave it empty for the usual one. When you open again is added.">
        <textarea rows={2} maxLength={500} {...edits.bind("closed_greeting")} />
      </Field>
    </EditForm>
  );
}

function Exceptions({ line, shown }: { line: Line; shown: Shown }) {
  const [adding, setAdding] = useState(false);
  const remove = useAction((dates: string) => send(line, { remove_exceptions: [dates] }));
  return (
    <fieldset className="rows">
      <legend>Exceptions and coming holidays</legend>
      {shown.exceptions.map(({ dates, hours }) => (
        <div key={dates} className="row">
          <span className="grow">
            {dates.replace("..", " to ")}: {hours}
          </span>
          <Button quiet icon={X} label={`Remove ${dates}`} onClick={() => remove.mutate(dates)} />
        </div>
      ))}
      {shown.coming_holidays.map(({ day, name }) => (
        <span key={day} className="muted">
          {day}: closed, {name}
        </span>
      ))}
      <Failure error={remove.error} />
      <div>
        <Button icon={Plus} onClick={() => setAdding(true)}>
          Add an exception
        </Button>
      </div>
      {adding && <NewException line={line} onClose={() => setAdding(false)} />}
    </fieldset>
  );
}

function NewException({ line, onClose }: { line: Line; onClose: () => void }) {
  const { values, bind } = useForm({ first: "", last: "", hours: "closed" });
  const dates = `${values.first}..${values.last || values.first}`;
  const add = useAction(
    () => send(line, { add_exceptions: { [dates]: values.hours } }),
    // Bookings on those days are named only in the answer to the change.
    (saved) => (saved.remarks.length ? setRemarks(saved.remarks) : onClose()),
  );
  const [remarks, setRemarks] = useState<string[]>();
  if (remarks) {
    return (
      <Dialog title="The exception is saved" onClose={onClose}>
        <Remarks of={remarks} />
        <Done onClose={onClose} />
      </Dialog>
    );
  }
  return (
    <FormDialog
      title="An exception"
      about={line.id}
      submit="Add exception"
      action={add}
      onSubmit={add.mutate}
      onClose={onClose}
    >
      <Field label="First day">
        <input required type="date" {...bind("first")} />
      </Field>
      <Field label="Last day" hint="Leave it empty for one day.">
        <input type="date" min={values.first} {...bind("last")} />
      </Field>
      <Field label="Hours on those days" hint="Such as 9-12, or closed.">
        <input required maxLength={200} {...bind("hours")} />
      </Field>
    </FormDialog>
  );
}

function WhileClosed({ line, shown }: { line: Line; shown: Shown }) {
  const change = useAction((body: Schemas["OpeningHoursChange"]) => send(line, body));
  const reach = useAction((always_reachable: string[]) => send(line, { always_reachable }));
  const chosen = reach.isPending ? reach.variables : shown.always_reachable;
  const targets = Object.keys({ ...line.options.transfer_lists, ...line.options.transfers });
  if (!targets.length) return null;
  const reachable = (name: string, wanted: boolean) =>
    targets.filter((one) => (one === name ? wanted : chosen.includes(one)));
  return (
    <fieldset className="rows">
      <legend>Transfers while closed</legend>
      {targets.map((name) => (
        <Switch
          key={name}
          label={`Put callers through to ${name}`}
          checked={chosen.includes(name)}
          onChange={(wanted) => reach.mutate(reachable(name, wanted))}
        />
      ))}
      <Switch
        label="Contacts still go straight through"
        hint="Those that you chose under Screening."
        checked={shown.straight_through_when_closed}
        onChange={(straight_through_when_closed) => change.mutate({ straight_through_when_closed })}
      />
      <Failure error={change.error ?? reach.error} />
    </fieldset>
  );
}
