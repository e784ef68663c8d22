import { Plus, Speech } from "lucide-react";
import { useState } from "react";
import { api, type Schemas, useAction, usePages } from "../../api";
import { Button, Card, ConfirmButton, Empty, Field, FormDialog, Paged, useForm } from "../../kit";
import { useEntrySave } from "../../shared/recordForms";

export function Pronunciations() {
  const listed = usePages(["pronunciations"], (cursor) =>
    api.GET("/api/pronunciations", { params: { query: { cursor } } }),
  );
  const [adding, setAdding] = useState(false);
  const add = (
    <Button primary icon={Plus} onClick={() => setAdding(true)}>
      Add a word
    </Button>
  );
  const none = (
    <Empty icon={Speech} title="No pronunciations yet">
      Add a name that the voice gets wrong.
    </Empty>
  );
  return (
    <Card
      title="Pronunciations"
      about="The next conversation uses them. Transcripts keep the written word."
      actions={add}
    >
      <Paged query={listed} empty={none}>
        {(words) => (
          <ul className="list">
            {words.map((word) => (
              <Word key={word.id} {...word} />
            ))}
          </ul>
        )}
      </Paged>
      {adding && <Add words={listed.data ?? []} onClose={() => setAdding(false)} />}
    </Card>
  );
}

function Word({ id, written, spoken }: { id: string; written: string; spoken: string }) {
  const remove = useAction(() =>
    api.DELETE("/api/pronunciations/{pronunciation_id}", { params: { path: { pronunciation_id: id } } }),
  );
  return (
    <li className="row">
      <p className="grow text">
        <strong>{written}</strong> is said as {spoken}
      </p>
      <ConfirmButton
        aria-label={`Remove the pronunciation of ${written}`}
        question={`Remove the pronunciation of ${written}?`}
        consequence="The voice says it in its own way again."
        confirm="Remove"
        action={remove}
      >
        Remove
      </ConfirmButton>
    </li>
  );
}

function Add({ words, onClose }: { words: Schemas["Pronunciation"][]; onClose: () => void }) {
  const { values, bind } = useForm({ written: "", spoken: "" });
  const written = values.written.trim().toLowerCase();
  const save = useEntrySave(
    words,
    written,
    (all) => ({ spoken: all.find((one) => one.written.toLowerCase() === written)?.spoken ?? null }),
    (seen) => api.POST("/api/pronunciations", { body: { ...values, seen } }),
    onClose,
  );
  return (
    <FormDialog title="Add a word" submit="Save" action={save} onSubmit={save.submit} onClose={onClose}>
      <Field label="Written" hint="A word or phrase, such as Siobhan. It replaces an earlier entry for the same one.">
        <input required maxLength={200} {...bind("written")} />
      </Field>
      <Field label="Spoken" hint="Spell it as it sounds, such as shivawn.">
        <input required maxLength={200} {...bind("spoken")} />
      </Field>
    </FormDialog>
  );
}
