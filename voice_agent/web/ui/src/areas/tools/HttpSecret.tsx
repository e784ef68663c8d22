import { api } from "../../api";
import { Field, FormDialog, Select } from "../../kit";
import { useRecordForm, useSave } from "../../shared/recordForms";
import { ofService } from "./reading";
import type { HttpService } from "./wording";

export interface Secret {
  secret: string;
  /** As the API writes it, such as `header:X-Api-Key`. */
  place: string;
}

const KINDS = { bearer: "As a bearer token", basic: "As USER:PASSWORD", header: "In a header", query: "In the query" };

/** Nothing is sent of an empty one, so the stored secret stays. */
export const given = ({ secret, place }: Secret) => (secret ? { secret, secret_in: place } : {});

export function SecretFields({ of, hint, onChange }: { of: Secret; hint: string; onChange: (to: Secret) => void }) {
  const [kind = "bearer", name] = of.place.split(":");
  return (
    <div className="columns">
      <Field label="Secret" hint={hint}>
        <input
          type="password"
          autoComplete="new-password"
          value={of.secret}
          onChange={({ target }) => onChange({ ...of, secret: target.value })}
        />
      </Field>
      <Field label="How it is sent">
        <Select<string>
          value={kind}
          options={KINDS}
          onChange={(to) => onChange({ ...of, place: to === "header" || to === "query" ? `${to}:${name ?? ""}` : to })}
        />
      </Field>
      {name !== undefined && (
        <Field label="Under the name">
          <input
            required={of.secret !== ""}
            placeholder="X-Api-Key"
            value={name}
            onChange={({ target }) => onChange({ ...of, place: `${kind}:${target.value.trim()}` })}
          />
        </Field>
      )}
    </div>
  );
}

export function HttpSecret({ service, onClose }: { service: HttpService; onClose: () => void }) {
  const form = useRecordForm(service, ({ secret_in }) => ({ secret: "", place: secret_in ?? "bearer" }));
  const secret = form.values;
  const give = useSave(
    form,
    ({ secret_version }) =>
      api.PUT("/api/http-services/{http_service_id}/secret", {
        ...ofService(service.id),
        body: { secret: "", ...given(secret), seen: { secret_version } },
      }),
    onClose,
  );
  const removing = !secret.secret && service.secret_in !== null;
  return (
    <FormDialog
      title={`Set the secret of ${service.name}`}
      submit={removing ? "Remove the secret" : "Save"}
      danger={removing}
      action={give}
      onSubmit={give.mutate}
      onClose={onClose}
    >
      <p className="muted">It is stored encrypted, is never shown, and goes to {service.origin} alone.</p>
      <SecretFields of={secret} hint="It replaces the one before, in live sessions too." onChange={form.set} />
    </FormDialog>
  );
}
