import type { Schemas } from "../../../api";

export type Document = Schemas["ReferenceDocumentDocument"];

export const ENDINGS = ".pdf,.docx,.md,.markdown,.txt,.html,.htm,.csv,.tsv,.xlsx,.xlsm,.ods";

/** By hours, with those of a document that has another number. */
export function refreshes(hours?: number | null): Record<string, string> {
  const usual = { 0: "Never", 1: "Every hour", 24: "Every day", 168: "Every week" };
  return { ...(hours ? { [hours]: `Every ${hours} hours` } : {}), ...usual };
}
