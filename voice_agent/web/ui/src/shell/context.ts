import { createContext, useContext } from "react";
import type { Schemas } from "../api";
import type { CalledBack, Listened } from "./CallBanners";

export interface Console {
  me: Schemas["Me"];
  /** The one that is named in the address. Staff have none, and no page of theirs reads it. */
  agent: Schemas["AgentName"];
  /** The address names one that the account does not have. */
  agentIsGone: boolean;
  /** Opens this page, or the one at `path`, for another agent. Do not navigate as well. */
  choose: (agentId: string, path?: string) => void;
  /** `navigate`, for what is outside the router. */
  go: (path: string) => void;
  /** The element that holds the calls' banners. */
  banners: HTMLElement;
  /** The live call that the owner listens to, or has taken over. */
  listened?: Listened;
  listen: (call: Listened) => void;
  /** The call back that this tab makes, or has just made. */
  called?: CalledBack;
  callBack: (called: CalledBack) => void;
}

export const ConsoleContext = createContext<Console | null>(null);

export function useConsole(): Console {
  return useContext(ConsoleContext) as Console;
}

export function useIsOwner(): boolean {
  return useConsole().me.member.role === "owner";
}

/** The path parameters of the chosen agent's routes. */
export function useAgentPath() {
  return { agent_id: useConsole().agent.id };
}
