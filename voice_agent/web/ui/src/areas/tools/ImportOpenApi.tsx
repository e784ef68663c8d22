import { useState } from "react";
import { api, useAction } from "../../api";
import { count, Field, FormDialog, Search, Switch, UploadButton, type Uploaded, useForm } from "../../kit";
import { given, SecretFields } from "./HttpSecret";

const SHOWN = 50;

export function ImportOpenApi({ onClose }: { onClose: () => void }) {
  const { values, set, bind } = useForm({
    url: "",
    file: undefined as Uploaded | undefined,
    baseUrl: "",
    service: "",
    chosen: [] as string[],
    replace: false,
    secret: { secret: "", place: "bearer" },
  });
  const [search, setSearch] = useState("");
  const { file, chosen, replace } = values;
  const source = { file, url: file ? null : values.url.trim(), base_url: values.baseUrl.trim() || null };
  const preview = useAction(
    () => api.POST("/api/openapi-previews", { body: source }),
    ({ operations }) => {
      const place = operations.find((one) => one.secret_in)?.secret_in;
      set({ secret: { secret: "", place: place ?? "bearer" } });
    },
  );
  const save = useAction(
    () =>
      api.POST("/api/openapi-imports", {
        body: { ...source, service: values.service, operations: chosen, replace, ...given(values.secret) },
      }),
    onClose,
  );
  const offers = preview.data?.operations;
  const common = { title: "Import from OpenAPI", onClose };
  // A description may name no server, which is mended in the first step.
  if (!offers?.some((one) => !one.problem)) {
    const error = preview.error ?? (offers ? new Error(`No operation can be a tool. ${offers[0]?.problem}`) : null);
    return (
      <FormDialog {...common} submit="Read it" action={{ ...preview, error }} onSubmit={preview.mutate}>
        <Field label="The description's URL" hint="OpenAPI 3, as JSON or YAML. Or upload a file of up to 1.5 MB.">
          <input type="url" required={!file} disabled={!!file} {...bind("url")} />
        </Field>
        <div className="row">
          <UploadButton accept=".json,.yaml,.yml" onFile={(one) => set({ file: one })}>
            Choose a file
          </UploadButton>
          <span className="muted">{file?.name}</span>
        </div>
        <Field label="Base URL" hint="Optional: in place of the server that the description names.">
          <input type="url" {...bind("baseUrl")} />
        </Field>
      </FormDialog>
    );
  }
  const found = offers.filter((one) => plain(`${one.name} ${one.path} ${one.summary}`).includes(plain(search)));
  const origin = offers.find((one) => (chosen.length ? chosen.includes(one.name) : one.origin))?.origin;
  return (
    <FormDialog {...common} wide submit={`Import ${count(chosen.length, "tool")}`} action={save} onSubmit={save.mutate}>
      <Field label="Service" hint={`A name for these tools. Their requests and the secret go to ${origin}.`}>
        <input required maxLength={32} placeholder="shop" {...bind("service")} />
      </Field>
      <SecretFields of={values.secret} hint="Optional." onChange={(secret) => set({ secret })} />
      <Switch
        label="Replace"
        hint="Overwrite the service's tools of the same names."
        checked={replace}
        onChange={(replace) => set({ replace })}
      />
      <div className="row">
        <Search label="Search its operations" onSearch={setSearch} />
      </div>
      {found.slice(0, SHOWN).map((one) => (
        <Switch
          key={one.name}
          label={one.name}
          hint={`${one.method} ${one.path}. ${one.problem ?? one.summary}`}
          disabled={!!one.problem}
          checked={chosen.includes(one.name)}
          onChange={(on) => set({ chosen: on ? [...chosen, one.name] : chosen.filter((name) => name !== one.name) })}
        />
      ))}
      {found.length > SHOWN && <p className="muted">Search to see the other {found.length - SHOWN}.</p>}
    </FormDialog>
  );
}

/** Without case and accents. */
function plain(text: string): string {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}
