import { BookOpen, EyeOff, Grid3x3 } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { duration, Note, WithCode } from "../../kit";
import { stageName } from "../../shared/names";
import { ToolCall } from "../../shared/ToolCall";
import { LatencyBar } from "./Latency";
import { type Item, KEYPAD, type Said } from "./timeline";

const SHORTEST_SCALE_MS = 1500;

interface TranscriptProps {
  items: Item[];
  names: Record<Said["role"], string>;
  memories: Record<string, string>;
  /** Words from before this moment that are not stored never will be. */
  withheldUntil: number;
  children: ReactNode;
}

export function Transcript({ items, names, memories, withheldUntil, children }: TranscriptProps) {
  const frame = useRef<HTMLDivElement>(null);
  const follows = useRef(true);
  const top = useRef(0);
  useEffect(() => {
    const shown = frame.current as HTMLDivElement;
    // The button that began the conversation is gone, and the keyboard's place with it.
    if (document.activeElement === document.body) shown.focus({ preventScroll: true });
    const observer = new ResizeObserver(() => follows.current && shown.scrollTo(0, shown.scrollHeight));
    for (const part of [shown, ...shown.children]) observer.observe(part);
    return () => observer.disconnect();
  }, []);
  const longest = Math.max(SHORTEST_SCALE_MS, ...items.map((one) => (one.kind === "said" && one.latency?.total) || 0));

  return (
    <div
      ref={frame}
      className="playground-transcript"
      role="log"
      aria-label="Transcript"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, also by keyboard
      tabIndex={0}
      onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
        // Only scrolling up lets go of the end, since the end also moves away when more is said.
        if (scrollHeight - scrollTop - clientHeight < 40) follows.current = true;
        else if (scrollTop < top.current) follows.current = false;
        top.current = scrollTop;
      }}
    >
      <div>
        {items.map((item) => {
          if (item.kind === "tool") return <ToolCall key={item.id} event={item.event} />;
          if (item.kind === "error") {
            const { stage, message, recovered } = item.failure;
            return (
              <Note key={item.id} tone={recovered ? "warn" : "bad"}>
                <WithCode text={message || `${stageName(stage)} error. The details are withheld.`} />
              </Note>
            );
          }
          const recalled = (item.stored?.recalled ?? []).map((id) => memories[id] ?? "A memory that is deleted now.");
          return (
            <div key={item.id} className="playground-turn" data-role={item.role}>
              {recalled.map((text, place) => (
                <p key={item.stored?.recalled[place]} className="playground-recalled small">
                  <BookOpen /> <strong>Recalled</strong> <span className="text">{text}</span>
                </p>
              ))}
              <Words said={item} name={names[item.role]} withheld={!item.stored && item.at < withheldUntil} />
              {item.latency && (
                <div className="playground-latency muted small">
                  <span>{duration(item.latency.total)}</span>
                  <div>
                    <LatencyBar of={item.latency} longest={longest} />
                  </div>
                </div>
              )}
            </div>
          );
        })}
        {children}
      </div>
    </div>
  );
}

function Words({ said, name, withheld }: { said: Said; name: string; withheld: boolean }) {
  const keyed = said.role === "user" && said.text.startsWith(KEYPAD);
  const keys = (said.concealed ? said.text.replace(/\d/g, "•") : said.text).slice(KEYPAD.length);
  return (
    <p className="playground-words" data-withheld={withheld}>
      <span className="unseen">{name}: </span>
      {keyed && <Grid3x3 />}
      <span className="text">{keyed ? `Pressed ${keys}` : said.text.trim()}</span>
      {said.stored?.interrupted && <em className="muted small">interrupted</em>}
      {withheld && (
        <span className="muted" role="img" aria-label="Not stored" title="Not stored">
          <EyeOff />
        </span>
      )}
    </p>
  );
}
