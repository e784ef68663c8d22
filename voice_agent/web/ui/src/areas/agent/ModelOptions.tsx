import { Field, Select } from "../../kit";
import { OPTIONS, type Option } from "./stages";

export type OptionTexts = Partial<Record<Option, string>>;

export function optionValues(texts: OptionTexts): Record<string, string | number | boolean> {
  const read = { number: Number, text: String, flag: (text: string) => text === "true" };
  return Object.fromEntries(
    Object.entries(texts)
      .filter(([, text]) => text.trim())
      .map(([name, text]) => [name, read[OPTIONS[name as Option].kind](text.trim())]),
  );
}

interface Props {
  offered: Option[];
  texts: OptionTexts;
  onChange: (texts: OptionTexts) => void;
}

export function ModelOptions({ offered, texts, onChange }: Props) {
  const names = [...new Set([...offered, ...(Object.keys(texts) as Option[])])];
  if (!names.length) return null;
  return (
    <details className="more">
      <summary>More options</summary>
      <div className="columns">
        {names.map((name) => {
          const { label, kind } = OPTIONS[name];
          const change = (text: string) => onChange({ ...texts, [name]: text });
          return (
            <Field key={name} label={label}>
              {kind === "flag" ? (
                <Select<string>
                  value={texts[name] ?? ""}
                  options={{ "": "Default", true: "Yes", false: "No" }}
                  onChange={change}
                />
              ) : (
                <input
                  type={kind}
                  step="any"
                  placeholder="Default"
                  value={texts[name] ?? ""}
                  onChange={(event) => change(event.target.value)}
                />
              )}
            </Field>
          );
        })}
      </div>
    </details>
  );
}
