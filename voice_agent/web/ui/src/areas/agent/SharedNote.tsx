import { Link } from "react-router";
import { Editor } from "./Editor";
import { History } from "./History";

export function SharedNote() {
  return (
    <>
      <div className="with-aside">
        <Editor
          kind="note"
          title="Note"
          about={
            <>
              It is saved as you type. The agent reads it, and with a <Link to="/tools/grants">grant</Link> also edits
              it.
            </>
          }
          placeholder="Whatever you keep together, such as a shopping list."
          rows={16}
        />
        <History kind="note" />
      </div>
      <div className="with-aside">
        <Editor
          kind="upkeep"
          title="Upkeep text"
          about="How the agent is to keep the note. Only you can change this, and it permits no action."
          placeholder="One item a line. Remove what has been bought."
          rows={4}
        />
        <History kind="upkeep" title="History of the upkeep text" />
      </div>
    </>
  );
}
