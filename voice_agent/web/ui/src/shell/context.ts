import { createContext, useContext } from "react";
import type { Schemas } from "../api";

export interface Console {
  me: Schemas["Me"];
  /** The one that is chosen in the sidebar. */
  agent: Schemas["AgentName"];
  choose: (agentId: string) => void;
}

export const ConsoleContext = createContext<Console | null>(null);

export function useConsole(): Console {
  return useContext(ConsoleContext) as Console;
}

/** The path parameters of the chosen agent's routes. */
export function useAgentPath() {
  return { agent_id: useConsole().agent.id };
}
