import { SearchIcon } from "lucide-react";
import type { Schemas } from "../../api";
import { Button, Field, Select, useFilters, useForm } from "../../kit";
import { SourceFilters } from "./SourceFilters";

const KINDS: Record<Schemas["HistoryRecordCategory"] | "", string> = {
  "": "All records",
  transcript: "Turns",
  message: "Messages",
  session: "Conversations",
  tool: "Tool calls",
  error: "Errors",
  run: "Runs",
};

export function HistoryFilters() {
  const { get, set } = useFilters();
  const given = (name: string) => get(name) ?? "";
  const { values, bind } = useForm({
    text: given("text"),
    contact: given("contact"),
    tool: given("tool"),
    since: given("since"),
    until: given("until"),
  });
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        set(values);
      }}
    >
      <div className="row">
        <input
          type="search"
          className="grow"
          aria-label="Words"
          placeholder='Words, or "a phrase"'
          maxLength={200}
          {...bind("text")}
        />
        <SourceFilters typed={values} />
        <Select<string>
          aria-label="Kind of record"
          value={given("category")}
          options={KINDS}
          onChange={(category) => set({ ...values, category })}
        />
      </div>
      <div className="calls-filters">
        <Field label="With">
          <input placeholder="A name or number" {...bind("contact")} />
        </Field>
        <Field label="Tool">
          <input placeholder="A name, or server/*" {...bind("tool")} />
        </Field>
        <Field label="From">
          <input type="date" {...bind("since")} />
        </Field>
        <Field label="To">
          <input type="date" {...bind("until")} />
        </Field>
        <Button type="submit" icon={SearchIcon}>
          Search
        </Button>
      </div>
    </form>
  );
}
