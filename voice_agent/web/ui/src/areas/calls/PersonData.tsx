import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { useState } from "react";
import { api, data, type Got, queries, useAction, useRead } from "../../api";
import {
  Button,
  count,
  Dialog,
  Done,
  download,
  Failure,
  Field,
  FormDialog,
  Loaded,
  Note,
  phone,
  Switch,
  useForm,
  WithCode,
} from "../../kit";

interface Wanted {
  who: string;
  names: string[];
}

const KINDS: Record<Got<"HoldingPersonMention">["kind"], string> = {
  memory: "Memory",
  note: "Note or soul",
  plan: "Plan",
  schedule: "Reminder or task",
  chat: "Chat or run",
  turn: "Conversation",
  call: "Someone else's call",
  booking: "Booking",
  inbox_note: "Inbox note",
  contact: "Another contact",
  pronunciation: "Pronunciation",
};

interface PersonDataProps {
  /** A number or a contact's id. Without one it asks, beginning with `number`. */
  who?: string;
  number?: string;
  onClose: () => void;
}

/** What is held about one person, to export for them or to erase. */
export function PersonData({ who, number = "", onClose }: PersonDataProps) {
  const [wanted, setWanted] = useState<Wanted | undefined>(who ? { who, names: [] } : undefined);
  const [erased, setErased] = useState<Got<"ErasurePersonErased">>();
  const { values, bind } = useForm({ who: who && !/[a-z]/.test(who) ? who : number, name: "" });
  const finish = () => {
    onClose();
    void queries.invalidateQueries();
  };
  if (erased) return <Erased done={erased} onClose={finish} />;
  if (wanted)
    return <Held wanted={wanted} onBack={() => setWanted(undefined)} onErased={setErased} onClose={onClose} />;
  return (
    <FormDialog
      title="A caller's data"
      submit="Show what is held"
      action={{ isPending: false, error: null }}
      onSubmit={() => setWanted({ who: values.who, names: values.name.trim() ? [values.name] : [] })}
      onClose={onClose}
    >
      <Field label="Number, or a contact's name">
        <input required maxLength={200} placeholder="+1 202 555 0143" {...bind("who")} />
      </Field>
      <Field
        label="Their name"
        hint="Optional. It is looked for in your notes, and tells them from others on a shared phone."
      >
        <input maxLength={80} {...bind("name")} />
      </Field>
    </FormDialog>
  );
}

interface HeldProps {
  wanted: Wanted;
  onBack: () => void;
  onErased: (done: Got<"ErasurePersonErased">) => void;
  onClose: () => void;
}

function Held({ wanted, onBack, onErased, onClose }: HeldProps) {
  const [chosen, setChosen] = useState<Record<string, boolean>>({});
  const [asking, setAsking] = useState(false);
  const held = useRead(["person", wanted], () => api.POST("/api/people/show", { body: wanted }));
  const mentions = held.data?.mentions ?? [];
  const ids = (on: boolean) => mentions.filter(({ id }) => chosen[id] === on).map(({ id }) => id);
  const body = { ...wanted, keep: ids(false), also: ids(true) };
  // Not `useAction`: reading everything again would take away the contact that this dialog belongs to.
  const erase = useMutation({ mutationFn: () => data(api.POST("/api/people/erase", { body })), onSuccess: onErased });
  const save = useAction(
    () => api.POST("/api/people/export", { body, parseAs: "blob" }),
    (file) => download(file, "your-data.zip"),
  );
  const name = held.data ? phone(held.data.name) : "A caller's data";
  if (asking && held.data) {
    return (
      <FormDialog
        title={`Erase ${name}?`}
        submit="Erase for good"
        danger
        action={erase}
        onSubmit={() => erase.mutate()}
        onClose={() => setAsking(false)}
      >
        <p>This cannot be undone. If they have asked for a copy, export it first.</p>
        <Warnings of={held.data.warnings} />
      </FormDialog>
    );
  }
  return (
    <Dialog wide title={name} onClose={onClose}>
      <Loaded query={held}>
        {({ numbers, summary, warnings, stays }) => (
          <>
            <p className="muted">{numbers.map(phone).join(", ")}</p>
            <p>
              {summary
                ? `Held: ${summary}. Erasing also removes what was read out or learned from them.`
                : "There is no call, booking or contact of theirs."}
            </p>
            <Warnings of={warnings} />
            {mentions.length > 0 && (
              <>
                <h3>Where else they are named</h3>
                <p className="muted">
                  What is switched on counts as theirs. The rest may be about someone else, and stays.
                </p>
                {mentions.map(({ id, kind, text, certain }) => (
                  <Switch
                    key={id}
                    label={text}
                    hint={KINDS[kind]}
                    checked={chosen[id] ?? certain}
                    onChange={(on) => setChosen({ ...chosen, [id]: on })}
                  />
                ))}
              </>
            )}
            <Stays title="What erasing cannot reach" of={stays} />
          </>
        )}
      </Loaded>
      {save.isSuccess && <Note>Read it before you send it: your notes may speak of other people.</Note>}
      <Failure error={save.error} />
      <div className="row end">
        <Button onClick={onBack}>Change who</Button>
        {held.data && (held.data.summary || mentions.length > 0) && (
          <>
            <Button icon={Download} busy={save.isPending} onClick={() => save.mutate()}>
              Export for them
            </Button>
            <Button danger onClick={() => setAsking(true)}>
              Erase this person
            </Button>
          </>
        )}
      </div>
    </Dialog>
  );
}

function Erased({ done, onClose }: { done: Got<"ErasurePersonErased">; onClose: () => void }) {
  const mentions = done.erased_mentions.length;
  const gone = [done.summary, mentions ? count(mentions, "mention") : ""].filter(Boolean).join(", ");
  const ahead = done.upcoming_bookings.length;
  return (
    <Dialog title={`Erased ${phone(done.name)}`} onClose={onClose}>
      <p>{gone ? `Gone: ${gone}.` : "There was nothing to erase."}</p>
      {ahead > 0 && <Note tone="warn">They have not been told that {count(ahead, "appointment")} went too.</Note>}
      <Stays title="What had to stay" of={done.stays} />
      <Done onClose={onClose} />
    </Dialog>
  );
}

function Warnings({ of }: { of: string[] }) {
  return of.map((warning) => (
    <Note key={warning} tone="warn">
      <WithCode text={warning} />
    </Note>
  ));
}

function Stays({ title, of }: { title: string; of: string[] }) {
  return (
    <>
      <h3>{title}</h3>
      {of.map((reason) => (
        <p key={reason} className="muted">
          <WithCode text={reason} />
        </p>
      ))}
    </>
  );
}
