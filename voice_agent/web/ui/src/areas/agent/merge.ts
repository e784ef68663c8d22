import { diffArrays } from "diff";

/** Which lines of `base` a side removed, and what it put before each line, or after the last. */
function changes(base: string[], side: string[]) {
  const removed = new Set<number>();
  const added = new Map<number, string[]>();
  let place = 0;
  for (const part of diffArrays(base, side)) {
    if (part.added) added.set(place, [...(added.get(place) ?? []), ...part.value]);
    else for (const end = place + part.value.length; place < end; place++) if (part.removed) removed.add(place);
  }
  return { removed, added };
}

/** Both sides' changes. Where both rewrote a line, both versions stay. */
export function merged(base: string, theirs: string, mine: string): string {
  const lines = (text: string) => (text.trim() ? text.trim().split("\n") : []);
  const old = lines(base);
  const [their, my] = [changes(old, lines(theirs)), changes(old, lines(mine))];
  return [...old, null]
    .flatMap((line, place) => [
      ...diffArrays(their.added.get(place) ?? [], my.added.get(place) ?? []).flatMap((part) => part.value),
      ...(line === null || their.removed.has(place) || my.removed.has(place) ? [] : [line]),
    ])
    .join("\n");
}
