import { Editor } from "./Editor";
import { History } from "./History";
import { Reflection } from "./Reflection";

export function Soul() {
  return (
    <div className="with-aside">
      <div className="stack">
        <Editor
          kind="soul"
          title="Soul"
          about="Its purpose, voice and boundaries. A change holds from the next turn, and never reaches a phone call."
          placeholder="Say what it is for, how it speaks, and what it must not do."
          rows={16}
        />
        <Reflection />
      </div>
      <History kind="soul" />
    </div>
  );
}
