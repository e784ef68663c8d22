import { Link, useNavigate } from "react-router";
import { api, type Schemas, useAction } from "../../api";
import { Dialog, Empty, Failure, Field, FormDialog, listed, Select, useForm, useOnce } from "../../kit";
import { conversationLink } from "../../shared/links";
import { ContactInput, dialsFor, lineTitle, useLines, wayOf } from "../../shared/telephone";
import { byName, rowsOf, VariableRows } from "../../shared/VariableRows";
import { useConsole } from "../../shell/context";
import { MODES } from "./names";
import { asWritten, ResultFields, type Wanted } from "./ResultFields";

export function PlaceCall({ to = "", onClose }: { to?: string; onClose: () => void }) {
  const { agent } = useConsole();
  const navigate = useNavigate();
  const once = useOnce();
  const { values, set, bind } = useForm({
    to,
    objective: "",
    facts: "",
    fields: [] as Wanted[],
    variables: rowsOf(),
    line: "",
    consent: "" as Schemas["ConsentMode"] | "",
  });
  const all = useLines();
  const lines = all.data?.filter((one) => dialsFor(agent.id, one));
  const line = values.line || (lines?.find((one) => wayOf(one) !== "local") ?? lines?.[0])?.number;
  const place = useAction(
    () =>
      once([agent.id, values], (key) =>
        api.POST("/api/agents/{agent_id}/calls", {
          params: { path: { agent_id: agent.id } },
          body: {
            to: values.to,
            objective: values.objective,
            facts: listed(values.facts),
            fields: values.fields.map(asWritten),
            variables: byName(values.variables),
            consent: values.consent || null,
            line,
            key,
          },
        }),
      ),
    (call) => {
      onClose();
      void navigate(conversationLink(call.session_id));
    },
  );
  if (lines?.length === 0) {
    return (
      <Dialog title="Place a call" onClose={onClose}>
        <Empty title={`${agent.name} has no line to dial from`}>
          <Link to="/calls/lines" onClick={onClose}>
            Add a line
          </Link>
          , or give one an address for calls out.
        </Empty>
      </Dialog>
    );
  }
  const from = lines?.map((one) => [one.number, lineTitle(one) + (wayOf(one) === "local" ? " (local)" : "")]);
  return (
    <FormDialog
      title={`Have ${agent.name} call`}
      submit="Call"
      action={place}
      onSubmit={place.mutate}
      onClose={onClose}
    >
      <Field label="Contact or number">
        <ContactInput required {...bind("to")} />
      </Field>
      <Field label="What the call is for">
        <textarea required rows={2} maxLength={2000} placeholder="Book a table for Friday." {...bind("objective")} />
      </Field>
      <Field label="What may be told" hint="One fact a line. The call is told nothing else that is private.">
        <textarea rows={2} placeholder="Two people, under Smith." {...bind("facts")} />
      </Field>
      <ResultFields fields={values.fields} onChange={(fields) => set({ fields })} />
      <VariableRows
        legend="Values for each {{name}}"
        rows={values.variables}
        onChange={(variables) => set({ variables })}
      />
      <Failure error={all.error} retry={all.refetch} />
      <div className="columns">
        <Field label="From">
          <Select<string>
            value={line ?? ""}
            options={Object.fromEntries(from ?? [])}
            onChange={(one) => set({ line: one })}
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
