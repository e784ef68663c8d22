import { Facts, words } from "../../kit";

/** A tool call's arguments by name. A model can send something that is no JSON object, which is shown as it came. */
export function Arguments({ json }: { json: string }) {
  const given = parsed(json);
  if (!given) return <p className="code">{json}</p>;
  const pairs = Object.entries(given);
  if (!pairs.length) return null;
  // Names that differ only in their spelling stay apart: what is approved must be seen whole.
  const plain = new Set(pairs.map(([name]) => words(name))).size === pairs.length;
  const facts = pairs.map(([name, value]) => [
    plain ? words(name) : name,
    <span key={name} className="text">
      {shown(value)}
    </span>,
  ]);
  return <Facts of={Object.fromEntries(facts)} />;
}

export function inBrief(json: string | null): string {
  return Object.values(parsed(json ?? "") ?? {})
    .map(shown)
    .join(" · ")
    .replaceAll("\n", ", ");
}

function shown(value: unknown): string {
  if (Array.isArray(value) && value.every((one) => typeof one === "string")) return value.join("\n");
  return typeof value === "string" ? value : JSON.stringify(value);
}

function parsed(json: string): object | undefined {
  try {
    const value: unknown = JSON.parse(json);
    return value && typeof value === "object" && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
