// Forms that edit a stored record. Each sends the record that it began from as `seen`, and the server refuses the
// save if that has changed since. What was typed then stays, and can be combined with the newer record.

import { useRef, useState } from "react";
import { type Answer, ApiError, useAction } from "../api";
import { useEdits, useForm, type useKeptForm } from "../kit";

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
function combined<T>(base: T, mine: T, theirs: T): T {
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

/** `useSave` for a page's form, whose route answers with the record. It follows `record` until something is typed. */
export function useKeptSave<R, T extends object>(
  form: ReturnType<typeof useKeptForm<T>>,
  record: R,
  send: (seen: R) => Answer<R>,
  done: (saved: R) => void,
) {
  const seen = useRef(record);
  if (!form.changed) seen.current = record;
  const save = useAction(
    () => send(seen.current),
    (saved) => {
      seen.current = saved;
      done(saved);
    },
  );
  const submit = () => save.mutate(undefined, { onSuccess: () => form.saved(form.typed) });
  const current = save.error?.current;
  if (!save.error || !current) return { ...save, submit };
  const keep = () => {
    seen.current = updated(seen.current, current);
    save.reset();
  };
  const discard = () => {
    form.discard();
    save.reset();
  };
  return { ...save, submit, error: offering(save.error, "", keep, discard) };
}

/** `useEdits` for a record whose fields are named as the parts. Only a change to a part that was typed conflicts. */
export function useRecordEdits<Part extends string, Saved>(
  record: Record<NoInfer<Part>, unknown>,
  stored: Record<Part, string | null>,
  send: (typed: Partial<Record<Part, string>>, seen: Fields) => Answer<Saved>,
  about?: string,
) {
  // Each part as it was before it was typed in.
  const seen = useRef<Fields>({});
  const edits = useEdits(
    stored,
    async (typed) => {
      const answer = await send(typed, { ...seen.current });
      if (answer.response.ok) seen.current = {};
      return answer;
    },
    about,
  );
  for (const part of Object.keys(stored) as Part[]) {
    if (!(part in edits.typed)) delete seen.current[part];
    else if (!(part in seen.current) && !edits.save.isPending) seen.current[part] = record[part];
  }
  const { save } = edits;
  const current = save.error?.current;
  if (!save.error || !current) return edits;
  const keep = () => {
    for (const part of Object.keys(seen.current)) seen.current[part] = current[part];
    save.reset();
  };
  const discard = () => {
    edits.discard();
    save.reset();
  };
  const error = offering(save.error, overlap(seen.current, edits.typed, current), keep, discard);
  return { ...edits, save: { ...save, error } };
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
