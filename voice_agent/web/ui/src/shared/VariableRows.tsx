import { Rows } from "../kit";

export interface Variable {
  name: string;
  value: string;
}

export const rowsOf = (variables: Record<string, string> = {}): Variable[] =>
  Object.entries(variables).map(([name, value]) => ({ name, value }));

export const byName = (rows: Variable[]) => Object.fromEntries(rows.map(({ name, value }) => [name.trim(), value]));

interface Props {
  legend: string;
  rows: Variable[];
  onChange: (rows: Variable[]) => void;
}

export function VariableRows(props: Props) {
  // They are sent by name, so the server would see only the last.
  const problem = (name: string) =>
    props.rows.filter((one) => one.name.trim() === name.trim()).length > 1 ? "Two variables have this name." : "";
  return (
    <Rows thing="variable" blank={{ name: "", value: "" }} {...props}>
      {(row, change) => (
        <>
          <input
            required
            ref={(input) => input?.setCustomValidity(problem(row.name))}
            aria-label="Variable"
            placeholder="name"
            maxLength={40}
            value={row.name}
            onChange={({ target }) => change({ name: target.value })}
          />
          <input
            className="grow"
            aria-label="Value"
            placeholder="Value"
            maxLength={200}
            value={row.value}
            onChange={({ target }) => change({ value: target.value })}
          />
        </>
      )}
    </Rows>
  );
}
