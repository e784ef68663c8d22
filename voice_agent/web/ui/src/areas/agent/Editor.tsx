import type { ReactNode } from "react";
import { api, type Schemas, useRead } from "../../api";
import { Button, Card, Diff, Failure, Loaded, Note, useKeptForm } from "../../kit";
import { Conflict } from "./Conflict";
import { DocumentActions } from "./DocumentActions";
import { type Draft, useDraft } from "./draft";
import { type Kind, useDocumentPath } from "./path";

interface Props {
  kind: Kind;
  title: string;
  about: ReactNode;
  placeholder: string;
  rows: number;
}

export function Editor({ about, ...props }: Props) {
  const path = useDocumentPath(props.kind);
  const saved = useRead(
    ["document", path],
    () => api.GET("/api/agents/{agent_id}/documents/{document_kind}", { params: { path } }),
    { live: ["notices"] },
  );
  return (
    <Card title={props.title} about={about} actions={<DocumentActions kind={props.kind} title={props.title} />}>
      <Loaded query={saved}>{(now) => <Text {...props} saved={now} />}</Loaded>
    </Card>
  );
}

function standing({ state, dirty, autosaves }: Draft): string {
  if (state.theirs || (state.error && dirty)) return "Not saved";
  if (state.saving || (dirty && autosaves)) return "Saving…";
  return dirty ? "Unsaved changes" : state.base.revision ? "Saved" : "Not changed yet";
}

function Text({ kind, title, placeholder, rows, saved }: Omit<Props, "about"> & { saved: Schemas["DocumentNow"] }) {
  const draft = useDraft(kind, saved);
  const { text, base, theirs, aside, error, saving } = draft.state;
  const why = useKeptForm(useDocumentPath(kind), { reason: "" });
  const save = async () => (await draft.save(why.values.reason)) && why.saved(why.typed);
  return (
    <>
      {theirs && <Conflict draft={draft} theirs={theirs} />}
      {!theirs &&
        aside.map((one) => (
          <Note key={one}>
            <details className="more">
              <summary>A text that you gave up is still kept in this browser.</summary>
              <div className="agent-changes">
                <Diff before={base.text} after={one.trim()} />
              </div>
            </details>
            <div className="row">
              <Button onClick={() => draft.bringBack(one)}>Bring it back</Button>
              <Button quiet onClick={() => draft.forgetAside(one)}>
                Forget it
              </Button>
            </div>
          </Note>
        ))}
      <textarea
        className="agent-text"
        aria-label={title}
        rows={rows}
        placeholder={placeholder}
        value={text}
        onChange={(event) => draft.type(event.target.value)}
        onKeyDown={(event) => {
          if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
          event.preventDefault();
          void save();
        }}
      />
      {draft.dirty && <Failure error={error} />}
      {!draft.kept && (
        <Note tone="warn">This browser has no room to keep your text. Leave this tab open until it is saved.</Note>
      )}
      <div className="row spread muted small">
        <span role="status">{standing(draft)}</span>
        <span>
          {[...text].length.toLocaleString()} of {saved.most_characters.toLocaleString()} characters
        </span>
      </div>
      {!draft.autosaves && draft.dirty && !theirs && (
        <form
          className="row end"
          onSubmit={(event) => {
            event.preventDefault();
            void save();
          }}
        >
          <input
            className="grow"
            aria-label="Reason"
            placeholder="Why? It is kept in the history (optional)"
            maxLength={500}
            {...why.bind("reason")}
          />
          <Button disabled={saving} onClick={() => draft.setAside()}>
            Discard
          </Button>
          <Button type="submit" primary busy={saving}>
            Save
          </Button>
        </form>
      )}
    </>
  );
}
