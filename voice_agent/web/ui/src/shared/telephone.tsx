import type { ComponentProps } from "react";
import { api, type Schemas, usePages } from "../api";
import type { Tone } from "../kit";
import { Badge, phone, Suggesting } from "../kit";

const CONSENT: Record<Schemas["ConsentStatus"], [string, Tone?]> = {
  off: ["Not asked"],
  pending: ["Not answered yet", "warn"],
  granted: ["Given", "good"],
  declined: ["Not given", "warn"],
  withdrawn: ["Withdrawn", "warn"],
  erased: ["Erased"],
};

export function ConsentBadge({ of }: { of: Schemas["ConsentStatus"] }) {
  const [name, tone] = CONSENT[of];
  return <Badge tone={tone}>{name}</Badge>;
}

export function party({ contact, number }: { contact: string | null; number: string | null }): string {
  return phone(contact ?? number ?? "Withheld number");
}

/** By its name too, if it has one. Staff's lines have no options. */
export function lineTitle(line: { number: string; name?: string; options?: { name?: string } }): string {
  const name = line.name ?? line.options?.name;
  return name ? `${name} (${phone(line.number)})` : phone(line.number);
}

export function useLines(everyMs?: number) {
  return usePages(["lines"], (cursor) => api.GET("/api/lines", { params: { query: { cursor, limit: 100 } } }), {
    everyMs,
  });
}

/** How a line's calls come in. */
export const WAYS = {
  registration: "Router or SIP provider",
  twilio: "Twilio",
  telnyx: "Telnyx",
  trunk: "SIP trunk",
  local: "Local",
};
export type Way = keyof typeof WAYS;

export function wayOf({ options: { registration, carrier, trunk } }: Schemas["LineShown"]): Way {
  return registration ? "registration" : (carrier?.name ?? (trunk ? "trunk" : "local"));
}

export function dialsFor(agentId: string, { agent_id, options: { trunk } }: Schemas["LineShown"]): boolean {
  return agent_id === agentId && (!trunk || !!trunk.address);
}

export function useContacts(search: string) {
  return usePages(
    ["contacts", search],
    (cursor) => api.GET("/api/contacts", { params: { query: { cursor, search } } }),
    { keep: true },
  );
}

/** It offers the contacts that can be rung. */
export function ContactInput(input: ComponentProps<"input"> & { value: string }) {
  const contacts = useContacts(input.value).data?.filter((one) => !one.blocked) ?? [];
  return <Suggesting maxLength={80} offers={contacts.map((one) => [one.name])} {...input} />;
}
