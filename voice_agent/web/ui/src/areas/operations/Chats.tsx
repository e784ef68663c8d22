import { MessageSquare, Plus } from "lucide-react";
import { useLayoutEffect, useRef } from "react";
import { NavLink, useNavigate, useParams } from "react-router";
import { api, queries, type Schemas, usePages } from "../../api";
import { Button, Card, Empty, Paged, useOnce, useOutbox, When } from "../../kit";
import { useConsole } from "../../shell/context";
import { ChatThread } from "./ChatThread";
import { Composer } from "./Composer";
import "./chat.css";

export function Chats() {
  const { agent } = useConsole();
  const { chatId } = useParams();
  const navigate = useNavigate();
  const chats = usePages(
    ["chats", agent.id],
    (cursor) =>
      api.GET("/api/agents/{agent_id}/chats", { params: { path: { agent_id: agent.id }, query: { cursor } } }),
    { live: ["sessions"] },
  );
  return (
    <div className="ops-chats">
      {chatId ? <ChatThread key={chatId} chatId={chatId} /> : <NewChat />}
      <nav aria-label="Chats" className="stack">
        <Button icon={Plus} onClick={() => navigate("/operations/chat")}>
          New chat
        </Button>
        <Paged query={chats} empty={<p className="muted small">Your chats with {agent.name} are listed here.</p>}>
          {(items) => (
            <div>
              {items.map((chat) => (
                <NavLink key={chat.id} to={`/operations/chat/${chat.id}`}>
                  <span className="clip">{chat.name || (chat.first_words ?? "No messages")}</span>
                  <span className="muted small">
                    <When at={chat.written_at} />
                  </span>
                </NavLink>
              ))}
            </div>
          )}
        </Paged>
      </nav>
    </div>
  );
}

function NewChat() {
  const { agent } = useConsole();
  const navigate = useNavigate();
  const once = useOnce();
  const begun = useRef<string>(undefined);
  const begin = async (text: string) => {
    const answer = await once([agent.id, text], (key) =>
      api.POST("/api/agents/{agent_id}/chats", { params: { path: { agent_id: agent.id } }, body: { text, key } }),
    );
    if (answer.data) {
      begun.current = answer.data.id;
      // So that its box is there at once, for whoever is still typing.
      queries.setQueryData<Schemas["ChatWithNotices"]>(["chats", "one", begun.current], {
        chat: answer.data,
        notices: [],
      });
      void navigate(`/operations/chat/${begun.current}`, { state: "begun" });
    }
    return answer;
  };
  const follow = (chat_id: string, text: string) =>
    once([chat_id, text], (key) =>
      api.POST("/api/chats/{chat_id}/messages", { params: { path: { chat_id } }, body: { text, key } }),
    );
  const box = useOutbox<unknown>(["new chat", agent.id], (text) =>
    begun.current ? follow(begun.current, text) : begin(text),
  );
  // What is being typed moves to the chat that takes this page's place.
  useLayoutEffect(() => () => void (begun.current && box.moveTo(["chat", begun.current])), []);
  return (
    <Card>
      <div className="ops-thread ops-blank">
        <Empty icon={MessageSquare} title={`Write to ${agent.name}`}>
          It has the same memories as when you talk, and asks before it uses a tool that needs your approval.
        </Empty>
      </div>
      <Composer to={agent.name} box={box} />
    </Card>
  );
}
