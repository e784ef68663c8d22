import { useState } from "react";
import { api, type Schemas, useAction } from "../../api";
import { Button, Failure, minutes, When, WithCode, words } from "../../kit";
import { callBackOutcome } from "../../shared/inbox";

export type Entry = Schemas["InboxEntry"];

const DID: Partial<Record<Entry["action"], string>> = {
  note: "noted",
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
  const [text, setText] = useState("");
  const note = useAction(
    () => api.POST("/api/inbox/{item_id}/notes", { params: { path: { item_id: itemId } }, body: { text } }),
    () => setText(""),
  );
  return (
    <>
      <form
        className="stack tight"
        onSubmit={(event) => {
          event.preventDefault();
          note.mutate();
        }}
      >
        <textarea
          required
          rows={2}
          maxLength={4000}
          aria-label="Note"
          placeholder="A note for your colleagues"
          readOnly={note.isPending}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        <Failure error={note.error} />
        {text && (
          <div className="row end">
            <Button type="submit" primary busy={note.isPending}>
              Add note
            </Button>
          </div>
        )}
      </form>
      <ol className="inbox-history" aria-label="History">
        {entries.toReversed().map((entry) => (
          <li key={`${entry.at} ${entry.action}`}>
            <p className="muted small text">
              <When at={entry.at} /> · {told(entry)}
            </p>
            {entry.action === "note" && <p className="text">{entry.text}</p>}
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
