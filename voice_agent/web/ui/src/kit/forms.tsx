import { Check, Copy, Plus, X } from "lucide-react";
import { type ComponentProps, type ReactNode, useId, useRef, useState } from "react";
import { useSearchParams } from "react-router";
import { zoneName } from "../shared/zones";
import { Button } from "./controls";
import { Failure } from "./states";

/** A form's values, and `bind(name)` for the props of a text input. */
export function useForm<T extends object>(initial: T) {
  const [values, setValues] = useState(initial);
  const set = (changes: Partial<T>) => setValues((before) => ({ ...before, ...changes }));
  const bind = (name: keyof T) => ({
    value: String(values[name] ?? ""),
    onChange: (event: { target: { value: string } }) => set({ [name]: event.target.value } as Partial<T>),
  });
  return { values, set, bind };
}

/** Filters live in the address, so that other pages can link to them and Back finds a list as it was left. */
export function useFilters() {
  const [given, setGiven] = useSearchParams();
  const get = <T extends string = string>(name: string) => (given.get(name) || undefined) as T | undefined;
  const set = (changes: Record<string, string>) => {
    // From the address itself, since a change of a moment ago may not have been rendered yet.
    const all = Object.entries({ ...Object.fromEntries(new URLSearchParams(location.search)), ...changes });
    setGiven(
      all.filter(([, value]) => value),
      { replace: true },
    );
  };
  return { get, set, key: given.toString() };
}

interface EditFormProps {
  edits: {
    save: { isPending: boolean; isSuccess: boolean; error: Error | null };
    submit: () => void;
    discard: () => void;
    changed: boolean;
  };
  children: ReactNode;
}

export function EditForm({ edits: { save, submit, discard, changed }, children }: EditFormProps) {
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        submit();
      }}
    >
      {children}
      <Failure error={save.error} />
      <div className="row end">
        <span className="muted small" role="status">
          {changed ? "Unsaved changes" : save.isSuccess && "Saved"}
        </span>
        {changed && !save.isPending && <Button onClick={discard}>Cancel</Button>}
        <Button type="submit" primary disabled={!changed} busy={save.isPending}>
          Save
        </Button>
      </div>
    </form>
  );
}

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
    <fieldset className="rows" data-rows={rows.length}>
      <legend>{legend}</legend>
      {rows.map((row, place) => (
        <div key={place} className="row">
          {children(row, (changes) => onChange(rows.with(place, { ...row, ...changes })))}
          <Button
            quiet
            icon={X}
            data-row="remove"
            label={`Remove this ${thing}`}
            onClick={() => onChange(rows.toSpliced(place, 1))}
          />
        </div>
      ))}
      <div>
        <Button icon={Plus} data-row="add" onClick={() => onChange([...rows, blank])}>
          Add a {thing}
        </Button>
      </div>
    </fieldset>
  );
}

/** An input that offers values, and takes others too. Each offer may have a note. */
export function Suggesting({
  offers,
  ...input
}: ComponentProps<"input"> & { offers: [value: string, note?: string][] }) {
  const list = useId();
  return (
    <>
      <input list={list} autoComplete="off" {...input} />
      <datalist id={list}>
        {[...new Map(offers as [string, string | undefined][])].map(([value, note]) => (
          <option key={value} value={value} label={note} />
        ))}
      </datalist>
    </>
  );
}

export function TimeZoneInput({ value, placeholder = "", ...input }: ComponentProps<"input"> & { value: string }) {
  const offers = Intl.supportedValuesOf("timeZone").map((zone): [string] => [zoneName(zone)]);
  return <Suggesting offers={offers} value={zoneName(value)} placeholder={zoneName(placeholder)} {...input} />;
}

/** A secret that is shown once. */
export function Copyable({ label, text }: { label: string; text: string }) {
  const input = useRef<HTMLInputElement>(null);
  const [copied, setCopied] = useState<boolean>();
  const copy = async () => {
    input.current?.select();
    try {
      await navigator.clipboard.writeText(text);
      setCopied(true);
    } catch {
      // A page that is served over plain HTTP from another machine has no clipboard.
      setCopied(false);
    }
  };
  return (
    <>
      <div className="row">
        <input
          ref={input}
          className="grow mono"
          aria-label={label}
          readOnly
          value={text}
          onFocus={(event) => event.target.select()}
        />
        <Button primary icon={copied ? Check : Copy} onClick={copy}>
          {copied ? "Copied" : "Copy"}
        </Button>
      </div>
      {copied === false && <p role="alert">This browser would not copy it. It is selected: copy it by hand.</p>}
    </>
  );
}
