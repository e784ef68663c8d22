import { KeyRound, Plus } from "lucide-react";
import { useState } from "react";
import { api, type Schemas, useAction, usePages } from "../../api";
import { Button, Card, ConfirmButton, Empty, Field, FormDialog, Note, Paged, useForm } from "../../kit";
import { useEntrySave } from "../../shared/recordForms";

export function Keys() {
  const keys = usePages(["keys"], (cursor) => api.GET("/api/keys", { params: { query: { cursor } } }));
  const [editing, setEditing] = useState<string>();
  const stored = (keys.data ?? []).filter((key) => key.source === "stored");
  return (
    <Card
      title="Provider keys"
      about="They are stored encrypted, and never shown again. The next conversation uses a new one."
      actions={
        <Button primary icon={Plus} onClick={() => setEditing("")}>
          Add a key
        </Button>
      }
    >
      <Paged
        query={keys}
        empty={
          <Empty icon={KeyRound} title="No keys yet">
            Add one named openai, and agents that have no model chosen hear and think with OpenAI.
          </Empty>
        }
      >
        {(items) => (
          <ul className="list">
            {items.map(({ name, source }) => (
              <li key={name} className="row">
                <div className="grow">
                  <strong className="text">{name}</strong>
                  <p className="muted small">
                    {source === "stored" ? "Stored for this account" : "The operator's, from the environment"}
                  </p>
                </div>
                <div className="row">
                  <Button aria-label={`Replace the key ${name}`} onClick={() => setEditing(name)}>
                    Replace
                  </Button>
                  {source === "stored" && <Remove name={name} />}
                </div>
              </li>
            ))}
          </ul>
        )}
      </Paged>
      {editing !== undefined && <Store name={editing} stored={stored} onClose={() => setEditing(undefined)} />}
    </Card>
  );
}

function Store({ name, stored, onClose }: { name: string; stored: Schemas["KeyName"][]; onClose: () => void }) {
  const { values, bind } = useForm({ name, key: "" });
  const named = values.name.trim().toLowerCase();
  const store = useEntrySave(
    stored,
    named,
    (keys) => ({ updated_at: keys.find((one) => one.name === named)?.updated_at ?? null }),
    (seen) => api.POST("/api/keys", { body: { ...values, seen } }),
    onClose,
  );
  return (
    <FormDialog
      title={name ? `Replace the key ${name}` : "Add a key"}
      submit="Store"
      action={store}
      onSubmit={store.submit}
      onClose={onClose}
    >
      {!name && (
        <Field
          label="Name"
          hint="openai, a plugin's name such as deepgram, or one of your own for a compatible server."
        >
          <input required maxLength={64} autoComplete="off" autoCapitalize="none" {...bind("name")} />
        </Field>
      )}
      {!name && stored.some((one) => one.name === named) && (
        <Note tone="warn">There is already a key named {named}. Storing this one replaces it.</Note>
      )}
      {!name && stored.some((one) => one.name === named) && (
        <Note tone="warn">This replaces the stored key of that name.</Note>
      )}
      <Field label="Key">
        <input required type="password" autoComplete="new-password" {...bind("key")} />
      </Field>
    </FormDialog>
  );
}

function Remove({ name }: { name: string }) {
  const remove = useAction(() => api.DELETE("/api/keys/{key_name}", { params: { path: { key_name: name } } }));
  return (
    <ConfirmButton
      aria-label={`Remove the key ${name}`}
      question={`Remove the key ${name}?`}
      consequence="Models that need it stop working until you store it again."
      confirm="Remove"
      action={remove}
    >
      Remove
    </ConfirmButton>
  );
}
