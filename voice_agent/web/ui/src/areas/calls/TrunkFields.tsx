import type { Schemas } from "../../api";
import { Field, Select } from "../../kit";
import type { LineFormState } from "./lineValues";

export function TrunkFields({ form, stored }: { form: LineFormState; stored?: Schemas["LineTrunk"] | null }) {
  const { values, set, bind } = form;
  const password = (user: string, same: boolean) => ({
    type: "password",
    autoComplete: "new-password",
    disabled: !user,
    required: !same,
    placeholder: user && same ? "Unchanged" : "",
  });
  const sameServer = !values.address || values.address === stored?.address;
  return (
    <div className="columns">
      <div className="stack">
        <Field
          label="Address for calls out"
          hint={
            <>
              A public host, or none to only take calls. For a private one, the operator runs{" "}
              <code>voice-agent line set NUMBER --trunk-address HOST</code>.
            </>
          }
        >
          <input placeholder="sip.example.com:5060" {...bind("address")} />
        </Field>
        <Field label="Transport">
          <Select
            value={values.transport}
            options={{ udp: "UDP", tcp: "TCP", tls: "TLS" }}
            onChange={(transport) => set({ transport })}
          />
        </Field>
        <Field label="Username for calls out">
          <input autoComplete="off" {...bind("username")} />
        </Field>
        <Field label="Password for calls out">
          <input
            {...password(values.username, sameServer && values.username === stored?.username)}
            {...bind("password")}
          />
        </Field>
      </div>
      <div className="stack">
        <Field
          label="Addresses that may send calls"
          hint="Your carrier's signalling ranges, one a line. A line needs these, or a username for calls in."
        >
          <textarea
            rows={4}
            required={!values.inbound_username}
            placeholder="192.0.2.0/24"
            {...bind("allowed_addresses")}
          />
        </Field>
        <Field label="Username for calls in">
          <input autoComplete="off" {...bind("inbound_username")} />
        </Field>
        <Field label="Password for calls in">
          <input
            {...password(values.inbound_username, values.inbound_username === stored?.inbound_username)}
            {...bind("inbound_password")}
          />
        </Field>
      </div>
    </div>
  );
}
