import { api, useRead } from "../../api";
import { Field, Select, Switch } from "../../kit";
import type { LineFormState } from "./lineValues";

/** Their names, by their codes. */
export function useLanguages(): Record<string, string> {
  return useRead(["languages"], () => api.GET("/api/languages")).data?.names ?? {};
}

export function FirstLanguage({ form: { values, set } }: { form: LineFormState }) {
  const options = { [values.language]: values.language, ...useLanguages() };
  return (
    <Field label="Language">
      <Select<string> value={values.language} options={options} onChange={(language) => set({ language })} />
    </Field>
  );
}

export function OtherLanguages({ form: { values, set } }: { form: LineFormState }) {
  const others = Object.entries(useLanguages()).filter(([code]) => code !== values.language);
  const chosen = values.other_languages;
  return (
    <>
      <p className="muted">The agent changes to one of these when the caller speaks it or asks for it.</p>
      <div className="columns">
        {others.map(([code, name]) => (
          <Switch
            key={code}
            label={name}
            checked={chosen.includes(code)}
            onChange={(on) => set({ other_languages: on ? [...chosen, code] : chosen.filter((one) => one !== code) })}
          />
        ))}
      </div>
    </>
  );
}
