import { Link } from "react-router";
import { Badge, Facts, phone, Status, When, words } from "../../kit";
import type { Item } from "../../shared/inbox";
import { useLines } from "../../shared/telephone";
import { useConsole, useIsOwner } from "../../shell/context";
import { clockIn, dayIn } from "../bookings/parts";
import { IntakeAnswers } from "../calls/IntakeAnswers";
import { Question, useQuestions } from "../knowledge/answers/Questions";

/** What the caller left. */
export function Contents({ item }: { item: Item }) {
  const { kind, messages, booking, repeats, times } = item;
  const isOwner = useIsOwner();
  return (
    <>
      {messages.map(({ at, text, confirmed }) => (
        <p key={at} className="quote text">
          {text} {!confirmed && <Badge tone="warn">Not confirmed</Badge>}
        </p>
      ))}
      {(kind === "missed_call" || kind === "failed_transfer") && <p className="text">{item.text}</p>}
      {kind === "question" && (isOwner ? <Answerable item={item} /> : <Asked item={item} />)}
      {booking && (
        <Facts
          of={{
            [words(item.reason ?? "booked")]: booking.service,
            When: (
              <Link to="/bookings/appointments">
                {dayIn(booking.time_zone, booking.start)}, {clockIn(booking.time_zone, booking.start)}
              </Link>
            ),
            Status: <Status of={booking.status} />,
            Reference: booking.reference,
          }}
        />
      )}
      {/* The text of a missed call has them already. */}
      {kind !== "missed_call" && kind !== "failed_transfer" && <IntakeAnswers of={item} />}
      {times > 1 && (
        <details className="more">
          <summary>It came up on {times} calls</summary>
          {repeats.map(({ session_id, at, number }) => (
            <p key={session_id} className="muted small">
              <When at={at} /> {number && number !== item.number && <a href={`tel:${number}`}>{phone(number)}</a>}
            </p>
          ))}
        </details>
      )}
    </>
  );
}

function Asked({ item }: { item: Item }) {
  return item.questions.map((text) => (
    <p key={text} className="quote text">
      {text}
    </p>
  ));
}

/** An answer becomes a document of the line's agent, which only an owner may write. */
function Answerable({ item }: { item: Item }) {
  const chosen = useConsole().agent.id;
  const agentId = useLines().data?.find(({ id }) => id === item.line_id)?.agent_id ?? chosen;
  const calls = [item, ...item.repeats].map(({ session_id }) => session_id);
  const open = useQuestions(agentId).data?.filter(({ asked }) => asked.some((one) => calls.includes(one.session_id)));
  if (!open?.length) return <Asked item={item} />;
  return (
    <ul className="list">
      {open.map((question) => (
        <Question key={question.id} agentId={agentId} question={question} />
      ))}
    </ul>
  );
}
