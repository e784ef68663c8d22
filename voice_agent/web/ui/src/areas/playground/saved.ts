// What outlasts a reload of this tab. No words: those of a call without consent must rest nowhere.

import type { Schemas } from "../../api";

export interface Dialled {
  to: string;
  caller: string;
  /** The line's agent, which need not be the chosen one. */
  agent: string;
}

export interface Saved {
  entrance: Schemas["BrowserEntrance"];
  /** The server's clock less the browser's, in ms. */
  skew: number;
  microphone: boolean;
  dialled?: Dialled;
}

export function saved(agentId: string): Saved | null {
  return JSON.parse(sessionStorage.getItem(`playground ${agentId}`) ?? "null");
}

export function save(agentId: string, what: Saved | null) {
  sessionStorage.setItem(`playground ${agentId}`, JSON.stringify(what));
}
