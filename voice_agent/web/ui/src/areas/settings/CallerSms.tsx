import { api, type Schemas } from "../../api";
import { Card, Failure, Field, Select } from "../../kit";
import { useSetting } from "../../shared/recordForms";
import { lineTitle, useLines } from "../../shared/telephone";
import { useDestinations } from "./Destinations";

const MODES = { off: "Never", ask: "If the caller says yes", always: "Always" };

export function CallerSms() {
  const lines = useLines().data ?? [];
  if (!lines.length) return null;
  return (
    <Card
      title="Confirmations to callers"
      about="An SMS after a booking or a message, to the mobile number that the call came from."
    >
      {lines.map((line) => (
        <OfLine key={line.id} line={line} />
      ))}
    </Card>
  );
}

function OfLine({ line }: { line: Schemas["LineShown"] }) {
  const { mode, through, per_number, per_day } = line.options.caller_sms;
  const senders = (useDestinations().data ?? []).filter((one) => one.service === "sms");
  const change = useSetting((body: Schemas["CallerSmsChange"]) =>
    api.PATCH("/api/lines/{line_id}/caller-sms", { params: { path: { line_id: line.id } }, body }),
  );
  const own = line.options.carrier ? "The line's carrier" : "Nothing yet";
  return (
    <div className="stack tight">
      <div className="settings-choices">
        <Field
          label={`Send one on ${lineTitle(line)}`}
          hint={mode !== "off" && `In 24 hours, at most ${per_number} to a number and ${per_day} in all.`}
        >
          <Select value={mode} options={MODES} onChange={change.choose("mode")} />
        </Field>
        <Field label="Through">
          <Select
            value={through ?? ""}
            options={Object.fromEntries([["", own], ...senders.map((one) => [one.id, one.name])])}
            onChange={change.choose("through")}
          />
        </Field>
      </div>
      <Failure error={change.error} />
    </div>
  );
}
