import { Fragment } from "react";
import "./shared.css";

// JavaScript would round it.
const LONG_NUMBER = /[\d.]{16}/;

/** What cannot be seen, or would reorder the text around it, is spelt out. */
function visible(text: string): string {
  return text.replace(/(?!\n)[\p{C}\p{Zl}\p{Zp}]/gu, (one) => `\\u{${one.codePointAt(0)?.toString(16)}}`);
}

/** A tool call's arguments, by name. */
export function Arguments({ json }: { json: string }) {
  const asWritten = <pre className="code">{visible(json)}</pre>;
  if (LONG_NUMBER.test(json)) return asWritten;
  try {
    return (
      <div className="arguments">
        {json === "{}" ? <span className="muted">No arguments</span> : <Value of={JSON.parse(json)} />}
      </div>
    );
  } catch {
    return asWritten;
  }
}

/** Their values, on one line. */
export function inBrief(json: string): string {
  const plain = (value: unknown): string =>
    typeof value === "object" && value !== null ? Object.values(value).map(plain).join(" · ") : String(value);
  try {
    return visible(LONG_NUMBER.test(json) ? json : plain(JSON.parse(json)));
  } catch {
    return visible(json);
  }
}

function Value({ of }: { of: unknown }) {
  if (typeof of === "string" && of.trim()) return <span className="text">{visible(of)}</span>;
  if (typeof of !== "object" || of === null || !Object.keys(of).length) return <code>{JSON.stringify(of)}</code>;
  if (Array.isArray(of)) {
    return (
      <ul>
        {of.map((one, place) => (
          <li key={place}>
            <Value of={one} />
          </li>
        ))}
      </ul>
    );
  }
  return (
    <dl>
      {Object.entries(of).map(([name, value]) => (
        <Fragment key={name}>
          <dt>{visible(name)}</dt>
          <dd>
            <Value of={value} />
          </dd>
        </Fragment>
      ))}
    </dl>
  );
}
