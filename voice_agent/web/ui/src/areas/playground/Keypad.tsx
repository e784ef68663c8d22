import { Card } from "../../kit";

const KEYS = [..."123456789*0#"];

export function Keypad({ press }: { press: (key: string) => void }) {
  return (
    <Card>
      <fieldset
        className="playground-keypad"
        aria-label="Keypad"
        data-repeats
        onKeyDown={({ key, repeat }) => KEYS.includes(key) && !repeat && press(key)}
      >
        {KEYS.map((key) => (
          <button key={key} type="button" className="button" onClick={() => press(key)}>
            {key}
          </button>
        ))}
      </fieldset>
      <p className="muted small">End a PIN or a number with #. The star takes consent back.</p>
    </Card>
  );
}
