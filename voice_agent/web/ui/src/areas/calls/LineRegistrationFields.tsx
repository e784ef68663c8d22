import { useState } from "react";
import type { Schemas } from "../../api";
import { Field, Select } from "../../kit";
import { useConsole } from "../../shell/context";
import { type LineFormState, type RegistrationValues, registrationOf, sameServer } from "./lineValues";

const FORMATS = { national: "As from a phone there", e164: "Like +4930123456", digits: "Like 4930123456" };

export function LineRegistrationFields({ form, line }: { form: LineFormState; line?: Schemas["LineShown"] }) {
  const { account } = useConsole().me;
  const values = form.values.registration;
  const set = (changes: Partial<RegistrationValues>) => form.set({ registration: { ...values, ...changes } });
  const bind = (name: keyof RegistrationValues) => ({
    value: values[name],
    autoComplete: "off",
    autoCapitalize: "none",
    spellCheck: false,
    onChange: (event: { target: { value: string } }) => set({ [name]: event.target.value }),
  });
  const kept = !!line?.options.registration && sameServer(values, registrationOf(line.options));
  const [open] = useState(!!(values.auth_username || values.proxy || values.authority || values.dial_prefix));
  return (
    <>
      <div className="columns">
        <Field
          label="SIP address"
          hint={
            account.is_operator
              ? "The phone's user name, then your router, PBX or provider."
              : "Your user name, then your provider. A router on a private network is added by the operator."
          }
        >
          <input
            required
            placeholder="sip:assistant@sip.example.com"
            {...bind("address")}
            onChange={({ target }) => set({ address: target.value, ...transportIn(target.value) })}
          />
        </Field>
        <Field label="Password">
          <input
            type="password"
            required={!kept}
            placeholder={kept ? "Unchanged" : ""}
            {...bind("password")}
            autoComplete="new-password"
          />
        </Field>
        <Field label="Transport" hint={values.transport === "tls" && "The audio is encrypted too."}>
          <Select
            value={values.transport}
            options={{ udp: "UDP", tcp: "TCP", tls: "TLS" }}
            onChange={(transport) => set({ transport })}
          />
        </Field>
      </div>
      <details className="more" open={open}>
        <summary>If your router or provider asks for more</summary>
        <div className="stack">
          <div className="columns">
            <Field label="Authentication user name" hint="If it is not the one in the address.">
              <input {...bind("auth_username")} />
            </Field>
            <Field label="Outbound proxy">
              <input placeholder="proxy.example.com:5060" {...bind("proxy")} />
            </Field>
          </div>
          <div className="columns">
            <Field label="Numbers are dialled">
              <Select value={values.dial_format} options={FORMATS} onChange={(dial_format) => set({ dial_format })} />
            </Field>
            <Field label="Digits for an outside line">
              <input inputMode="tel" placeholder="None" {...bind("dial_prefix")} />
            </Field>
          </div>
          {values.transport === "tls" && (
            <Field label="Certificate of a private authority" hint="In PEM. A public provider needs none.">
              <textarea rows={3} className="mono" placeholder="-----BEGIN CERTIFICATE-----" {...bind("authority")} />
            </Field>
          )}
        </div>
      </details>
    </>
  );
}

function transportIn(address: string): Partial<RegistrationValues> {
  const named = /sips:/i.test(address) ? "tls" : /;transport=(udp|tcp|tls)/i.exec(address)?.[1]?.toLowerCase();
  return named ? { transport: named as RegistrationValues["transport"] } : {};
}
