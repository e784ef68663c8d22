import { useState } from "react";
import { api, useAction } from "../../api";
import { Field, FormDialog, Note, Switch } from "../../kit";
import { FACTS, type HttpService, type HttpTool } from "./wording";

type Typed = Record<string, string>;

export function HttpToolTest({
  service,
  tool,
  onClose,
}: {
  service: HttpService;
  tool: HttpTool;
  onClose: () => void;
}) {
  const [typed, setTyped] = useState<Typed>({});
  const [facts, setFacts] = useState<Typed>({});
  const [send, setSend] = useState(false);
  const test = useAction(() =>
    api.POST("/api/http-services/{http_service_id}/tools/{http_tool}/test", {
      params: { path: { http_service_id: service.id, http_tool: tool.name } },
      body: { arguments: Object.fromEntries(Object.entries(typed).filter(([, value]) => value)), facts, send },
    }),
  );
  const { properties, required } = tool.arguments as {
    properties: Record<string, { description?: string }>;
    required: string[];
  };
  const bound = [...new Set(tool.parameters.flatMap((one) => one.bound_to ?? []))];
  const tried = test.data;
  return (
    <FormDialog
      wide
      title={`Test ${tool.name}`}
      submit={tool.read_only || send ? "Send" : "Show the request"}
      action={test}
      onSubmit={test.mutate}
      onClose={onClose}
    >
      <div className="columns">
        {Object.entries(properties).map(([name, { description }]) => (
          <Field key={name} label={name} hint={description}>
            <input
              required={required.includes(name)}
              value={typed[name] ?? ""}
              onChange={({ target }) => setTyped({ ...typed, [name]: target.value })}
            />
          </Field>
        ))}
        {bound.map((fact) => (
          <Field key={fact} label={FACTS[fact] ?? fact} hint="On a call, code sets this.">
            <input
              required
              value={facts[fact] ?? ""}
              onChange={({ target }) => setFacts({ ...facts, [fact]: target.value })}
            />
          </Field>
        ))}
      </div>
      {!tool.read_only && (
        <Switch label="Really send it" hint="It changes something at the server." checked={send} onChange={setSend} />
      )}
      {tried && (
        <>
          <pre className="code text">{tried.request}</pre>
          {tried.status === "ok" ? (
            <>
              <Note tone="good">It answered in {tried.milliseconds} ms. The model would be told this:</Note>
              <pre className="code text">{tried.result}</pre>
            </>
          ) : (
            <Note tone={tried.status === "failed" ? "bad" : "info"}>{tried.result}</Note>
          )}
        </>
      )}
    </FormDialog>
  );
}
