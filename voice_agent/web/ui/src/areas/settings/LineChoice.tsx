import { Switch } from "../../kit";
import { lineTitle } from "../../shared/telephone";
import { useConsole } from "../../shell/context";

/** The lines that a staff member or a token works. */
export function LineChoice({ chosen, onChange }: { chosen: string[]; onChange: (ids: string[]) => void }) {
  const { lines } = useConsole().me;
  return (
    <fieldset className="rows">
      <legend>Lines</legend>
      {lines.length === 0 && <p className="muted">This account has no line yet.</p>}
      {lines.map(({ id, ...line }) => (
        <Switch
          key={id}
          label={lineTitle(line)}
          checked={chosen.includes(id)}
          onChange={(on) => onChange(on ? [...chosen, id] : chosen.filter((one) => one !== id))}
        />
      ))}
    </fieldset>
  );
}
