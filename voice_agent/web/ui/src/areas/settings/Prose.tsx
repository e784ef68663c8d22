import { type ReactNode, useEffect } from "react";
import Markdown, { type Components } from "react-markdown";
import { Link, useLocation } from "react-router";
import rehypeSlug from "rehype-slug";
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
  const { hash } = useLocation();
  // The text comes later than the page, so the browser cannot find the section by itself.
  useEffect(() => {
    if (text && hash) document.getElementById(hash.slice(1))?.scrollIntoView();
  }, [text, hash]);
  return (
    <div className="stack settings-prose">
      <Markdown components={COMPONENTS} remarkPlugins={[remarkGfm]} rehypePlugins={[rehypeSlug]}>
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
  if (target.startsWith("#")) return <a href={target}>{children}</a>;
  const [, page, section] = target.match(/^(?:[\w.-]+\/)*([\w-]+)\.md(?:#([\w-]+))?$/) ?? [];
  return page ? (
    <Link to={manualLink(page.toLowerCase(), section)} onClick={() => scrollTo(0, 0)}>
      {children}
    </Link>
  ) : (
    children
  );
}
