import type { Schemas } from "../../api";
import { useConsole } from "../../shell/context";

export type Kind = Schemas["DocumentKind"];

/** The path parameters of the chosen agent's routes. */
export function useAgentPath() {
  return { agent_id: useConsole().agent.id };
}

export function useDocumentPath(document_kind: Kind) {
  return { ...useAgentPath(), document_kind };
}
