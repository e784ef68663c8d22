import { PhoneForwarded } from "lucide-react";
import { useState } from "react";
import { api, type Schemas } from "../../api";
import { Button, FormDialog, listed, Note, phone, Rows, Switch } from "../../kit";
import { useRecordForm, useSave } from "../../shared/recordForms";
import { lineTitle } from "../../shared/telephone";

type Props = { line: Schemas["LineShown"] };

function listsOf({ options: { transfer_lists, transfer_order } }: Props["line"]) {
  return Object.entries(transfer_lists).sort(([a], [b]) => transfer_order.indexOf(a) - transfer_order.indexOf(b));
}

export function TransferLists({ line }: Props) {
  const [editing, setEditing] = useState(false);
  const lists = listsOf(line);
  return (
    <div className="row spread">
      <div className="grow text">
        {lists.map(([name, people]) => (
          <p key={name}>
            <span className="muted">Puts callers through to</span> {name}: {people.map(phone).join(", then ")}
          </p>
        ))}
        {!lists.length && <p className="muted">It rings nobody to put a caller through.</p>}
        {line.options.listen_in && line.options.consent !== "off" && (
          <p className="muted">You can listen in on callers who agree.</p>
        )}
      </div>
      <Button icon={PhoneForwarded} onClick={() => setEditing(true)}>
        Putting through
      </Button>
      {editing && <TransferForm line={line} onClose={() => setEditing(false)} />}
    </div>
  );
}

function TransferForm({ line, onClose }: Props & { onClose: () => void }) {
  const form = useRecordForm(line, (line) => ({
    lists: listsOf(line).map(([name, people]) => ({ name, people: people.join(", ") })),
    listen_in: line.options.listen_in,
  }));
  const { values, set } = form;
  const save = useSave(
    form,
    (seen) => {
      const lists = values.lists.map(({ name, people }) => ({ name, people: listed(people, /,/) }));
      const params = { path: { line_id: line.id } };
      return api.PATCH("/api/lines/{line_id}/transfers", { params, body: { ...values, lists, seen } });
    },
    onClose,
  );
  return (
    <FormDialog
      about={line.id}
      wide
      title={`Putting callers through on ${lineTitle(line)}`}
      submit="Save"
      action={save}
      onSubmit={save.mutate}
      onClose={onClose}
    >
      <p className="muted">
        The agent asks who is calling and why, and rings the people of a list in order until one accepts. Give numbers,{" "}
        <code>sip:</code> addresses or <code>console</code>, with commas between.
      </p>
      <Rows
        legend="Lists"
        thing="list"
        rows={values.lists}
        blank={{ name: "", people: "console" }}
        onChange={(lists) => set({ lists })}
      >
        {(row, change) => (
          <>
            <input
              required
              maxLength={80}
              aria-label="Whom callers ask for"
              placeholder="Sam, or sales"
              value={row.name}
              onChange={(event) => change({ name: event.target.value })}
            />
            <input
              required
              className="grow"
              aria-label="People to ring"
              placeholder="console, +12025550111"
              value={row.people}
              onChange={(event) => change({ people: event.target.value })}
            />
          </>
        )}
      </Rows>
      <Switch
        label="Let me listen in and take over"
        hint="The consent question then asks callers for that too."
        checked={values.listen_in}
        onChange={(listen_in) => set({ listen_in })}
      />
      {values.listen_in && line.options.consent === "off" && (
        <Note tone="warn">This line asks for no consent, so nobody can listen. Change that under Edit.</Note>
      )}
    </FormDialog>
  );
}
