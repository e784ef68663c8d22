// Between a line and the values of its form.

import type { Schemas } from "../../api";
import type { useForm } from "../../kit";
import { listed } from "../../kit";
import type { Way } from "../../shared/telephone";

type Line = Schemas["LineShown"];
type Settings = Omit<Schemas["NewLine"], "number">;
export type RegistrationValues = ReturnType<typeof registrationOf>;
export type LineValues = ReturnType<typeof valuesOf>;
export type LineFormState = ReturnType<typeof useForm<LineValues>>;

export function valuesOf(line: Line | undefined, agentId: string, way: Way) {
  const options = line?.options;
  const trunk = options?.trunk;
  return {
    number: line?.number ?? "",
    name: options?.name ?? "",
    agent_id: line?.agent_id ?? agentId,
    consent: options?.consent ?? "off",
    language: options?.language ?? "en",
    other_languages: options?.other_languages ?? [],
    persona: options?.persona ?? "",
    greeting: options?.greeting ?? "",
    owner_name: options?.owner_name ?? "",
    countries: options?.countries.map((code) => `+${code}`).join(", ") ?? "",
    premium: options?.premium ?? false,
    transfers: Object.entries(options?.transfers ?? {}).map(([name, target]) => ({ name, target })),
    max_calls: String(options?.max_calls ?? 8),
    retention_days: String(options?.retention_days ?? ""),
    trial_model: options?.trial_model ?? false,
    hooked: !!line?.webhook_host,
    webhook: "",
    way,
    registration: registrationOf(options),
    carrier_account: options?.carrier?.account ?? "",
    public_url: options?.carrier?.public_url ?? "",
    // Apart, so that what was typed for one carrier is not sent to the other.
    twilio_token: "",
    telnyx_key: "",
    address: trunk?.address ?? "",
    transport: trunk?.transport ?? "udp",
    username: trunk?.username ?? "",
    password: "",
    inbound_username: trunk?.inbound_username ?? "",
    inbound_password: "",
    allowed_addresses: trunk?.allowed_addresses.join("\n") ?? "",
  };
}

export function registrationOf(options: Line["options"] | undefined) {
  const stored = options?.registration;
  const host = stored?.host.includes(":") ? `[${stored.host}]` : stored?.host;
  return {
    address: stored ? `sip:${stored.user}@${host}${stored.port ? `:${stored.port}` : ""}` : "",
    password: "",
    transport: stored?.transport ?? "udp",
    auth_username: stored?.auth_username ?? "",
    proxy: stored?.proxy ?? "",
    authority: stored?.authority ?? "",
    dial_format: stored?.dial_format ?? "national",
    dial_prefix: stored?.dial_prefix ?? "",
  };
}

export function sameServer(one: RegistrationValues, other: RegistrationValues): boolean {
  const fields = ["address", "transport", "auth_username", "proxy", "authority"] as const;
  return fields.every((name) => one[name] === other[name]);
}

export function carrierIsKept(values: LineValues, line: Line | undefined): boolean {
  const stored = line?.options.carrier;
  return (
    stored?.name === values.way &&
    stored.public_url === values.public_url &&
    (values.way === "telnyx" || stored.account === values.carrier_account)
  );
}

export function settingsOf(values: LineValues, line: Line | undefined): Settings {
  const { consent, language, persona, greeting, owner_name, premium, transfers, trial_model } = values;
  return {
    ...{ consent, language, persona, greeting, owner_name, premium, transfers, trial_model },
    name: values.name,
    other_languages: values.other_languages,
    countries: listed(values.countries, /[\s,+]/).map(Number),
    max_calls: Number(values.max_calls),
    retention_days: Number(values.retention_days),
    webhook: values.hooked ? values.webhook || null : "",
    ...wayIn(values, line),
  };
}

function wayIn(values: LineValues, line: Line | undefined): Settings {
  const { way, registration } = values;
  if (way === "local") return { trunk: "none" };
  if (way === "trunk") return { trunk: trunkOf(values) };
  if (way === "registration") {
    const authority = registration.transport === "tls" ? registration.authority : null;
    return { registration: { ...registration, authority, password: registration.password.trim() || null } };
  }
  const password = (way === "twilio" ? values.twilio_token : values.telnyx_key).trim() || null;
  // A new greeting should not wait for the carrier's API.
  if (!password && carrierIsKept(values, line)) return {};
  const account = way === "twilio" ? values.carrier_account : null;
  return { carrier: { name: way, account, password, public_url: values.public_url } };
}

function trunkOf(values: LineValues) {
  return {
    address: values.address.trim(),
    transport: values.transport,
    username: values.username.trim(),
    password: values.password || null,
    inbound_username: values.inbound_username.trim(),
    inbound_password: values.inbound_password || null,
    allowed_addresses: listed(values.allowed_addresses, /[\s,]/),
  };
}
