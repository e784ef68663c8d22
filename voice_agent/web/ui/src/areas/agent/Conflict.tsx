import { Button, Diff, Note } from "../../kit";
import type { Draft, Version } from "./draft";

export function Conflict({ draft, theirs }: { draft: Draft; theirs: Version }) {
  const { base, text } = draft.state;
  return (
    <section className="stack" aria-label="Conflict">
      <Note tone="warn">
        This was changed elsewhere while you were writing. Your text is not saved yet. Whichever you choose, the other
        version stays in the history.
      </Note>
      <div className="columns">
        <div className="stack tight">
          <h3>Yours</h3>
          <div className="agent-changes">
            <Diff before={base.text} after={text.trim()} />
          </div>
        </div>
        <div className="stack tight">
          <h3>The other version</h3>
          <div className="agent-changes">
            <Diff before={base.text} after={theirs.text} />
          </div>
        </div>
      </div>
      <div className="row">
        <Button primary onClick={() => draft.merge()}>
          Merge both
        </Button>
        <Button onClick={() => draft.keepMine()}>Keep mine</Button>
        <Button onClick={() => draft.setAside()}>Take the other</Button>
      </div>
    </section>
  );
}
