import { MessageSquare, Plus } from "lucide-react";
import { NavLink, useNavigate, useParams } from "react-router";
import { api, useAction, usePages } from "../../api";
import { Button, Card, Empty, Paged, When } from "../../kit";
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
                  <span className="clip">{chat.first_words ?? "No messages"}</span>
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
  const begin = useAction(
    (text: string) =>
      api.POST("/api/agents/{agent_id}/chats", { params: { path: { agent_id: agent.id } }, body: { text } }),
    (chat) => navigate(`/operations/chat/${chat.id}`, { state: "begun" }),
  );
  return (
    <Card>
      <div className="ops-thread ops-blank">
        <Empty icon={MessageSquare} title={`Write to ${agent.name}`}>
          It has the same memories as when you talk, and asks before it uses a tool that needs your approval.
        </Empty>
      </div>
      <Composer to={agent.name} send={begin.mutateAsync} error={begin.error} />
    </Card>
  );
}
