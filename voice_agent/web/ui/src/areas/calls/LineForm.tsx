import { api, type Schemas } from "../../api";
import { Field, FormDialog, phone, Rows, Select, Switch } from "../../kit";
import { useRecordForm, useSave } from "../../shared/recordForms";
import { WAYS, type Way, wayOf } from "../../shared/telephone";
import { useConsole } from "../../shell/context";
import { LineCarrierFields } from "./LineCarrierFields";
import { FirstLanguage, OtherLanguages } from "./LineLanguages";
import { LineRegistrationFields } from "./LineRegistrationFields";
import { settingsOf, valuesOf } from "./lineValues";
import { MODES, MODES_EXPLAINED } from "./names";
import { TrunkFields } from "./TrunkFields";

interface LineFormProps {
  line?: Schemas["LineShown"];
  way: Way;
  onSaved: (saved: Schemas["LineSaved"]) => void;
  onClose: () => void;
}

export function LineForm({ line, way, onSaved, onClose }: LineFormProps) {
  const { agent, me } = useConsole();
  const form = useRecordForm(line, (line) => valuesOf(line, agent.id, way));
  const { values, set, bind } = form;
  const save = useSave(
    form,
    (seen) => {
      const { agent_id, number } = values;
      const body = settingsOf(values, seen);
      return line
        ? api.PATCH("/api/lines/{line_id}", {
            params: { path: { line_id: line.id } },
            body: { ...body, agent_id, seen },
          })
        : api.POST("/api/agents/{agent_id}/lines", { params: { path: { agent_id } }, body: { ...body, number } });
    },
    onSaved,
  );
  return (
    <FormDialog
      wide
      title={line ? `Edit ${phone(line.number)}` : "Add a line"}
      submit="Save"
      action={save}
      onSubmit={save.mutate}
      onClose={onClose}
    >
      <div className="columns">
        {!line && (
          <Field label="Number" hint="With its country code.">
            <input type="tel" required placeholder="+1 202 555 0100" {...bind("number")} />
          </Field>
        )}
        <Field label="Line name" hint="Optional, for you and your colleagues. Callers are not told it.">
          <input maxLength={80} placeholder="Front desk" {...bind("name")} />
        </Field>
        <Field
          label="Calls come through"
          hint={
            line &&
            wayOf(line) !== "local" &&
            values.way !== wayOf(line) &&
            "Saving undoes the present way, and forgets its password."
          }
        >
          <Select value={values.way} options={WAYS} onChange={(way) => set({ way })} />
        </Field>
      </div>
      {values.way === "registration" && <LineRegistrationFields form={form} line={line} />}
      {(values.way === "twilio" || values.way === "telnyx") && <LineCarrierFields form={form} line={line} />}
      {values.way === "trunk" && <TrunkFields form={form} stored={line?.options.trunk} />}
      <h3 className="calls-section">Who answers</h3>
      <div className="columns">
        <Field label="Answered by">
          <Select<string>
            value={values.agent_id}
            options={Object.fromEntries(me.agents.map((one) => [one.id, one.name]))}
            onChange={(agent_id) => set({ agent_id })}
          />
        </Field>
        <FirstLanguage form={form} />
      </div>
      <OtherLanguages form={form} />
      {values.way !== "local" && (
        <Switch
          label="Let the local trial model take these calls"
          hint="It invents facts. Otherwise callers hear an apology until you choose another chat model."
          checked={values.trial_model}
          onChange={(trial_model) => set({ trial_model })}
        />
      )}
      <h3 className="calls-section">What callers hear</h3>
      <Field label="Persona" hint="With the two below and the agent's name, all that a call's prompt knows of you.">
        <textarea
          rows={3}
          maxLength={4000}
          placeholder="You answer for a bakery, open nine to five."
          {...bind("persona")}
        />
      </Field>
      <div className="columns">
        <Field label="Greeting" hint="For calls in. Without one, it says that it is an AI.">
          <input maxLength={500} {...bind("greeting")} />
        </Field>
        <Field label="Your name" hint="For whom it says that it is calling.">
          <input maxLength={80} {...bind("owner_name")} />
        </Field>
      </div>
      <h3 className="calls-section">What is stored</h3>
      <div className="columns">
        <Field label="Consent" hint={MODES_EXPLAINED[values.consent]}>
          <Select value={values.consent} options={MODES} onChange={(consent) => set({ consent })} />
        </Field>
        <Field label="Erase calls after days" hint="This also erases the line's earlier calls once they are that old.">
          <input type="number" min={1} max={36500} placeholder="Never" {...bind("retention_days")} />
        </Field>
      </div>
      <h3 className="calls-section">Limits and transfers</h3>
      <div className="columns">
        <Field label="Calls at once" hint="Further callers are turned away unanswered.">
          <input type="number" required min={1} max={1000} {...bind("max_calls")} />
        </Field>
        <Field label="Other countries that it dials" hint="Country codes, beside its own.">
          <input placeholder="+44, +49" pattern="[\d\s,+]*" {...bind("countries")} />
        </Field>
      </div>
      <Switch
        label="Dial premium and service numbers"
        hint="For calls out and transfers. Such numbers can cost a lot each minute."
        checked={values.premium}
        onChange={(premium) => set({ premium })}
      />
      <Rows
        legend="Where callers can be put through"
        thing="transfer"
        rows={values.transfers}
        blank={{ name: "", target: "" }}
        onChange={(transfers) => set({ transfers })}
      >
        {({ name, target }, change) => (
          <>
            <input
              required
              aria-label="Name of the transfer"
              placeholder="Front desk"
              value={name}
              onChange={(event) => change({ name: event.target.value })}
            />
            <input
              required
              aria-label="Number or sip: address"
              placeholder="A number, or a sip: address"
              value={target}
              onChange={(event) => change({ target: event.target.value })}
            />
          </>
        )}
      </Rows>
      <h3 className="calls-section">After a call</h3>
      <Switch
        label="Post each call's end to a webhook"
        checked={values.hooked}
        onChange={(hooked) => set({ hooked })}
      />
      {values.hooked && (
        <Field
          label="Webhook URL"
          hint={
            <>
              A public one. For a private network, the operator runs{" "}
              <code>voice-agent line set NUMBER --webhook URL</code>.
            </>
          }
        >
          <input
            type="url"
            required={!line?.webhook_host}
            placeholder={line?.webhook_host ? `Unchanged, at ${line.webhook_host}` : "https://example.com/calls"}
            {...bind("webhook")}
          />
        </Field>
      )}
    </FormDialog>
  );
}
