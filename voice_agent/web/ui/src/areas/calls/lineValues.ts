// Between a line and the values of its form.

import type { Schemas } from "../../api";
import type { useForm } from "../../kit";
import { listed } from "../../kit";
import type { LANGUAGES } from "./names";

export type LineValues = ReturnType<typeof valuesOf>;
export type LineFormState = ReturnType<typeof useForm<LineValues>>;

export function valuesOf(line: Schemas["LineShown"] | undefined, agentId: string) {
  const options = line?.options;
  const trunk = options?.trunk;
  return {
    number: line?.number ?? "",
    agent_id: line?.agent_id ?? agentId,
    consent: options?.consent ?? "off",
    language: (options?.language ?? "en") as keyof typeof LANGUAGES,
    persona: options?.persona ?? "",
    greeting: options?.greeting ?? "",
    owner_name: options?.owner_name ?? "",
    countries: options?.countries.map((code) => `+${code}`).join(", ") ?? "",
    transfers: Object.entries(options?.transfers ?? {}).map(([name, target]) => ({ name, target })),
    max_calls: String(options?.max_calls ?? 8),
    retention_days: String(options?.retention_days ?? ""),
    trial_model: options?.trial_model ?? false,
    hooked: !!line?.webhook_host,
    webhook: "",
    carrier: !!trunk,
    address: trunk?.address ?? "",
    transport: trunk?.transport ?? "udp",
    username: trunk?.username ?? "",
    password: "",
    inbound_username: trunk?.inbound_username ?? "",
    inbound_password: "",
    allowed_addresses: trunk?.allowed_addresses.join("\n") ?? "",
  };
}

export function settingsOf(values: LineValues): Omit<Schemas["NewLine"], "number"> {
  const { consent, language, persona, greeting, owner_name, transfers, trial_model } = values;
  const trunk = {
    address: values.address.trim(),
    transport: values.transport,
    username: values.username.trim(),
    password: values.password || null,
    inbound_username: values.inbound_username.trim(),
    inbound_password: values.inbound_password || null,
    allowed_addresses: listed(values.allowed_addresses, /[\s,]/),
  };
  return {
    ...{ consent, language, persona, greeting, owner_name, transfers, trial_model },
    countries: listed(values.countries, /[\s,+]/).map(Number),
    max_calls: Number(values.max_calls),
    retention_days: Number(values.retention_days),
    webhook: values.hooked ? values.webhook || null : "",
    trunk: values.carrier ? trunk : "none",
  };
}
