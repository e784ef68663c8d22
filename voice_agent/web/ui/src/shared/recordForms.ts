// Forms that edit a stored record. Each sends the record that it began from as `seen`, and the server refuses the
// save if that has changed since. What was typed then stays, and can be combined with the newer record.

import { useState } from "react";
import { type Answer, ApiError, useAction } from "../api";
import { useForm, useKeptForm } from "../kit";
import { outcomeOf } from "../kit/actions";
import { useConsole } from "../shell/context";

type Fields = Record<string, unknown>;

const KEEP = "Keep my changes";
const DISCARD = "Discard my changes";

const isFields = (value: unknown): value is Fields => !!value && typeof value === "object" && !Array.isArray(value);
const same = (one: unknown, other: unknown) => JSON.stringify(one) === JSON.stringify(other);

/** `current` has only the fields that the route saves, and of a line only some options. */
function updated<R>(record: R, current: Fields): R {
  const { options } = record as Fields;
  const both = isFields(options) && isFields(current.options) && { options: { ...options, ...current.options } };
  return { ...record, ...current, ...both };
}

/** Mine where I changed something, and theirs elsewhere. */
export function combined<T>(base: T, mine: T, theirs: T): T {
  if (same(base, mine)) return theirs;
  if (!isFields(base) || !isFields(mine) || !isFields(theirs)) return mine;
  const names = Object.keys({ ...theirs, ...mine });
  return Object.fromEntries(names.map((name) => [name, combined(base[name], mine[name], theirs[name])])) as T;
}

/** The newer texts that keeping mine would replace, since the form does not show them. */
function overlap(base: object, mine: object, theirs: object): string {
  const at = (values: object, name: string) => (values as Fields)[name];
  return Object.entries(theirs)
    .filter(([name, now]) => typeof now === "string" && name in mine && !name.endsWith("_id"))
    .filter(([name, now]) => new Set([at(base, name) ?? "", at(mine, name), now]).size === 3)
    .map(([name, now]) => ` You changed the ${name.replaceAll("_", " ")} too. It is now “${now.slice(0, 300)}”.`)
    .join("");
}

function offering(error: ApiError, both: string, keep: () => void, discard: () => void) {
  const remedy = `Keep your changes to add them to the newer version, then save again.${both}`;
  const choices = [
    { label: KEEP, act: keep },
    { label: DISCARD, act: discard },
  ];
  return new ApiError(error.code, error.message, remedy, error.current, choices);
}

/**
 * `useAction` for selects that save as they are chosen. After a conflict they show the newer choice.
 * A switch needs no `seen`: a stale one can only repeat the newer change.
 */
export function useSetting<Change extends object>(send: (body: Change & { seen?: Fields }) => Answer<unknown>) {
  const save = useAction(send);
  /** A select's `onChange`. `stored` turns one of its options into the field's value as it is read. */
  const choose =
    <T extends string>(field: keyof Change & string, stored: (option: T) => unknown = (option) => option || null) =>
    (chosen: T, before: T) =>
      save.mutate({ [field]: stored(chosen) ?? chosen, seen: { [field]: stored(before) } } as Change);
  return { ...save, choose };
}

/** `useForm` for a record, or for a new one if there is none. `seen` and its values, `first`, stay as the form opened. */
export function useRecordForm<R, T extends object>(record: R, valuesOf: (record: R) => T) {
  const [{ seen, first }, setBase] = useState(() => ({ seen: record, first: valuesOf(record) }));
  const form = useForm(first);
  const take = (newer: R, values = valuesOf(newer)) => {
    setBase({ seen: newer, first: valuesOf(newer) });
    form.set(values);
  };
  return { ...form, seen, first, valuesOf, take };
}

/** `useAction` for the form's save. `send` puts `seen` into the body. */
export function useSave<R, T extends object, Saved>(
  form: ReturnType<typeof useRecordForm<R, T>>,
  send: (seen: R) => Answer<Saved>,
  done?: (saved: Saved) => void,
) {
  const { seen, first, values, valuesOf, take } = form;
  const save = useAction(() => send(seen), done);
  if (!save.error?.current) return save;
  const newer = updated(seen, save.error.current);
  const theirs = valuesOf(newer);
  const goOn = (values: T) => () => {
    take(newer, values);
    save.reset();
  };
  const error = offering(
    save.error,
    overlap(first, values, theirs),
    goOn(combined(first, values, theirs)),
    goOn(theirs),
  );
  return { ...save, error };
}

interface Editing<T, Saved> {
  /** A line's id, say. By default the form is the agent's. */
  about?: string;
  done?: (saved: Saved) => void;
  /** For a part with several entries: mine together with the newer ones. */
  merge?: (typed: Partial<T>, seen: Fields, current: Fields) => Partial<T>;
}

/** A page's form for a record whose fields are named as its parts. Only what was typed is sent, and can conflict. */
export function useRecordEdits<T extends object, Saved>(
  record: Record<keyof NoInfer<T>, unknown>,
  stored: T,
  send: (typed: Partial<T>, seen: Fields) => Answer<Saved>,
  { about, done, merge }: Editing<T, Saved> = {},
) {
  const agent = useConsole().agent?.id;
  const form = useKeptForm(about ?? agent, stored, record);
  const { typed, seen } = form;
  const save = useAction((draft: { typed: Partial<T>; seen: Fields }) => send(draft.typed, draft.seen), done);
  // Not `mutate`'s own callback, which is not called once the page has been left.
  const submit = () => void outcomeOf(() => save.mutate(form))?.then((succeeded) => succeeded && form.saved(typed));
  const discard = () => {
    form.discard();
    save.reset();
  };
  const current = save.error?.current;
  if (!save.error || !current) return { ...form, save, submit, discard };
  const keep = () => {
    form.set(merge?.(typed, seen, current) ?? {}, current);
    save.reset();
  };
  const error = offering(save.error, overlap(seen, typed, current), keep, discard);
  return { ...form, save: { ...save, error }, submit, discard };
}

/** `useAction` for a dialog that saves an entry by its name. `held` is what the list that it opened over has of it. */
export function useEntrySave<Entry, Saved>(
  listed: Entry[],
  name: string,
  held: (entries: Entry[]) => Fields,
  send: (seen: Fields) => Answer<Saved>,
  onClose: () => void,
) {
  const [entries] = useState(listed);
  const [newer, setNewer] = useState<Record<string, Fields>>({});
  const save = useAction((_name: string) => send(newer[name] ?? held(entries)), onClose);
  const submit = () => save.mutate(name);
  const current = save.error?.current;
  if (!save.error || !current) return { ...save, submit };
  const keep = () => {
    setNewer({ ...newer, [save.variables]: current });
    save.reset();
  };
  return { ...save, submit, error: offering(save.error, "", keep, onClose) };
}
