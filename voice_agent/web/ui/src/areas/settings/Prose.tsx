import type { ReactNode } from "react";
import Markdown, { type Components } from "react-markdown";
import { Link } from "react-router";
import remarkGfm from "remark-gfm";
import { manualLink } from "../../shared/links";

const COMPONENTS: Components = {
  a: ({ href, children }) => <ProseLink target={href ?? ""}>{children}</ProseLink>,
  blockquote: ({ children }) => <blockquote className="quote">{children}</blockquote>,
  // The page around the text has the only h1.
  h1: "h2",
  // The server has the manual's text, and not its pictures.
  img: () => null,
  pre: ({ children }) => <pre className="code">{children}</pre>,
  table: ({ children }) => (
    <div className="scroll">
      <table>{children}</table>
    </div>
  ),
  th: ({ children }) => <th scope="col">{children}</th>,
};

export function Prose({ text }: { text: string }) {
  return (
    <div className="stack settings-prose">
      <Markdown components={COMPONENTS} remarkPlugins={[remarkGfm]}>
        {text}
      </Markdown>
    </div>
  );
}

function ProseLink({ target, children }: { target: string; children: ReactNode }) {
  if (target.startsWith("https://"))
    return (
      <a href={target} target="_blank" rel="noreferrer">
        {children}
      </a>
    );
  const page = target.match(/^(?:[\w.-]+\/)*([\w-]+)\.md(?:#|$)/)?.[1]?.toLowerCase();
  return page ? (
    <Link to={manualLink(page)} onClick={() => scrollTo(0, 0)}>
      {children}
    </Link>
  ) : (
    children
  );
}
