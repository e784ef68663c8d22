import { Phone } from "lucide-react";
import { Link } from "react-router";
import { api, type Schemas, useRead } from "../../api";
import { Card, Empty, Failure, Field, Loaded, Note, Paged, Select, Switch } from "../../kit";
import { useSetting } from "../../shared/recordForms";
import { ContactInput, lineTitle, useLines } from "../../shared/telephone";
import { EntryList } from "./EntryList";

const KINDS = [
  ["failed_transfer", "A caller asked for a person, and nobody answered"],
  ["missed_call", "Every missed call"],
  ["message", "Every message"],
  ["booking", "Every booking, move and cancellation"],
  ["question", "Every unanswered question"],
] as const;
const MINUTES = [5, 10, 15, 30, 60, 120];

export function Urgency() {
  return (
    <>
      <p className="muted">An urgent item is sent at once, and again until someone takes it in the inbox.</p>
      <Paged
        query={useLines()}
        empty={
          <Card>
            <Empty title="No lines yet" icon={Phone}>
              Each line has rules of its own. <Link to="/calls/lines">Add a line</Link> first.
            </Empty>
          </Card>
        }
      >
        {(all) => all.map((line) => <LineUrgency key={line.id} line={line} />)}
      </Paged>
    </>
  );
}

function LineUrgency({ line }: { line: Schemas["LineShown"] }) {
  const params = { path: { line_id: line.id } };
  const rules = useRead(["urgency", line.id], () => api.GET("/api/lines/{line_id}/urgency", { params }));
  const send = (body: Schemas["UrgencyRulesChange"]) => api.PATCH("/api/lines/{line_id}/urgency", { params, body });
  const change = useSetting(send);
  const toggle = (on: boolean, some: Schemas["UrgencySelection"]) =>
    change.mutate(on ? { add: some } : { remove: some });
  const written = (some: { field: string; value: string }[]) => some.map(({ field, value }) => `${field}=${value}`);
  return (
    <Card title={lineTitle(line)}>
      <Loaded query={rules}>
        {(shown) => (
          <>
            {shown.destinations.length === 0 && (
              <Note tone="warn">
                Urgent items are sent nowhere yet. <Link to="/settings/notifications">Add a destination</Link>.
              </Note>
            )}
            <div className="columns calls-wide-columns">
              <div className="stack">
                <Switch
                  label="The usual words"
                  hint={shown.usual.join(", ")}
                  checked={shown.usual_words}
                  onChange={(usual_words) => change.mutate({ usual_words })}
                />
                <EntryList
                  lineId={line.id}
                  legend="Your own words"
                  hint="Any form of a word counts, unless the caller denies it."
                  entries={shown.words.map((word) => ({ value: word, label: word }))}
                  add={(word) => send({ add: { words: [word] } })}
                  remove={(word) => send({ remove: { words: [word] } })}
                  input={(props) => <input maxLength={80} placeholder="A word or a phrase" {...props} />}
                />
                <EntryList
                  lineId={line.id}
                  legend="Contacts"
                  hint="Whatever comes from their numbers is urgent."
                  entries={shown.contacts.map(({ id, name }) => ({ value: id, label: name }))}
                  add={(who) => send({ add: { contacts: [who] } })}
                  remove={(id) => send({ remove: { contacts: [id] } })}
                  input={(props) => <ContactInput placeholder="A contact's name" {...props} />}
                />
              </div>
              <div className="stack">
                {KINDS.map(([kind, label]) => (
                  <Switch
                    key={kind}
                    label={label}
                    checked={shown.kinds.includes(kind)}
                    onChange={(on) => toggle(on, { kinds: [kind] })}
                  />
                ))}
                {[...new Set(written([...shown.possible_answers, ...shown.answers]))].map((answer) => (
                  <Switch
                    key={answer}
                    label={`The answer “${answer.replace("=", ": ")}”`}
                    checked={written(shown.answers).includes(answer)}
                    onChange={(on) => toggle(on, { answers: [answer] })}
                  />
                ))}
                <Field
                  label="Send it again after"
                  hint={shown.destinations.join(", ") && `To ${shown.destinations.join(", ")}.`}
                >
                  <Select
                    value={String(shown.repeat_minutes)}
                    options={Object.fromEntries([...MINUTES, shown.repeat_minutes].map((n) => [n, `${n} minutes`]))}
                    onChange={change.choose("repeat_minutes", Number)}
                  />
                </Field>
                <Failure error={change.error} />
              </div>
            </div>
          </>
        )}
      </Loaded>
    </Card>
  );
}
