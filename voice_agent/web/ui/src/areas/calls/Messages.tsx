import { CheckCheck, Voicemail } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, type Schemas, useAction } from "../../api";
import { Badge, Button, Card, Empty, Failure, Paged, phone, Switch, When } from "../../kit";
import { conversationLink } from "../../shared/links";
import { party } from "../../shared/telephone";
import { IntakeAnswers } from "./IntakeAnswers";
import { useMessages } from "./reading";

export function Messages() {
  const [unreadOnly, setUnreadOnly] = useState(false);
  const messages = useMessages(unreadOnly);
  const readAll = useAction(() => api.POST("/api/messages/read"));
  return (
    <Card
      title="Messages"
      about="Each was read back to the caller, who confirmed it."
      actions={
        <>
          <Switch label="Only new" checked={unreadOnly} onChange={setUnreadOnly} />
          <Button icon={CheckCheck} busy={readAll.isPending} onClick={() => readAll.mutate()}>
            Mark all as read
          </Button>
        </>
      }
    >
      <Failure error={readAll.error} />
      <Paged
        query={messages}
        empty={
          <Empty title={unreadOnly ? "No new messages" : "No messages yet"} icon={Voicemail}>
            When someone rings one of your <Link to="/calls/lines">lines</Link> and leaves a message, it appears here.
          </Empty>
        }
      >
        {(all) => (
          <ul className="list">
            {all.map((message) => (
              <Message key={`${message.session_id} ${message.id}`} message={message} />
            ))}
          </ul>
        )}
      </Paged>
    </Card>
  );
}

function Message({ message }: { message: Schemas["InboxMessage"] }) {
  const { session_id, read_at } = message;
  const mark = useAction(() =>
    api.POST("/api/calls/{session_id}/messages/mark", { params: { path: { session_id } }, body: { read: !read_at } }),
  );
  return (
    <li className="row">
      <div className="stack tight grow">
        <div className="row">
          <Link className="title text" to={conversationLink(session_id, message.id)}>
            {party(message)}
          </Link>
          {!read_at && <Badge tone="accent">New</Badge>}
          {!message.confirmed && <Badge tone="warn">Not confirmed</Badge>}
          <span className="muted small">
            {message.contact && message.number && `${phone(message.number)} · `}
            <When at={message.at} />
          </span>
        </div>
        <p className="text">{message.text}</p>
        <IntakeAnswers of={message} />
        <Failure error={mark.error} />
      </div>
      <Button quiet busy={mark.isPending} onClick={() => mark.mutate()}>
        {read_at ? "Mark as new" : "Mark as read"}
      </Button>
    </li>
  );
}
