import { EyeOff } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { Link, useLocation } from "react-router";
import type { Schemas } from "../../api";
import { Card, Empty, minutes, Note, When } from "../../kit";
import { stageName } from "../../shared/names";
import { ToolCall } from "../../shared/ToolCall";
import { party } from "../../shared/telephone";
import { whyWithheld } from "./sessions";
import { Aside, Said } from "./TimelineEntries";

type Detail = Schemas["SessionListDetail"];

interface Entry {
  id: string;
  at: string;
  body: ReactNode;
}

export function Timeline({ of }: { of: Detail }) {
  const withheld = of.call ? whyWithheld(of.call) : undefined;
  const entries = entriesOf(of, !!withheld);
  const cited = useCited();
  const marked = entries.find((entry) => entry.id === cited);
  const markedItem = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (!marked?.id) return;
    markedItem.current?.scrollIntoView({ block: "center" });
    markedItem.current?.focus({ preventScroll: true });
  }, [marked?.id]);
  const byTheClock = of.channel === "owner_text";
  const began = Date.parse(of.call?.answered_at ?? of.started_at);
  return (
    <Card title="Timeline">
      {withheld && (
        <div className="calls-withheld">
          <EyeOff />
          <div>
            <h3>{of.call?.consent.status === "erased" ? "Speech erased" : "Speech withheld"}</h3>
            <p className="muted">
              {withheld} {of.messages.length > 0 && "A message that they confirmed is kept."}
            </p>
          </div>
        </div>
      )}
      {cited && !marked && !withheld && <Note>The record that the link points to is not in this conversation.</Note>}
      {!entries.length && !withheld && (
        <Empty title={of.end_reason ? "No words are stored" : "Nothing has been said yet"}>
          {of.end_reason ? "Nothing was said, or it was erased." : "Each turn appears here as it is stored."}
        </Empty>
      )}
      {entries.length > 0 && (
        <ol className="calls-timeline">
          {entries.map((entry) => (
            <li
              key={`${entry.id} ${entry.at}`}
              {...(entry === marked && { ref: markedItem, tabIndex: -1, "aria-current": true })}
            >
              <span className="muted small">
                {byTheClock ? <When at={entry.at} /> : minutes((Date.parse(entry.at) - began) / 1000)}
              </span>
              {entry.body}
            </li>
          ))}
        </ol>
      )}
    </Card>
  );
}

function useCited(): string {
  const written = useLocation().hash.slice(1);
  try {
    return decodeURIComponent(written);
  } catch {
    return written;
  }
}

function entriesOf(of: Detail, withheld: boolean): Entry[] {
  const other = of.channel.startsWith("owner") ? "You" : of.call ? party(of.call) : "Brief";
  const entries: Entry[] = [
    ...of.turns.map((turn) => ({
      ...turn,
      body: (
        <Said
          turn={turn}
          by={turn.speaker ?? (turn.role === "agent" ? of.agent : other)}
          spoken={of.channel !== "owner_text"}
        />
      ),
    })),
    ...of.tool_events.map((event) => ({
      ...event,
      body: (
        <ToolCall event={event}>
          {event.status === "held" && <Link to="/operations/approvals">Approve or decline it</Link>}
        </ToolCall>
      ),
    })),
    ...of.errors.map((error) => ({
      ...error,
      body: (
        <Aside
          tone={error.recovered ? "warn" : "bad"}
          heading={`${stageName(error.stage)} error${error.recovered ? ", recovered" : ""}`}
          text={error.message || (withheld ? "Its text is withheld." : "")}
        />
      ),
    })),
    ...of.messages.map((message) => ({
      ...message,
      body: message.confirmed ? (
        <Aside tone="info" heading="Message, read back and confirmed" text={message.text} />
      ) : (
        <Aside tone="warn" heading="Message that the caller did not confirm" text={message.text} />
      ),
    })),
    ...of.notices.map((notice) => ({
      id: notice.id,
      at: notice.read_at ?? notice.created_at,
      body: <Aside heading="Notice" text={notice.text} />,
    })),
  ];
  return entries.sort((one, next) => Date.parse(one.at) - Date.parse(next.at));
}
