import { useId } from "react";
import { api, type Schemas, useAction, usePages } from "../../api";
import { ConfirmButton, Failure, Field, FormDialog, Note, Select } from "../../kit";
import { useRecordForm, useSave } from "../../shared/recordForms";
import { useAgentPath, useConsole } from "../../shell/context";
import { LocalModel } from "./LocalModel";
import { ModelOptions, type OptionTexts, optionValues } from "./ModelOptions";
import { providerName, STAGES } from "./stages";

interface Props {
  of: Schemas["OverviewStageModels"];
  fallback: boolean;
  plugins: string[];
  onChanged: () => void;
  onClose: () => void;
}

export function ChooseModel({ of, fallback, plugins, onChanged, onClose }: Props) {
  const { stage } = of;
  const reach = useConsole().me.account.is_operator
    ? "It may be on the server itself or on its network, like http://localhost:11434/v1."
    : "It has to be public. The operator adds private ones.";
  const { title, without, options: offered } = STAGES[stage];
  const now = fallback ? of.fallback : of.primary;
  const valuesOf = (provider: string, stored = now) => {
    const same = stored?.provider === provider ? stored : null;
    const options = Object.entries(same?.options ?? {}).map(([name, value]) => [name, String(value)]);
    return {
      provider,
      model: same?.model ?? (provider === "local" ? (of.local_models[0] ?? "") : ""),
      url: same?.url ?? "",
      voice: same?.voice ?? "",
      language: same?.language ?? "",
      key: same?.key ?? "",
      options: Object.fromEntries(options) as OptionTexts,
    };
  };
  const slot = fallback ? "fallback" : "primary";
  const form = useRecordForm({ [slot]: now }, (seen) => valuesOf(seen[slot]?.provider ?? "openai", seen[slot]));
  const { values, set, bind } = form;
  const [local, compatible] = [values.provider === "local", values.provider === "compatible"];
  const model = values.model.trim();

  const keys = usePages(["keys", "choice"], () => api.GET("/api/keys", { params: { query: { limit: 100 } } }));
  const stored = (keys.data ?? []).filter((key) => key.source === "stored").map((key) => key.name);
  const keyless = values.provider === "openai" && !values.key && keys.data?.every((key) => key.name !== "openai");
  const providers = new Set([
    ...(stage === "realtime" ? [] : ["local"]),
    "openai",
    "compatible",
    ...(stage === "embeddings" ? [] : plugins),
    values.provider,
  ]);

  const params = { path: { ...useAgentPath(), model_stage: stage }, query: { fallback } };
  const save = useSave(form, (seen) =>
    api.PUT("/api/agents/{agent_id}/models/{model_stage}", {
      params,
      body: {
        provider: values.provider,
        model: model || null,
        url: values.url.trim() || null,
        voice: values.voice.trim() || null,
        language: values.language.trim() || null,
        key: values.key || null,
        options: optionValues(values.options),
        seen,
      },
    }),
  );
  const done = () => {
    onChanged();
    onClose();
  };
  const reset = useAction(() => api.DELETE("/api/agents/{agent_id}/models/{model_stage}", { params }), done);
  const resetWords = fallback ? "Remove the fallback" : without ? "Remove the model" : "Go back to the default";
  const names = useId();
  return (
    <FormDialog
      title={`${title}: ${fallback ? "fallback" : "model"}`}
      submit="Save"
      action={save}
      onSubmit={() => save.mutate(undefined, { onSuccess: done })}
      onClose={onClose}
    >
      {now?.partly_hidden && (
        <Note tone="warn">
          The operator set this model up with an address, file or setting that is not shown here. Saving replaces all of
          it, and a file or such a setting can be put back only at the command line.
        </Note>
      )}
      <Field label="Provider">
        <Select
          value={values.provider}
          options={Object.fromEntries([...providers].map((one) => [one, providerName(one)]))}
          onChange={(provider) => {
            set(valuesOf(provider));
            save.reset();
          }}
        />
      </Field>
      {compatible && (
        <Field label="URL" hint={`It usually ends in /v1. ${reach}`}>
          <input required type="url" placeholder="https://api.example.com/v1" {...bind("url")} />
        </Field>
      )}
      {local && stage !== "tts" ? (
        <Field label="Model">
          <select {...bind("model")}>
            {[...new Set([...of.local_models, values.model])].map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </Field>
      ) : (
        <Field
          label={local ? "Voice" : "Model"}
          hint={
            local
              ? "Any Piper voice, such as de_DE-thorsten-medium."
              : !compatible && "Empty for the provider's default."
          }
        >
          <input required={compatible || local} maxLength={200} list={local ? names : undefined} {...bind("model")} />
        </Field>
      )}
      <datalist id={names}>
        {of.local_models.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      {local && model && <LocalModel key={model} stage={stage} model={model} choosing />}
      {!local && (stage === "tts" || stage === "realtime") && (
        <Field label="Voice" hint="As the provider names it. Empty for its default.">
          <input maxLength={200} {...bind("voice")} />
        </Field>
      )}
      {stage === "stt" && (
        <Field label="Language" hint="A code such as de, or auto.">
          <input maxLength={20} placeholder="en" {...bind("language")} />
        </Field>
      )}
      {!local && (
        <Field
          label="Key"
          hint={
            keyless ? "This account has no OpenAI key yet. Add one in Settings first." : "Keys are added in Settings."
          }
        >
          <select {...bind("key")}>
            <option value="">{compatible ? "None" : "The provider's own"}</option>
            {[...new Set([...stored, values.key])].filter(Boolean).map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </Field>
      )}
      {!local && <Failure error={keys.error} retry={keys.refetch} />}
      <ModelOptions offered={offered} texts={values.options} onChange={(options) => set({ options })} />
      {(fallback ? now : of.chosen) && (
        <div>
          <ConfirmButton
            question={`${resetWords}?`}
            consequence="Its settings are not kept. Stored keys and downloaded models stay."
            confirm={resetWords}
            action={reset}
          >
            {resetWords}
          </ConfirmButton>
        </div>
      )}
    </FormDialog>
  );
}
