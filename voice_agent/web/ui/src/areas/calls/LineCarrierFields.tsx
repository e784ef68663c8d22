import type { Schemas } from "../../api";
import { Field } from "../../kit";
import { WAYS } from "../../shared/telephone";
import { carrierIsKept, type LineFormState } from "./lineValues";

export function LineCarrierFields({ form, line }: { form: LineFormState; line?: Schemas["LineShown"] }) {
  const { values, bind } = form;
  const kept = carrierIsKept(values, line);
  const twilio = values.way === "twilio";
  return (
    <>
      <div className="columns">
        {twilio && (
          <Field label="Account SID">
            <input required autoComplete="off" spellCheck={false} placeholder="AC…" {...bind("carrier_account")} />
          </Field>
        )}
        <Field label={twilio ? "Auth token" : "API key"}>
          <input
            type="password"
            autoComplete="new-password"
            required={!kept}
            placeholder={kept ? "Unchanged" : ""}
            {...bind(twilio ? "twilio_token" : "telnyx_key")}
          />
        </Field>
      </div>
      <Field
        label="Public URL"
        hint={`Your tunnel or proxy to the gateway, never to this console. Saving has ${WAYS[values.way]} send the number's calls there.`}
      >
        <input type="url" required placeholder="https://phone.example.com" {...bind("public_url")} />
      </Field>
    </>
  );
}
