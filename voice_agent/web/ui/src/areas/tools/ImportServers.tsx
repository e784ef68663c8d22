import { useState } from "react";
import { api, useAction } from "../../api";
import { Badge, Dialog, Done, Field, FormDialog, WithCode, words } from "../../kit";

const TONES = { added: "good", unchanged: undefined, refused: "bad" } as const;
const EXAMPLE = '{\n  "mcpServers": {\n    "wiki": { "url": "https://wiki.example.com/mcp" }\n  }\n}';

export function ImportServers({ onClose }: { onClose: () => void }) {
  const [text, setText] = useState("");
  const bring = useAction(() => api.POST("/api/mcp-imports", { body: { text } }));
  if (bring.data) {
    return (
      <Dialog title="What was imported" onClose={onClose}>
        <ul className="list">
          {bring.data.servers.map((one, place) => (
            <li key={place}>
              <div className="row spread">
                <strong className="text">{one.name}</strong>
                <Badge tone={TONES[one.outcome]}>{words(one.outcome)}</Badge>
              </div>
              {one.problem && (
                <p className="muted small text">
                  <WithCode text={one.status === "needs_login" ? "Open it to sign in or to set a key." : one.problem} />
                </p>
              )}
            </li>
          ))}
        </ul>
        <Done onClose={onClose} />
      </Dialog>
    );
  }
  return (
    <FormDialog title="Import servers" submit="Import" action={bring} onSubmit={() => bring.mutate()} onClose={onClose}>
      <Field
        label="Another client's list of servers"
        hint={
          <>
            Paste its JSON. Servers with a public URL are added, and none is replaced. For programs and variables, the
            operator runs <code>voice-agent mcp import FILE</code>.
          </>
        }
      >
        <textarea
          required
          rows={10}
          className="mono"
          spellCheck={false}
          // It may hold keys, so no draft is kept.
          autoComplete="off"
          placeholder={EXAMPLE}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
      </Field>
    </FormDialog>
  );
}
