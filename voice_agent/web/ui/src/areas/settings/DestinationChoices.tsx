import type { Schemas } from "../../api";
import { Field, phone, Switch } from "../../kit";
import { useLines } from "../../shared/telephone";

type Kind = Schemas["DestinationEventKind"];

export const EVENTS: Record<Kind, string> = {
  message: "Messages",
  booking: "Bookings",
  missed_call: "Missed calls",
  reminder: "Reminders",
  cost: "The monthly cap",
  notice: "Other notices",
};

export interface Choices {
  events: Kind[];
  lines: string[];
  digest_at: string;
}

export const USUAL: Choices = {
  events: ["message", "booking", "missed_call", "reminder", "cost"],
  lines: [],
  digest_at: "",
};

function toggled<T>(all: T[], one: T, on: boolean): T[] {
  return on ? [...all, one] : all.filter((other) => other !== one);
}

export function DestinationChoices({ values, set }: { values: Choices; set: (changes: Partial<Choices>) => void }) {
  const lines = useLines().data ?? [];
  const known = values.lines.filter((id) => lines.some((line) => line.id === id));
  return (
    <>
      <fieldset className="settings-choices">
        <legend>Tell me of</legend>
        {(Object.keys(EVENTS) as Kind[]).map((kind) => (
          <Switch
            key={kind}
            label={EVENTS[kind]}
            checked={values.events.includes(kind)}
            onChange={(on) => set({ events: toggled(values.events, kind, on) })}
          />
        ))}
      </fieldset>
      {(lines.length > 1 || values.lines.length > 0) && (
        <fieldset className="settings-choices">
          <legend>Only on these lines (none for all)</legend>
          {lines.map(({ id, number }) => (
            <Switch
              key={id}
              label={phone(number)}
              checked={values.lines.includes(id)}
              onChange={(on) => set({ lines: toggled(known, id, on) })}
            />
          ))}
        </fieldset>
      )}
      <Field label="Daily digest at" hint="The day's messages, missed calls and bookings. Leave it empty for none.">
        <input type="time" value={values.digest_at} onChange={(event) => set({ digest_at: event.target.value })} />
      </Field>
    </>
  );
}
