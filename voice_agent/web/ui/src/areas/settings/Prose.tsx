import { WithCode } from "../../kit";

/** A page of the manual as plain text, with its paragraphs unwrapped so that they fit any width. */
export function Prose({ text }: { text: string }) {
  const blocks = text.match(/^```[\s\S]*?^```|^#{1,6} .+|(?:^(?!```|#{1,6} ).+\n?)+/gm) ?? [];
  return (
    <div className="stack">
      {blocks.map((block, place) => {
        if (/^#{1,6} /.test(block)) return <h2 key={place}>{block.replace(/^#+ /, "")}</h2>;
        const plain = block.replace(/\[([^\]]+)\]\([^)]+\)/g, "$1");
        return /^(```|\|)/.test(block) ? (
          <pre key={place} className="code">
            {plain.replace(/^```.*\n?/gm, "").trimEnd()}
          </pre>
        ) : (
          <p key={place} className="text">
            <WithCode text={plain.trimEnd().replace(/\n(?! *(?:- |\d+\. )) */g, " ")} />
          </p>
        );
      })}
    </div>
  );
}
