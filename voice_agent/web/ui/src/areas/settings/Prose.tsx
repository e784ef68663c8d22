// As much of Markdown as the manual uses.

import { Link } from "react-router";
import { manualLink } from "../../shared/links";

const BLOCK = /^```[\s\S]*?^```|^#{1,6} .+|(?:^(?!```|#{1,6} ).+\n?)+/gm;
const IMAGE = /^!\[.*\]\(.*\)$/;
const ITEM = /^(?:- |(\d+)\. )/;
const SPAN = /(`[^`]+`|\*\*.+?\*\*|\[[^\]]+\]\([^)]+\))/;

export function Prose({ text }: { text: string }) {
  // The server has the manual's text, and not its pictures.
  const blocks = (text.match(BLOCK) ?? []).map((block) => block.trimEnd()).filter((block) => !IMAGE.test(block));
  return (
    <div className="stack settings-prose">
      {blocks.map((block, place) => (
        <Block key={place} text={block} />
      ))}
    </div>
  );
}

function Block({ text }: { text: string }) {
  if (text.startsWith("```")) return <pre className="code">{text.replace(/^```.*\n?/gm, "").trimEnd()}</pre>;
  if (text.startsWith("|")) return <Grid text={text} />;
  if (text.startsWith(">"))
    return (
      <blockquote className="quote">
        <Spans text={text.replace(/^> ?/gm, "")} />
      </blockquote>
    );
  if (/^#{1,6} /.test(text)) {
    const Heading = /^##? /.test(text) ? "h2" : "h3";
    return (
      <Heading>
        <Spans text={text.replace(/^#+ /, "")} />
      </Heading>
    );
  }
  const items = text.split(/\n(?=- |\d+\. )/);
  const lead = ITEM.test(text) ? undefined : items.shift();
  const start = Number(items[0]?.match(ITEM)?.[1]);
  const entries = items.map((item, place) => (
    <li key={place}>
      <Spans text={item.replace(ITEM, "")} />
    </li>
  ));
  return (
    <>
      {lead && (
        <p>
          <Spans text={lead} />
        </p>
      )}
      {items.length > 0 && (start ? <ol start={start}>{entries}</ol> : <ul>{entries}</ul>)}
    </>
  );
}

function Grid({ text }: { text: string }) {
  const [head = [], , ...body] = text.split("\n").map((line) =>
    line
      .split(/(?<!\\)\|/)
      .slice(1, -1)
      .map((cell) => cell.trim().replaceAll("\\|", "|")),
  );
  return (
    <div className="scroll">
      <table>
        <thead>
          <tr>
            {head.map((cell, place) => (
              <th key={place} scope="col">
                <Spans text={cell} />
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {body.map((cells, row) => (
            <tr key={row}>
              {cells.map((cell, place) => (
                <td key={place}>
                  <Spans text={cell} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Spans({ text }: { text: string }) {
  return text
    .replace(/\n */g, " ")
    .split(SPAN)
    .map((part, place) => (place % 2 ? <Span key={place} text={part} /> : part));
}

function Span({ text }: { text: string }) {
  if (text.startsWith("`")) return <code>{text.slice(1, -1)}</code>;
  if (text.startsWith("**"))
    return (
      <strong>
        <Spans text={text.slice(2, -2)} />
      </strong>
    );
  const [label = "", target = ""] = text.slice(1, -1).split("](");
  const shown = <Spans text={label} />;
  if (target.startsWith("https://"))
    return (
      <a href={target} target="_blank" rel="noreferrer">
        {shown}
      </a>
    );
  const page = target.match(/^(?:docs\/)?([\w-]+)\.md(?:#|$)/)?.[1];
  return page ? (
    <Link to={manualLink(page)} onClick={() => scrollTo(0, 0)}>
      {shown}
    </Link>
  ) : (
    shown
  );
}
