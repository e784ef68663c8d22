import { ArrowUp, ClipboardList, Pencil, Phone, Plus, X } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { type Answer, api, type Schemas, useAction, useRead } from "../../api";
import { Badge, Button, Card, Empty, Failure, Field, FormDialog, Loaded, Paged, Select, Switch } from "../../kit";
import { useRecordForm, useSave } from "../../shared/recordForms";
import { lineTitle, useLines } from "../../shared/telephone";

type IntakeField = Schemas["IntakeLineIntake"]["fields"][number];
type Kind = IntakeField["kind"];

const KINDS: Record<Kind, string> = {
  name: "Name",
  birth_date: "Date of birth",
  reason: "Reason",
  address: "Address",
  phone: "Phone number",
  email: "Email",
  number: "A number",
  yes_no: "Yes or no",
  choice: "A choice",
  text: "Text",
};
// Under these names the agent has a question of its own, in each language.
const STANDARD: Kind[] = ["name", "birth_date", "reason", "address", "phone", "email"];
const PURPOSES = { both: "Messages and bookings", messages: "Messages", bookings: "Bookings" };
const NEW: IntakeField = { name: "name", kind: "name", choices: [], required: true, asked_for: "both", question: "" };

export function Intake() {
  return (
    <>
      <p className="muted">
        The agent asks for these with a message or a booking, and reads them back. What the caller confirms is kept even
        without a written record of the call.
      </p>
      <Paged
        query={useLines()}
        empty={
          <Card>
            <Empty title="No lines yet" icon={Phone}>
              Each line has fields of its own. <Link to="/calls/lines">Add a line</Link> first.
            </Empty>
          </Card>
        }
      >
        {(all) => all.map((line) => <LineIntake key={line.id} line={line} />)}
      </Paged>
    </>
  );
}

function LineIntake({ line }: { line: Schemas["LineShown"] }) {
  const params = { path: { line_id: line.id } };
  const intake = useRead(["intake", line.id], () => api.GET("/api/lines/{line_id}/intake", { params }));
  const send: Send = (fields, seen) => api.PUT("/api/lines/{line_id}/intake", { params, body: { fields, seen } });
  const change = useAction((fields: IntakeField[]) => send(fields, intake.data));
  // The place of the field that is being edited. Past the last, it is a new one.
  const [editing, setEditing] = useState<number>();
  return (
    <Loaded query={intake}>
      {({ fields }) => (
        <Card
          title={lineTitle(line)}
          actions={
            <Button icon={Plus} onClick={() => setEditing(fields.length)}>
              Add a field
            </Button>
          }
        >
          <Failure error={change.error} />
          {fields.length === 0 ? (
            <Empty title="This line asks for nothing" icon={ClipboardList}>
              Add a name or a date of birth, for example.
            </Empty>
          ) : (
            <ul className="list">
              {fields.map((field, place) => (
                <li key={field.name} className="row">
                  <div className="stack tight grow">
                    <div className="row">
                      <span className="title text">{field.name}</span>
                      {!field.required && <Badge>Optional</Badge>}
                    </div>
                    <span className="muted small text">
                      {[field.choices.join(", ") || KINDS[field.kind], PURPOSES[field.asked_for], field.question]
                        .filter(Boolean)
                        .join(" · ")}
                    </span>
                  </div>
                  <div className="row">
                    <Button
                      quiet
                      icon={ArrowUp}
                      label={`Ask for ${field.name} earlier`}
                      disabled={place === 0 || change.isPending}
                      onClick={() => change.mutate(fields.toSpliced(place, 1).toSpliced(place - 1, 0, field))}
                    />
                    <Button quiet icon={Pencil} label={`Edit ${field.name}`} onClick={() => setEditing(place)} />
                    <Button
                      quiet
                      icon={X}
                      label={`Remove ${field.name}`}
                      disabled={change.isPending}
                      onClick={() => change.mutate(fields.toSpliced(place, 1))}
                    />
                  </div>
                </li>
              ))}
            </ul>
          )}
          {editing !== undefined && (
            <FieldForm
              lineId={line.id}
              fields={fields}
              place={editing}
              send={send}
              onClose={() => setEditing(undefined)}
            />
          )}
        </Card>
      )}
    </Loaded>
  );
}

type Send = (fields: IntakeField[], seen?: { fields: IntakeField[] }) => Answer<unknown>;

interface FieldFormProps {
  lineId: string;
  fields: IntakeField[];
  place: number;
  send: Send;
  onClose: () => void;
}

function FieldForm({ lineId, fields, place, send, onClose }: FieldFormProps) {
  const [field] = useState(fields[place]);
  // By its name, since the others may have been moved meanwhile.
  const isIt = (one: IntakeField) => one.name === field?.name;
  const form = useRecordForm({ fields }, ({ fields }) => {
    const stored = fields.find(isIt) ?? field;
    return { ...(stored ?? NEW), choices: stored?.choices.join(", ") ?? "" };
  });
  const { values, set, bind } = form;
  const choices = values.kind === "choice" ? values.choices.split(",").filter((one) => one.trim()) : [];
  const saving = useSave(
    form,
    (seen) => {
      const at = seen.fields.findIndex(isIt);
      return send(seen.fields.toSpliced(at < 0 ? seen.fields.length : at, 1, { ...values, choices }), seen);
    },
    onClose,
  );
  const choose = (kind: Kind) => {
    const named = values.name && values.name !== values.kind;
    set({ kind, name: named ? values.name : STANDARD.includes(kind) ? kind : "" });
  };
  return (
    <FormDialog
      about={`${lineId} ${field?.name ?? ""}`}
      title={field ? "Edit the field" : "Add a field"}
      submit="Save"
      action={saving}
      onSubmit={saving.mutate}
      onClose={onClose}
    >
      <Field label="Type">
        <Select value={values.kind} options={KINDS} onChange={choose} />
      </Field>
      <Field label="Field name" hint="Callers hear a name of your own in the read-back, such as “customer number”.">
        <input required maxLength={40} {...bind("name")} />
      </Field>
      {values.kind === "choice" && (
        <Field label="Choices" hint="Two to nine, with commas between.">
          <input required placeholder="public, private" {...bind("choices")} />
        </Field>
      )}
      <Field label="Question" hint="Leave it empty for the agent's own, which follows the caller's language.">
        <input maxLength={300} {...bind("question")} />
      </Field>
      <Field label="Asked with">
        <Select value={values.asked_for} options={PURPOSES} onChange={(asked_for) => set({ asked_for })} />
      </Field>
      <Switch
        label="Required"
        hint="A caller who cannot give it still leaves their message."
        checked={values.required}
        onChange={(required) => set({ required })}
      />
    </FormDialog>
  );
}
