import { Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../../kit";

interface RowsProps<T> {
  legend: string;
  /** What one row is, such as "result". */
  thing: string;
  rows: T[];
  blank: T;
  onChange: (rows: T[]) => void;
  children: (row: T, change: (changes: Partial<T>) => void) => ReactNode;
}

/** A list in a form that rows are added to and taken from. */
export function Rows<T>({ legend, thing, rows, blank, onChange, children }: RowsProps<T>) {
  return (
    <fieldset className="calls-rows">
      <legend>{legend}</legend>
      {rows.map((row, place) => (
        <div key={place} className="row">
          {children(row, (changes) => onChange(rows.with(place, { ...row, ...changes })))}
          <Button quiet icon={X} label={`Remove this ${thing}`} onClick={() => onChange(rows.toSpliced(place, 1))} />
        </div>
      ))}
      <div>
        <Button icon={Plus} onClick={() => onChange([...rows, blank])}>
          Add a {thing}
        </Button>
      </div>
    </fieldset>
  );
}
