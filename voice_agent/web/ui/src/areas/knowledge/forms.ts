import { words } from "../../kit";

/** A filter's options, of which the first lets all through. */
export function orAll<T extends string>(all: string, options: readonly T[] | Record<T, string>) {
  const labels = Array.isArray(options) ? Object.fromEntries(options.map((one) => [one, words(one)])) : options;
  return { "": all, ...labels } as Record<T | "", string>;
}

/** Only what a form has changed is sent, so that the rest stays exactly as it is stored. */
export function changed<T extends object>(before: T, after: T): Partial<T> {
  const differs = ([name, value]: [string, unknown]) =>
    JSON.stringify(before[name as keyof T]) !== JSON.stringify(value);
  return Object.fromEntries(Object.entries(after).filter(differs)) as Partial<T>;
}
