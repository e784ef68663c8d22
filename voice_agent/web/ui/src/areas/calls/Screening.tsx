import { Phone } from "lucide-react";
import { Link } from "react-router";
import { api, type Schemas, useRead } from "../../api";
import { Card, Empty, Failure, Field, Loaded, Note, Paged, phone, Select, Switch, WithCode } from "../../kit";
import { useSetting } from "../../shared/recordForms";
import { ContactInput, lineTitle, useLines } from "../../shared/telephone";
import { EntryList } from "./EntryList";

const WITHHELD = { answer: "Answer as usual", message: "Only take a message", refuse: "Refuse with a short sentence" };

export function Screening() {
  return (
    <>
      <p className="muted">A caller's number decides where their call goes. It can be faked, so it unlocks nothing.</p>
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
        {(all) => all.map((line) => <LineScreening key={line.id} line={line} />)}
      </Paged>
    </>
  );
}

function LineScreening({ line }: { line: Schemas["LineShown"] }) {
  const params = { path: { line_id: line.id } };
  const rules = useRead(["screening", line.id], () => api.GET("/api/lines/{line_id}/screening", { params }));
  const send = (body: Schemas["ScreeningChange"]) => api.PATCH("/api/lines/{line_id}/screening", { params, body });
  const change = useSetting(send);
  const lists = Object.keys(line.options.transfer_lists);
  return (
    <Card title={lineTitle(line)}>
      <Loaded query={rules}>
        {(shown) => (
          <>
            {shown.remarks.map((remark) => (
              <Note key={remark} tone="warn">
                <WithCode text={remark} />
              </Note>
            ))}
            <div className="columns calls-wide-columns">
              <div className="stack">
                <EntryList
                  lineId={line.id}
                  legend="Straight through"
                  hint="These contacts ring you without a question. If nobody takes the call, the agent answers."
                  entries={shown.straight_through.map(({ id, name }) => ({ value: id, label: name }))}
                  add={(who) => send({ add_straight_through: [who] })}
                  remove={(id) => send({ remove_straight_through: [id] })}
                  input={(props) => <ContactInput placeholder="A contact's name" {...props} />}
                />
                {lists.length > 0 && (
                  <Field label="They ring">
                    <Select
                      value={shown.ring ?? ""}
                      options={Object.fromEntries([["", "The first list"], ...lists.map((name) => [name, name])])}
                      onChange={change.choose("ring")}
                    />
                  </Field>
                )}
                <EntryList
                  lineId={line.id}
                  legend="Refused numbers"
                  hint="They are turned away unanswered. End a prefix with a star. A prefix does not refuse a contact."
                  entries={shown.refused.map((entry) => ({
                    value: entry,
                    label: entry.endsWith("*") ? entry : phone(entry),
                  }))}
                  add={(entry) => send({ add_refused: [entry] })}
                  remove={(entry) => send({ remove_refused: [entry] })}
                  input={(props) => <input maxLength={80} placeholder="+1 202 555 0143, or +1 900*" {...props} />}
                />
              </div>
              <div className="stack">
                <Field label="Withheld numbers">
                  <Select value={shown.withheld} options={WITHHELD} onChange={change.choose("withheld")} />
                </Field>
                <Switch
                  label="End silent calls"
                  hint="The caller is first asked to say something or press a key."
                  checked={shown.end_silent_calls}
                  onChange={(end_silent_calls) => change.mutate({ end_silent_calls })}
                />
                <Switch
                  label="End recorded sales calls"
                  hint="What sounds like a pitch is asked for a word or a key. Contacts are never asked."
                  checked={shown.end_sales_calls}
                  onChange={(end_sales_calls) => change.mutate({ end_sales_calls })}
                />
                <Failure error={change.error} />
              </div>
            </div>
          </>
        )}
      </Loaded>
    </Card>
  );
}
