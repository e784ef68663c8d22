import { Plus, X } from "lucide-react";
import { type ComponentProps, type ReactNode, useState } from "react";
import { type Answer, useAction } from "../../api";
import { Button, Failure } from "../../kit";

interface EntryListProps {
  legend: string;
  hint: string;
  entries: { value: string; label: string }[];
  add: (typed: string) => Answer<unknown>;
  remove: (value: string) => Answer<unknown>;
  input: (props: ComponentProps<"input"> & { value: string }) => ReactNode;
}

/** A list whose every addition and removal is saved at once. */
export function EntryList({ legend, hint, entries, add, remove, input }: EntryListProps) {
  const [typed, setTyped] = useState("");
  const adding = useAction(add, () => setTyped(""));
  const removing = useAction(remove);
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        adding.mutate(typed);
      }}
    >
      <fieldset className="rows">
        <legend>{legend}</legend>
        <span className="muted small">{hint}</span>
        {entries.map(({ value, label }) => (
          <div key={value} className="row spread">
            <span className="text">{label}</span>
            <Button quiet icon={X} label={`Remove ${label}`} onClick={() => removing.mutate(value)} />
          </div>
        ))}
        <div className="row">
          {input({
            required: true,
            className: "grow",
            "aria-label": `Add to: ${legend}`,
            value: typed,
            onChange: (event) => setTyped(event.target.value),
          })}
          <Button type="submit" icon={Plus} busy={adding.isPending}>
            Add
          </Button>
        </div>
        <Failure error={adding.error ?? removing.error} />
      </fieldset>
    </form>
  );
}
