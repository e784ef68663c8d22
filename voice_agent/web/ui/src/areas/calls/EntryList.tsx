import { Plus, X } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { type Answer, useAction } from "../../api";
import { Button, Failure, Unsent, useOutbox } from "../../kit";

interface EntryListProps {
  /** The line that the list belongs to, if it is a line's. */
  lineId?: string;
  legend: string;
  hint: string;
  entries: { value: string; label: string }[];
  add: (typed: string) => Answer<unknown>;
  remove: (value: string) => Answer<unknown>;
  input: (props: ComponentProps<"input"> & { value: string }) => ReactNode;
}

/** A list whose every addition and removal is saved at once. */
export function EntryList({ lineId, legend, hint, entries, add, remove, input }: EntryListProps) {
  const next = useOutbox([lineId, legend], add);
  const removing = useAction(remove);
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        next.submit();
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
            ...next.bind,
          })}
          <Button type="submit" icon={Plus}>
            Add
          </Button>
        </div>
        <Unsent of={next} />
        <Failure error={removing.error} />
      </fieldset>
    </form>
  );
}
