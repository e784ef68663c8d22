import { Trash2 } from "lucide-react";
import { api, type Schemas, useAction } from "../../api";
import { Button, ConfirmButton, minutes, Unsent, useOnce, useOutbox, When, WithCode, words } from "../../kit";
import { callBackOutcome } from "../../shared/inbox";
import { useConsole, useIsOwner } from "../../shell/context";

export type Entry = Schemas["InboxEntry"];

const DID: Partial<Record<Entry["action"], string>> = {
  note: "noted",
  note_removed: "removed a note",
  seen: "opened it",
  taken: "took it",
  assigned: "assigned it to",
  unassigned: "assigned it to nobody",
  called_back: "called back",
  marked_urgent: "marked it as urgent",
  marked_normal: "marked it as not urgent",
  answered: "settled the question",
  done: "marked it as done",
  reopened: "reopened it",
};

export function History({ itemId, entries }: { itemId: string; entries: Entry[] }) {
  const once = useOnce();
  const note = useOutbox(["note", itemId], (text) =>
    once(["note", itemId, text], (key) =>
      api.POST("/api/inbox/{item_id}/notes", { params: { path: { item_id: itemId } }, body: { text, key } }),
    ),
  );
  return (
    <>
      <form
        className="stack tight"
        onSubmit={(event) => {
          event.preventDefault();
          note.submit();
        }}
      >
        <textarea
          required
          rows={2}
          maxLength={4000}
          aria-label="Note"
          placeholder="A note for your colleagues"
          {...note.bind}
        />
        <Unsent of={note} />
        {note.text && (
          <div className="row end">
            <Button type="submit" primary>
              Add note
            </Button>
          </div>
        )}
      </form>
      <ol className="inbox-history" aria-label="History">
        {entries.toReversed().map((entry) => (
          <li key={entry.id}>
            <p className="muted small text">
              <When at={entry.at} /> · {told(entry)}
            </p>
            {entry.action === "note" && <Noted itemId={itemId} note={entry} />}
            {entry.call && (
              <p>
                <WithCode text={outcome(entry.call)} />
              </p>
            )}
          </li>
        ))}
      </ol>
    </>
  );
}

function Noted({ itemId, note }: { itemId: string; note: Entry }) {
  const { member_id } = useConsole().me.member;
  const mayRemove = useIsOwner() || note.author_id === member_id;
  const remove = useAction(() =>
    api.DELETE("/api/inbox/{item_id}/notes/{note_id}", { params: { path: { item_id: itemId, note_id: note.id } } }),
  );
  return (
    <div className="inbox-note">
      <p className="text">{note.text}</p>
      {mayRemove && (
        <ConfirmButton
          quiet
          icon={Trash2}
          label="Remove this note"
          question="Remove this note?"
          consequence="Its words are deleted. The history says that you removed a note."
          confirm="Remove note"
          action={remove}
        />
      )}
    </div>
  );
}

function told({ action, author, text }: Entry): string {
  const did = author && DID[action] ? `${author} ${DID[action]}` : words(action);
  return action === "note" ? did : `${did} ${text}`.trim();
}

function outcome({ answered_at, ended_at, end_reason, problem }: NonNullable<Entry["call"]>): string {
  if (!end_reason) return answered_at ? "They are talking." : "It is ringing.";
  if (!answered_at || !ended_at) return problem ?? callBackOutcome(end_reason);
  if (end_reason === "voicemail" || end_reason === "mailbox_full") return callBackOutcome(end_reason);
  return `Answered, ${minutes((Date.parse(ended_at) - Date.parse(answered_at)) / 1000)}. ${problem ?? ""}`;
}
