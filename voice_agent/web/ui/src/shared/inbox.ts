import { api, type Got, type Schemas, useRead } from "../api";
import { words } from "../kit";

export type Item = Got<"InboxItem">;

export function useInboxCounts() {
  return useRead(["inbox counts"], () => api.GET("/api/inbox-counts"), { live: ["inbox"] });
}

const OUTCOMES: Partial<Record<Schemas["SessionEndReason"], string>> = {
  busy: "The number was busy.",
  declined: "They declined the call.",
  no_answer: "Nobody answered.",
  voicemail: "Voicemail answered.",
  mailbox_full: "Their mailbox was full.",
  cancelled: "It was given up.",
  refused: "Nothing was dialled.",
  no_worker: "Nothing was dialled, since no worker took the call.",
  unknown_number: "The carrier does not know the number.",
  trunk_failure: "The line could not dial.",
  time_limit: "The call reached its greatest length.",
  shutdown: "The server was stopped.",
  error: "The call failed.",
  lost: "The call failed.",
};

export function callBackOutcome(reason: Schemas["SessionEndReason"]): string {
  return OUTCOMES[reason] ?? `${words(reason)}.`;
}
