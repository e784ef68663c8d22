import { Link2, Plus, RefreshCw, Rss, Trash2 } from "lucide-react";
import { useState } from "react";
import { api, type Schemas, useAction } from "../../api";
import {
  Button,
  Card,
  ConfirmButton,
  Copyable,
  Dialog,
  Done,
  Facts,
  Failure,
  Field,
  FormDialog,
  Paged,
  useForm,
  When,
} from "../../kit";
import { RenameButton } from "../../shared/RenameButton";
import { useRecordForm, useSave } from "../../shared/recordForms";
import { useConsole } from "../../shell/context";
import { Remarks, useCalendars } from "./parts";

type Calendar = Schemas["Calendar"];

export function Calendars() {
  const [adding, setAdding] = useState(false);
  return (
    <>
      <div className="row spread">
        <p className="muted grow">Lines that book in the same calendar share its time.</p>
        <Button icon={Plus} onClick={() => setAdding(true)}>
          Add a calendar
        </Button>
      </div>
      <Paged query={useCalendars()} empty={null}>
        {(all) => all.map((calendar) => <CalendarCard key={calendar.id} calendar={calendar} />)}
      </Paged>
      {adding && <NewCalendar onClose={() => setAdding(false)} />}
    </>
  );
}

function CalendarCard({ calendar }: { calendar: Calendar }) {
  const params = { path: { calendar_id: calendar.id } };
  const [connecting, setConnecting] = useState(false);
  const check = useAction(() => api.POST("/api/calendars/{calendar_id}/check", { params }));
  const disconnect = useAction(() => api.DELETE("/api/calendars/{calendar_id}/connection", { params }));
  const remove = useAction(() => api.DELETE("/api/calendars/{calendar_id}", { params }));
  return (
    <Card
      title={calendar.name}
      about={calendar.url ? "On a CalDAV server. Its other events block time." : "Built in. It needs no set-up."}
      actions={
        calendar.name !== "main" && (
          <>
            <RenameButton
              name={calendar.name}
              rename={(body) => api.PATCH("/api/calendars/{calendar_id}", { params, body })}
            />
            <ConfirmButton
              icon={Trash2}
              label={`Remove ${calendar.name}`}
              question={`Remove ${calendar.name}?`}
              consequence="Its past bookings are erased here. Events on a CalDAV server stay."
              confirm="Remove calendar"
              action={remove}
            />
          </>
        )
      }
    >
      <Remarks of={calendar.problem ? [calendar.problem] : []} />
      {calendar.url && (
        <Facts
          of={{
            Address: calendar.url,
            Username: calendar.username,
            Checked: calendar.checked_at && <When at={calendar.checked_at} />,
          }}
        />
      )}
      <div className="row">
        <Button icon={Link2} onClick={() => setConnecting(true)}>
          {calendar.url ? "Connect again" : "Connect to CalDAV"}
        </Button>
        {calendar.url && (
          <>
            <Button icon={RefreshCw} busy={check.isPending} onClick={() => check.mutate()}>
              Check now
            </Button>
            <ConfirmButton
              question={`Disconnect ${calendar.name}?`}
              consequence="Its bookings stay, here and on the server. The server's other events no longer block time."
              confirm="Disconnect"
              action={disconnect}
            >
              Disconnect
            </ConfirmButton>
          </>
        )}
        <Feed calendar={calendar} />
      </div>
      <Failure error={check.error} />
      {connecting && <Connect calendar={calendar} onClose={() => setConnecting(false)} />}
    </Card>
  );
}

function Feed({ calendar }: { calendar: Calendar }) {
  const params = { path: { calendar_id: calendar.id } };
  const [url, setUrl] = useState<string>();
  const replace = useAction(
    () => api.POST("/api/calendars/{calendar_id}/feed", { params }),
    (feed) => setUrl(feed.url),
  );
  const turnOff = useAction(() => api.DELETE("/api/calendars/{calendar_id}/feed", { params }));
  const close = () => setUrl(undefined);
  return (
    <>
      {calendar.has_feed ? (
        <>
          <ConfirmButton
            danger={false}
            icon={Rss}
            question="Replace the feed's address?"
            consequence="Whatever subscribes to the old address gets no more bookings."
            confirm="Replace address"
            action={replace}
          >
            Replace the feed
          </ConfirmButton>
          <ConfirmButton
            question="Turn the feed off?"
            consequence="Its address stops working for good."
            confirm="Turn off"
            action={turnOff}
          >
            Turn the feed off
          </ConfirmButton>
        </>
      ) : (
        <>
          <Button icon={Rss} busy={replace.isPending} onClick={() => replace.mutate()}>
            Make a private feed
          </Button>
          <Failure error={replace.error} />
        </>
      )}
      {url && (
        <Dialog title="Your private feed" onClose={close}>
          <p>
            Subscribe to this in your calendar program. Whoever has it can read your bookings, and it is not shown
            again.
          </p>
          <Copyable label="The feed's address" text={url} />
          <Done onClose={close} />
        </Dialog>
      )}
    </>
  );
}

function Connect({ calendar, onClose }: { calendar: Calendar; onClose: () => void }) {
  const form = useRecordForm(calendar, (calendar) => ({
    url: calendar.url ?? "",
    username: calendar.username ?? "",
    password: "",
    choose: "",
  }));
  const { values, bind } = form;
  const reach = useConsole().me.account.is_operator
    ? "It may be on the server itself or on its network."
    : "It has to be public. The operator adds private ones.";
  const connect = useSave(
    form,
    (seen) =>
      api.PUT("/api/calendars/{calendar_id}/connection", {
        params: { path: { calendar_id: calendar.id } },
        body: { ...values, seen },
      }),
    onClose,
  );
  return (
    <FormDialog title="Connect to CalDAV" submit="Connect" action={connect} onSubmit={connect.mutate} onClose={onClose}>
      <Field label="Address" hint={`Of the server or of one calendar. ${reach}`}>
        <input required inputMode="url" placeholder="https://cloud.example.com" {...bind("url")} />
      </Field>
      <Field label="Username">
        <input required autoComplete="off" {...bind("username")} />
      </Field>
      <Field label="Password" hint="Many providers need an app password.">
        <input required type="password" autoComplete="new-password" {...bind("password")} />
      </Field>
      <Field label="Its name on the server" hint="Only if you have several calendars there.">
        <input {...bind("choose")} />
      </Field>
    </FormDialog>
  );
}

function NewCalendar({ onClose }: { onClose: () => void }) {
  const { values, bind } = useForm({ name: "" });
  const add = useAction(() => api.POST("/api/calendars", { body: values }), onClose);
  return (
    <FormDialog title="A calendar" submit="Add calendar" action={add} onSubmit={add.mutate} onClose={onClose}>
      <Field label="Name" hint="Then choose it for a line, under Services.">
        <input required maxLength={80} {...bind("name")} />
      </Field>
    </FormDialog>
  );
}
