import { BellRing, Plus } from "lucide-react";
import { useState } from "react";
import { api, type Schemas, useAction, usePages } from "../../api";
import {
  Badge,
  Button,
  Card,
  ConfirmButton,
  Empty,
  Failure,
  Field,
  FormDialog,
  Note,
  Paged,
  WithCode,
} from "../../kit";
import { useRecordForm, useSave } from "../../shared/recordForms";
import { AddDestination } from "./AddDestination";
import { DestinationChoices, EVENTS } from "./DestinationChoices";

type Destination = Schemas["Destination"];

export function useDestinations() {
  return usePages(["destinations"], (cursor) => api.GET("/api/destinations", { params: { query: { cursor } } }), {
    everyMs: 5000,
  });
}

export function Destinations() {
  const [adding, setAdding] = useState(false);
  return (
    <Card
      title="Where you are told"
      about="Addresses and passwords are stored encrypted, and never shown whole again."
      actions={
        <Button primary icon={Plus} onClick={() => setAdding(true)}>
          Add a destination
        </Button>
      }
    >
      <Paged
        query={useDestinations()}
        empty={
          <Empty icon={BellRing} title="Nothing is sent yet">
            Get messages, bookings and missed calls by email, SMS, ntfy, Telegram or Slack.
          </Empty>
        }
      >
        {(items) => (
          <ul className="list">
            {items.map((one) => (
              <Row key={one.id} of={one} />
            ))}
          </ul>
        )}
      </Paged>
      {adding && <AddDestination onClose={() => setAdding(false)} />}
    </Card>
  );
}

function Row({ of }: { of: Destination }) {
  const params = { path: { destination_id: of.id } };
  const test = useAction(() => api.POST("/api/destinations/{destination_id}/test", { params }));
  const remove = useAction(() => api.DELETE("/api/destinations/{destination_id}", { params }));
  const [editing, setEditing] = useState(false);
  const told = [
    ...of.events.map((kind) => EVENTS[kind]),
    of.digest_at && `Digest at ${of.digest_at.slice(0, 5)}`,
    of.lines.length > 0 && "Chosen lines only",
  ];
  return (
    <li className="stack tight">
      <div className="row">
        <div className="grow">
          <strong className="text">{of.name}</strong> <span className="muted text">{of.shown}</span>{" "}
          {of.failed > 0 && <Badge tone="bad">{of.failed} not sent</Badge>}
          <p className="muted small">{told.filter(Boolean).join(" · ") || "Nothing"}</p>
        </div>
        <div className="row">
          <Button aria-label={`Send a test to ${of.name}`} busy={test.isPending} onClick={() => test.mutate()}>
            Send a test
          </Button>
          <Button aria-label={`Change ${of.name}`} onClick={() => setEditing(true)}>
            Change
          </Button>
          <ConfirmButton
            aria-label={`Remove ${of.name}`}
            question={`Remove ${of.name}?`}
            consequence="What still waits for it is not sent."
            confirm="Remove"
            action={remove}
          >
            Remove
          </ConfirmButton>
        </div>
      </div>
      <Failure error={test.error} />
      {test.isSuccess && !of.problem && <Note tone="good">The test was sent.</Note>}
      {!test.error && of.problem && (
        <Note tone="bad">
          <WithCode text={`The latest attempt failed. ${of.problem}`} />
        </Note>
      )}
      {editing && <Change of={of} onClose={() => setEditing(false)} />}
    </li>
  );
}

function Change({ of, onClose }: { of: Destination; onClose: () => void }) {
  const form = useRecordForm(of, (of) => ({
    name: of.name,
    events: of.events,
    lines: of.lines,
    digest_at: of.digest_at?.slice(0, 5) ?? "",
  }));
  const { values, set, bind } = form;
  const params = { path: { destination_id: of.id } };
  // Unless they were changed, the lines may include one that has been removed.
  const body = { ...values, lines: values.lines.join() === form.seen.lines.join() ? undefined : values.lines };
  const save = useSave(
    form,
    (seen) => api.PATCH("/api/destinations/{destination_id}", { params, body: { ...body, seen } }),
    onClose,
  );
  return (
    <FormDialog
      title={`Change ${of.name}`}
      submit="Save"
      action={save}
      onSubmit={() => save.mutate()}
      onClose={onClose}
    >
      <Field label="Name">
        <input required maxLength={32} {...bind("name")} />
      </Field>
      <DestinationChoices values={values} set={set} />
    </FormDialog>
  );
}
