import { Square, Trash2 } from "lucide-react";
import { useEffect } from "react";
import { useNavigate } from "react-router";
import { api, type Got, type Schemas, useAction, usePages, useRead } from "../../api";
import { Button, Card, ConfirmButton, Failure, Loaded, Note, useOnce, useOutbox, When, WithCode } from "../../kit";
import { RenameButton } from "../../shared/RenameButton";
import { StillQueued, underWay } from "../../shared/runs";
import { Composer } from "./Composer";
import { Exchange } from "./Exchange";

const RECENT_MS = 3_600_000;

export function ChatThread({ chatId }: { chatId: string }) {
  const found = useRead(
    ["chats", "one", chatId],
    () => api.GET("/api/chats/{chat_id}", { params: { path: { chat_id: chatId } } }),
    { live: ["notices", "sessions"] },
  );
  return (
    <div className="stack">
      <Loaded query={found}>{(shown) => <Thread {...shown} />}</Loaded>
    </div>
  );
}

function Thread({ chat, notices }: Schemas["ChatWithNotices"]) {
  const navigate = useNavigate();
  const path = { chat_id: chat.id };
  const messages = usePages(
    ["chats", "messages", chat.id],
    (cursor) => api.GET("/api/chats/{chat_id}/messages", { params: { path, query: { cursor, limit: 20 } } }),
    { live: ["runs", "sessions"] },
  );
  const open = (messages.data ?? []).map((one) => one.run).filter(underWay);
  const current = open.at(-1);
  const answers = current?.question ? { run_id: current.id, question: current.question } : null;
  const once = useOnce();
  // A repeated "yes" has the first one's key, whatever is asked by then, and so approves nothing more.
  const box = useOutbox(["chat", chat.id], (text) =>
    once([chat.id, text], (key) =>
      api.POST("/api/chats/{chat_id}/messages", { params: { path }, body: { text, answers, key } }),
    ),
  );
  const stop = useAction(() => api.POST("/api/chats/{chat_id}/stop", { params: { path } }));
  const remove = useAction(
    () => api.DELETE("/api/chats/{chat_id}", { params: { path } }),
    () => navigate("/operations/chat"),
  );
  // Reading an old chat again takes no notices into it.
  useNoticesIn(chat.id, messages.isSuccess && !current && Date.now() - Date.parse(chat.written_at) < RECENT_MS);

  return (
    <Card
      title={<span className="text">{chat.name || `Chat with ${chat.agent}`}</span>}
      about={
        <>
          Begun <When at={chat.started_at} />
        </>
      }
      actions={
        <>
          <RenameButton
            optional
            name={chat.name}
            label="this chat"
            hint="Without one, it is listed by its first words."
            rename={(body) => api.PATCH("/api/chats/{chat_id}", { params: { path }, body })}
          />
          <ConfirmButton
            quiet
            icon={Trash2}
            label="Delete this chat"
            question="Delete this chat?"
            consequence="Its messages, its subagents' work and what was learned from it are deleted. Only restoring an earlier backup brings them back."
            confirm="Delete"
            action={remove}
          />
        </>
      }
    >
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it */}
      <div className="ops-thread" role="log" aria-label="Messages" tabIndex={0}>
        <div className="stack">
          {messages.hasNextPage && (
            <Button quiet busy={messages.isFetchingNextPage} onClick={() => messages.fetchNextPage()}>
              Show earlier messages
            </Button>
          )}
          <Loaded query={messages}>
            {(exchanges) =>
              inOrder(exchanges, notices, messages.hasNextPage).map((one) =>
                "run" in one ? (
                  <Exchange key={one.run.id} {...one} />
                ) : (
                  <Note key={one.id}>
                    <span className="text">
                      <strong>Notice: </strong>
                      <WithCode text={one.text} />
                    </span>
                  </Note>
                ),
              )
            }
          </Loaded>
          {current?.status === "queued" && <StillQueued since={current.created_at} />}
        </div>
      </div>
      <Failure error={stop.error} />
      <Composer to={chat.agent} answering={!!answers} box={box}>
        {current && (
          <Button icon={Square} busy={stop.isPending} onClick={() => stop.mutate()}>
            Stop
          </Button>
        )}
      </Composer>
    </Card>
  );
}

/** Oldest first. The notices from before the messages that are loaded wait for those. */
function inOrder(exchanges: Got<"Exchange">[], notices: Schemas["Notice"][], more: boolean) {
  const at = (one: Got<"Exchange"> | Schemas["Notice"]) =>
    Date.parse("run" in one ? one.run.created_at : (one.read_at ?? one.created_at));
  const since = more ? Math.min(...exchanges.map(at)) : 0;
  return [...exchanges.toReversed(), ...notices.filter((one) => at(one) >= since)].sort((a, b) => at(a) - at(b));
}

/** Unread notices, such as a subagent's answer, become part of the chat. */
function useNoticesIn(chatId: string, wanted: boolean) {
  const unread = useRead(["notices", "newest"], () => api.GET("/api/notices", { params: { query: { limit: 1 } } }), {
    live: ["notices"],
  });
  const { mutate: take } = useAction(() =>
    api.POST("/api/chats/{chat_id}/take-notices", { params: { path: { chat_id: chatId } } }),
  );
  const newest = unread.data?.items[0]?.id;
  useEffect(() => {
    if (wanted && newest) take();
  }, [wanted, newest, take]);
}
