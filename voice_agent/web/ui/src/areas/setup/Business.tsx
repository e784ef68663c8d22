import { api, type Schemas, useAction } from "../../api";
import { Button, Card, Failure, Field, Select, TimeZoneInput, useKeptForm } from "../../kit";
import { useConsole } from "../../shell/context";

type Template = Schemas["SetupTemplate"];

/** The questions that make the first line. */
export function Business({ templates }: { templates: Template[] }) {
  const path = { agent_id: useConsole().agent.id };
  const first = templates[0] as Template;
  const { values, set, bind, discard } = useKeptForm(path, {
    template: first.name,
    name: "",
    hours: first.hours ?? "",
    time_zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    service: first.service ?? "",
    minutes: "30",
    number: "",
  });
  const template = templates.find((one) => one.name === values.template) ?? first;
  const hours = (template.hours && values.hours.trim()) || null;
  const service = (hours && template.service && values.service.trim()) || null;
  const save = useAction(
    () =>
      api.POST("/api/agents/{agent_id}/setup", {
        params: { path },
        body: {
          ...values,
          hours,
          service,
          minutes: service ? Number(values.minutes) : null,
          number: values.number.trim() || null,
          seen: { line_id: null },
        },
      }),
    discard,
  );
  return (
    <Card title="1. Who it answers for" about="Then come your documents, where messages go, and a test call.">
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          save.mutate();
        }}
      >
        <Field label="Its job" hint={template.about}>
          <Select
            value={values.template}
            options={Object.fromEntries(templates.map((one) => [one.name, one.title]))}
            onChange={(name) => set({ template: name })}
          />
        </Field>
        <Field label="Name" hint="Your business's or your own, as callers should hear it.">
          <input required maxLength={80} {...bind("name")} />
        </Field>
        {template.hours && (
          <Field label="Opening hours" hint="Like Mon-Fri 9-12, 14-18; Sat 9am-1pm. Leave it empty for none.">
            <input maxLength={500} {...bind("hours")} />
          </Field>
        )}
        <Field label="Time zone" hint="For opening hours. An account on UTC takes it too, with its first line.">
          <TimeZoneInput {...bind("time_zone")} />
        </Field>
        {hours && template.service && (
          <>
            <Field label="What callers can book" hint="Leave it empty to take no bookings.">
              <input maxLength={80} {...bind("service")} />
            </Field>
            <Field label="Minutes that it takes">
              <input type="number" required min={5} max={480} {...bind("minutes")} />
            </Field>
          </>
        )}
        <Field label="Phone number" hint="Leave it empty to try the line with a made-up one.">
          <input type="tel" maxLength={40} {...bind("number")} />
        </Field>
        <Failure error={save.error} />
        <div className="row end">
          <Button type="submit" primary busy={save.isPending}>
            Continue
          </Button>
        </div>
      </form>
    </Card>
  );
}
