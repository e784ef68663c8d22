import type { Schemas } from "../../api";
import { useAgentPath } from "../../shell/context";

export type Kind = Schemas["DocumentKind"];

export function useDocumentPath(document_kind: Kind) {
  return { ...useAgentPath(), document_kind };
}
