import { Plus } from "lucide-react";
import { api, useAction, usePages } from "../../api";
import { Button, Card, Failure, Field, FormDialog, Note, Paged, Suggesting, useForm } from "../../kit";
import { useEntrySave } from "../../shared/recordForms";

const UNITS = [
  "per_minute",
  "per_million_characters",
  "per_million_input_tokens",
  "per_million_output_tokens",
  "per_message",
] as const;
const spelt = (unit: string) => unit.replaceAll("_", " ");

const usePrices = () => usePages(["prices"], (cursor) => api.GET("/api/prices", { params: { query: { cursor } } }));

export function Prices({ onAdd }: { onAdd: () => void }) {
  const prices = usePrices();
  const remove = useAction((name: string) => api.DELETE("/api/prices", { params: { query: { name } } }));
  return (
    <Card
      title="Your own prices"
      about="For your carrier's minutes, and for models with no listed price. Earlier calls keep their cost."
      actions={
        <Button icon={Plus} onClick={onAdd}>
          Add a price
        </Button>
      }
    >
      <Failure error={remove.error} />
      <Paged query={prices} empty={<p className="muted">You have given none.</p>}>
        {(items) => (
          <ul className="list">
            {items.map(({ name, rates }) => (
              <li key={name} className="row">
                <div className="grow">
                  <strong className="text">{name}</strong>
                  <p className="muted small">
                    {UNITS.flatMap((unit) => (rates[unit] == null ? [] : `$${rates[unit]} ${spelt(unit)}`)).join(
                      " and ",
                    )}
                  </p>
                </div>
                <Button aria-label={`Remove the price of ${name}`} onClick={() => remove.mutate(name)}>
                  Remove
                </Button>
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </Card>
  );
}

export function SetPrice({ name, onClose }: { name: string; onClose: () => void }) {
  const { values, bind } = useForm<{ name: string } & Partial<Record<(typeof UNITS)[number], string>>>({ name });
  const perMinute = /\/(in|out)bound$/.test(values.name);
  const units = values.name === "carrier/sms" ? UNITS.slice(-1) : UNITS.slice(0, perMinute ? 1 : -1);
  const rates = Object.fromEntries(units.filter((unit) => values[unit]).map((unit) => [unit, Number(values[unit])]));
  const named = values.name.trim().toLowerCase();
  const given = usePrices().data ?? [];
  const save = useEntrySave(
    given,
    named,
    (prices) => ({ rates: prices.find((one) => one.name === named)?.rates ?? null }),
    (seen) => api.PUT("/api/prices", { body: { name: values.name, rates, seen } }),
    onClose,
  );
  return (
    <FormDialog title="Give a price" submit="Save" action={save} onSubmit={save.submit} onClose={onClose}>
      <Field label="For" hint="Like deepgram/nova-3, or carrier/inbound.">
        <Suggesting required offers={[["carrier/inbound"], ["carrier/outbound"], ["carrier/sms"]]} {...bind("name")} />
      </Field>
      {given.some((one) => one.name === named) && (
        <Note tone="warn">There is already a price for {named}. Saving replaces all its rates.</Note>
      )}
      {units.map((unit) => (
        <Field key={unit} label={`US dollars ${spelt(unit)}`}>
          <input type="number" min={0} step="any" {...bind(unit)} />
        </Field>
      ))}
    </FormDialog>
  );
}
