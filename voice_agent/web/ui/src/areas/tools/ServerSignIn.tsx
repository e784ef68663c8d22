import { api, useAction } from "../../api";
import { Field, FormDialog, useForm } from "../../kit";
import { ofServer } from "./reading";
import type { McpServer } from "./wording";

export function ServerSignIn({ server, onClose }: { server: McpServer; onClose: () => void }) {
  const { values, bind } = useForm({ id: "", secret: "", scopes: "" });
  const begin = useAction(
    () =>
      api.POST("/api/mcp-servers/{server_id}/sign-in", {
        ...ofServer(server.id),
        body: {
          client_id: values.id.trim() || null,
          client_secret: values.secret.trim() || null,
          scopes: values.scopes.split(/\s+/).filter(Boolean),
        },
      }),
    ({ url }) => location.assign(url),
  );
  return (
    <FormDialog
      title={`Sign in to ${server.name}`}
      submit="Continue"
      action={begin}
      onSubmit={() => begin.mutate()}
      onClose={onClose}
    >
      <p>You go to its provider's page, and come back here.</p>
      <details className="more" open={/^(google|github)/.test(server.preset ?? "")}>
        <summary>Use a client of your own</summary>
        <div className="stack">
          <p className="muted">
            Google, GitHub and some others need one. Register it there with this redirect address:
          </p>
          <p className="code">{`${location.origin}/tools/callback/${server.id}/own`}</p>
          <Field label="Client id" hint="Leave it empty to keep the client that you gave before.">
            <input autoComplete="off" {...bind("id")} />
          </Field>
          <Field label="Client secret">
            <input type="password" autoComplete="new-password" {...bind("secret")} />
          </Field>
          <Field label="Scopes" hint="With spaces between them. Leave it empty for the usual ones.">
            <input {...bind("scopes")} />
          </Field>
        </div>
      </details>
    </FormDialog>
  );
}
