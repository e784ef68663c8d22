import { listed, Rows, Select } from "../../kit";

const KINDS = {
  yes_no: "Yes or no",
  date: "A date",
  time: "A time of day",
  amount: "An amount of money",
  number: "A number",
  choice: "A choice",
  text: "Text, with consent",
};

export interface Wanted {
  name: string;
  kind: keyof typeof KINDS;
  choices: string;
}

/** As the API takes it. */
export function asWritten({ name, kind, choices }: Wanted): string {
  return `${name}:${kind === "choice" ? listed(choices, /[,|]/).join("|") : kind}`;
}

export function ResultFields({ fields, onChange }: { fields: Wanted[]; onChange: (fields: Wanted[]) => void }) {
  return (
    <Rows<Wanted>
      legend="What to find out"
      thing="result"
      rows={fields}
      blank={{ name: "", kind: "yes_no", choices: "" }}
      onChange={onChange}
    >
      {(field, change) => (
        <>
          <input
            required
            aria-label="Name of the result"
            placeholder="Is it booked?"
            maxLength={80}
            pattern="[¿¡]?[\p{L}\p{N}][^:]*"
            title="Begin with a letter or a digit, and use no colon."
            value={field.name}
            onChange={(event) => change({ name: event.target.value })}
          />
          <Select
            aria-label="Kind of answer"
            value={field.kind}
            options={KINDS}
            onChange={(kind) => change({ kind })}
          />
          {field.kind === "choice" && (
            <input
              required
              aria-label="Choices, with commas between"
              placeholder="inside, outside"
              value={field.choices}
              onChange={(event) => change({ choices: event.target.value })}
            />
          )}
        </>
      )}
    </Rows>
  );
}
