import { useState } from "react";
import { useNavigate } from "react-router";
import { api, type Schemas, useAction, usePages } from "../../api";
import { Failure, Field, FormDialog, Note, Rows, Select, useForm } from "../../kit";
import { useConsole } from "../../shell/context";
import { ofServer } from "./reading";

export function AddServer({ onClose }: { onClose: () => void }) {
  const navigate = useNavigate();
  const { account } = useConsole().me;
  const presets = usePages(["server-presets"], () => api.GET("/api/mcp-presets"));
  const { values, set, bind } = useForm({
    preset: "",
    name: "",
    url: "",
    key: "",
    transport: "" as "" | "http" | "sse",
  });
  const [headers, setHeaders] = useState<Schemas["ServerHeader"][]>([]);
  const preset = presets.data?.find((one) => one.name === values.preset);
  const add = useAction(
    async () => {
      const added = await api.POST("/api/mcp-servers", {
        body: {
          name: values.name,
          url: values.url || null,
          preset: values.preset || null,
          key: values.key || null,
          transport: values.transport || null,
          headers,
        },
      });
      // However that goes, it is added, and its page says the rest.
      if (added.data) await api.POST("/api/mcp-servers/{server_id}/test", ofServer(added.data.id)).catch(() => null);
      return added;
    },
    (server) => navigate(`/tools/servers/${server.id}`),
  );
  const choose = (name: string) => {
    const url = presets.data?.find((one) => one.name === name)?.url ?? "";
    // What was typed for one service is not sent to another.
    set({ preset: name, name: shortName(name), url, key: "" });
    setHeaders([]);
  };
  const kinds = Object.fromEntries([
    ["", "Any server, by its URL"],
    ...(presets.data ?? []).map((one) => [one.name, `${shortName(one.name)}: ${one.description}`]),
  ]);

  return (
    <FormDialog title="Add a server" submit="Add and test" action={add} onSubmit={() => add.mutate()} onClose={onClose}>
      <Field
        label="Preset"
        hint={
          preset
            ? `The risk of ${preset.tools.length} of its tools is known.`
            : "Without a preset, every tool counts as high risk."
        }
      >
        <Select value={values.preset} options={kinds} onChange={choose} />
      </Field>
      <Failure error={presets.error} retry={presets.refetch} />
      {preset && !preset.url && (
        <Note tone="info">
          This one is a program, which only the operator can add:{" "}
          <code>
            voice-agent mcp add {preset.name}
            {preset.takes_key && " --key"}
          </code>
          . If it is hosted for you, give its URL below.
        </Note>
      )}
      <Field label="Name" hint="Its tools are granted by this name, as in calendar/list_events.">
        <input required maxLength={32} autoCapitalize="none" {...bind("name")} />
      </Field>
      <Field
        label="URL"
        hint={
          <>
            {account.is_operator
              ? "It may be on the server itself or on its network. A browser cannot start a program there: add one with "
              : "A public one. The operator adds programs and private addresses, with "}
            <code>voice-agent mcp add</code>.
          </>
        }
      >
        <input required type="url" placeholder="https://example.com/mcp" {...bind("url")} />
      </Field>
      {preset?.auth === "oauth" ? (
        <Note>You sign in on the next page.</Note>
      ) : (
        <Field
          label="Token or key"
          hint="Leave it empty if there is none, or to sign in afterwards. It is stored encrypted and never shown."
        >
          <input type="password" autoComplete="new-password" {...bind("key")} />
        </Field>
      )}
      <details className="more">
        <summary>Headers and transport</summary>
        <div className="stack">
          <Rows legend="Headers" thing="header" rows={headers} blank={{ name: "", value: "" }} onChange={setHeaders}>
            {(header, change) => (
              <>
                <input
                  required
                  aria-label="Name of the header"
                  placeholder="X-Api-Key"
                  value={header.name}
                  onChange={(event) => change({ name: event.target.value.trim() })}
                />
                <input
                  required
                  type="password"
                  autoComplete="new-password"
                  aria-label="Value of the header"
                  placeholder="Value"
                  value={header.value}
                  onChange={(event) => change({ value: event.target.value })}
                />
              </>
            )}
          </Rows>
          <Field label="Transport">
            <Select
              value={values.transport}
              options={{ "": "Tell from the URL", http: "Streamable HTTP", sse: "SSE" }}
              onChange={(transport) => set({ transport })}
            />
          </Field>
        </div>
      </details>
    </FormDialog>
  );
}

function shortName(preset: string): string {
  return preset.slice(preset.indexOf(":") + 1);
}
