import { useState } from "react";
import { Link, useSearchParams } from "react-router";
import { api, usePages, useRead } from "../../api";
import { Card, Empty, Loaded, Paged, Search } from "../../kit";
import { manualLink } from "../../shared/links";
import { Prose } from "./Prose";

export function Manual() {
  const name = useSearchParams()[0].get("page") ?? "readme";
  // Opening a page ends the search.
  const [opened, setOpened] = useState(0);
  const onOpen = () => {
    setOpened(opened + 1);
    scrollTo(0, 0);
  };
  const pages = usePages(["manual"], (cursor) => api.GET("/api/manual/pages", { params: { query: { cursor } } }));
  return (
    <div className="settings-manual">
      <Reader key={opened} name={name} onOpen={onOpen} />
      <nav aria-label="Pages of the manual">
        <Paged query={pages} empty={null}>
          {(items) =>
            items.map((page) => (
              <Link key={page.name} to={manualLink(page.name)} aria-current={page.name === name} onClick={onOpen}>
                {page.title}
              </Link>
            ))
          }
        </Paged>
      </nav>
    </div>
  );
}

function Reader({ name, onOpen }: { name: string; onOpen: () => void }) {
  const [question, setQuestion] = useState("");
  const page = useRead(["manual", "page", name], () => api.GET("/api/manual/page", { params: { query: { name } } }));
  const found = usePages(
    ["manual", "search", question],
    () => api.GET("/api/manual/search", { params: { query: { question } } }),
    { enabled: !!question, keep: true },
  );
  return (
    <Card>
      <div className="row">
        <Search label="Search the manual" onSearch={setQuestion} />
      </div>
      {question ? (
        <Paged query={found} empty={<Empty title="Nothing matches">Try other words, or choose a page.</Empty>}>
          {(passages) => (
            <ul className="list">
              {passages.map((passage) => (
                <li key={passage.heading + passage.text} className="stack tight">
                  <h3>
                    <Link to={manualLink(passage.page)} onClick={onOpen}>
                      {passage.heading}
                    </Link>
                  </h3>
                  <Prose text={passage.text} />
                </li>
              ))}
            </ul>
          )}
        </Paged>
      ) : (
        <Loaded query={page}>{({ text }) => <Prose text={text} />}</Loaded>
      )}
    </Card>
  );
}
