import { X } from "lucide-react";
import { useNavigate } from "react-router";
import { api, type Schemas, useAction } from "../../api";
import { Button, Field, FormDialog, listed, Select, UploadButton, type Uploaded, useForm } from "../../kit";
import { dialsFor, lineTitle, useLines } from "../../shared/telephone";
import { useConsole } from "../../shell/context";
import { MODES } from "./names";
import { asWritten, ResultFields, type Wanted } from "./ResultFields";

export function StartCallList({ onClose }: { onClose: () => void }) {
  const { agent } = useConsole();
  const navigate = useNavigate();
  const { values, set, bind } = useForm({
    to: "",
    file: null as Uploaded | null,
    objective: "",
    facts: "",
    fields: [] as Wanted[],
    tries: "3",
    minutes: "30",
    line: "",
    consent: "" as Schemas["ConsentMode"] | "",
  });
  const lines = useLines().data?.filter((one) => dialsFor(agent.id, one)) ?? [];
  const prepare = useAction(
    () =>
      api.POST("/api/agents/{agent_id}/call-lists", {
        params: { path: { agent_id: agent.id } },
        body: {
          to: listed(values.to),
          file: values.file,
          objective: values.objective,
          facts: listed(values.facts),
          fields: values.fields.map(asWritten),
          tries: Number(values.tries),
          retry_minutes: Number(values.minutes),
          line: values.line || null,
          consent: values.consent || null,
          // The next page shows whom the names and the file came to, before anyone is rung.
          paused: true,
        },
      }),
    (list) => void navigate(`/calls/lists/${list.id}`),
  );
  return (
    <FormDialog
      title={`Have ${agent.name} ring a list`}
      submit="Check the list"
      action={prepare}
      onSubmit={prepare.mutate}
      onClose={onClose}
    >
      <Field label="Contacts or numbers" hint="One a line. Or choose a CSV file with a column of numbers.">
        <textarea required={!values.file} rows={3} {...bind("to")} />
      </Field>
      <div className="row">
        <UploadButton accept=".csv,.tsv,.txt,.vcf" onFile={(file) => set({ file })}>
          Choose a file
        </UploadButton>
        {values.file && (
          <>
            <span className="text">{values.file.name}</span>
            <Button quiet icon={X} label="Leave the file out" onClick={() => set({ file: null })} />
          </>
        )}
      </div>
      <Field label="What each call is for" hint="{{name}} is the person's name, and {{time}} the file's column Time.">
        <textarea
          required
          rows={2}
          maxLength={2000}
          placeholder="Confirm the appointment at {{time}}."
          {...bind("objective")}
        />
      </Field>
      <Field label="What may be told" hint="One fact a line. A call is told nothing else that is private.">
        <textarea rows={2} {...bind("facts")} />
      </Field>
      <ResultFields fields={values.fields} onChange={(fields) => set({ fields })} />
      <div className="columns">
        <Field label="Tries" hint="For busy, no answer and voicemail.">
          <input required type="number" min={1} max={10} {...bind("tries")} />
        </Field>
        <Field label="Minutes between tries">
          <input required type="number" min={1} max={10080} {...bind("minutes")} />
        </Field>
      </div>
      <div className="columns">
        <Field label="From">
          <Select<string>
            value={values.line}
            options={{
              "": "Its first line",
              ...Object.fromEntries(lines.map((one) => [one.number, lineTitle(one)])),
            }}
            onChange={(line) => set({ line })}
          />
        </Field>
        <Field label="Consent">
          <Select
            value={values.consent}
            options={{ "": "As the line is set", ...MODES }}
            onChange={(consent) => set({ consent })}
          />
        </Field>
      </div>
    </FormDialog>
  );
}
