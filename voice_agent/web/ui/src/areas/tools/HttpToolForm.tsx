import { api, type Schemas } from "../../api";
import { Field, FormDialog, Rows, Select, Switch } from "../../kit";
import { useRecordForm, useSave } from "../../shared/recordForms";
import { given, SecretFields } from "./HttpSecret";
import { FACTS, type HttpService, type HttpTool } from "./wording";

type Operation = Schemas["NewHttpTool"]["tool"];
type Parameter = HttpTool["parameters"][number];

const METHODS = { GET: "GET", POST: "POST", PUT: "PUT", PATCH: "PATCH", DELETE: "DELETE" };
const PLACES = { path: "Path", query: "Query", header: "Header", body: "Body", whole_body: "Whole body" };
const TYPES = {
  string: "Text",
  integer: "Whole number",
  number: "Number",
  boolean: "Yes or no",
  array: "List",
  object: "Object",
};
const SOURCES = {
  required: "The model, always",
  optional: "The model, if needed",
  ...FACTS,
  variable: "A variable",
  fixed: "A fixed value",
};
const BLANK: Parameter = {
  name: "",
  place: "query",
  json_schema: { type: "string" },
  description: "",
  required: true,
  bound_to: null,
  fixed: null,
  separator: null,
};

function sourceOf({ bound_to, fixed, required }: Parameter) {
  if (bound_to !== null) return bound_to.startsWith("var.") ? "variable" : bound_to;
  return fixed !== null ? "fixed" : required ? "required" : "optional";
}

function from(source: string): Partial<Parameter> {
  const bound_to = source === "variable" ? "var." : source in FACTS ? source : null;
  return { bound_to, fixed: source === "fixed" ? "" : null, required: source !== "optional" };
}

interface Props {
  service?: HttpService;
  old?: HttpTool;
  onClose: () => void;
}

export function HttpToolForm({ service, old, onClose }: Props) {
  const form = useRecordForm(old, (old) => ({
    service: service?.name ?? "",
    name: old?.name ?? "",
    description: old?.description ?? "",
    method: (old?.method ?? "GET") as keyof typeof METHODS,
    url: old?.url ?? "",
    parameters: old?.parameters ?? [],
    changes: old ? !old.read_only : false,
    form: old?.form ?? false,
    secret: { secret: "", place: "bearer" },
  }));
  const { values, set, bind } = form;
  const save = useSave(
    form,
    (seen) => {
      const { service, secret, ...tool } = values;
      // Whatever the URL names is a parameter, as at the command line.
      const unlisted = [...new Set([...tool.url.matchAll(/\{([^{}/]+)\}/g)].map(([, name = ""]) => name))]
        .filter((name) => !tool.parameters.some((one) => one.name === name && one.place === "path"))
        .map((name): Parameter => ({ ...BLANK, name, place: "path" }));
      const whole: Operation = { ...tool, url: tool.url.trim(), parameters: [...tool.parameters, ...unlisted] };
      return api.POST("/api/http-tools", {
        body: {
          service,
          tool: whole,
          replace: !!old,
          ...given(secret),
          seen: seen?.name === tool.name ? seen : undefined,
        },
      });
    },
    onClose,
  );
  return (
    <FormDialog
      wide
      title={old ? `Edit ${old.name}` : "Add an HTTP tool"}
      submit={old ? "Save" : "Add"}
      action={save}
      onSubmit={save.mutate}
      onClose={onClose}
    >
      {!old && (
        <div className="columns">
          <Field label="Service" hint="The tools of one host, which share a secret.">
            <input required maxLength={32} placeholder="shop" {...bind("service")} />
          </Field>
          <Field label="Tool">
            <input required maxLength={100} placeholder="find_order" {...bind("name")} />
          </Field>
        </div>
      )}
      <Field label="What it does" hint="The model chooses by this.">
        <textarea required rows={2} maxLength={4000} {...bind("description")} />
      </Field>
      <div className="row">
        <Field label="Method">
          <Select
            value={values.method}
            options={METHODS}
            onChange={(method) => set({ method, changes: method !== "GET" })}
          />
        </Field>
        <div className="grow">
          <Field label="URL">
            <input required placeholder="https://shop.example.com/orders/{id}" {...bind("url")} />
          </Field>
        </div>
      </div>
      <Rows<Parameter>
        legend="Parameters"
        thing="parameter"
        rows={values.parameters}
        blank={{ ...BLANK, place: values.method === "GET" || values.method === "DELETE" ? "query" : "body" }}
        onChange={(parameters) => set({ parameters })}
      >
        {(row, change) => <ParameterFields row={row} change={change} />}
      </Rows>
      <Switch
        label="It changes something"
        hint="Each call then needs your approval, unless its grant says otherwise."
        checked={values.changes}
        onChange={(changes) => set({ changes })}
      />
      {values.method !== "GET" && (
        <Switch label="Send the body as a form" checked={values.form} onChange={(form) => set({ form })} />
      )}
      {!old && (
        <SecretFields
          of={values.secret}
          hint="Optional. Empty keeps the service's."
          onChange={(secret) => set({ secret })}
        />
      )}
    </FormDialog>
  );
}

function ParameterFields({ row, change }: { row: Parameter; change: (changes: Partial<Parameter>) => void }) {
  const source = sourceOf(row);
  const type = String(row.json_schema.type ?? "");
  const text = (label: string, value: string, changed: (typed: string) => Partial<Parameter>) => (
    <input
      aria-label={label}
      placeholder={label}
      value={value}
      onChange={({ target }) => change(changed(target.value))}
    />
  );
  return (
    <div className="tools-parameter grow">
      {text("Name", row.name, (name) => ({ name }))}
      <Select aria-label="Where it goes" value={row.place} options={PLACES} onChange={(place) => change({ place })} />
      <Select<string>
        aria-label="Type"
        value={type}
        options={type in TYPES ? TYPES : { [type]: "As imported", ...TYPES }}
        onChange={(to) => change({ json_schema: { type: to, ...(to === "array" && { items: { type: "string" } }) } })}
      />
      <Select<string> aria-label="Set by" value={source} options={SOURCES} onChange={(to) => change(from(to))} />
      {source === "fixed" && text("Value", row.fixed ?? "", (fixed) => ({ fixed }))}
      {source === "variable" && text("Variable", row.bound_to?.slice(4) ?? "", (name) => ({ bound_to: `var.${name}` }))}
      {(source === "required" || source === "optional") &&
        text("What the model is told", row.description, (description) => ({ description }))}
    </div>
  );
}
