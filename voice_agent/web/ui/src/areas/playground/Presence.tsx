import {
  BarVisualizer,
  RoomAudioRenderer,
  StartAudio,
  useConnectionState,
  useVoiceAssistant,
} from "@livekit/components-react";
import { PhoneOff } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Button, minutes, words } from "../../kit";
import { Microphone } from "./Microphone";
import type { Conversation } from "./timeline";
import type { Visit } from "./visit";

const ENDINGS: Partial<Record<NonNullable<Conversation["end_reason"]>, string>> = {
  hung_up: "You hung up",
  owner_left: "You left",
  agent_ended: "The agent ended it",
  idle: "Ended after a long silence",
  silence: "Ended after a long silence",
  shutdown: "The worker was stopped",
  lost: "The worker was lost",
};

interface PresenceProps {
  visit: Visit;
  name: string;
  stored?: Conversation;
  /** The button that starts the next one. */
  again: ReactNode;
}

/** The agent's voice and state, and the controls. */
export function Presence({ visit, name, stored, again }: PresenceProps) {
  const { state, audioTrack } = useVoiceAssistant();
  const reconnecting = useConnectionState().toLowerCase().includes("reconnecting");
  const { phase } = visit.state;
  const reason = stored?.end_reason;
  const doing = {
    joining: visit.dialled ? "Ringing…" : "Connecting…",
    live: reconnecting ? "Reconnecting…" : words(state),
    over: reason ? (ENDINGS[reason] ?? words(reason)) : "Ended",
  }[phase];

  return (
    <header className="playground-presence" data-phase={phase}>
      <BarVisualizer
        className="playground-orb"
        state={state}
        track={audioTrack}
        barCount={5}
        options={{ minHeight: 18 }}
      />
      <div className="playground-who">
        <h2 className="clip">{name}</h2>
        <p className="muted small">
          <span className="playground-doing">{doing}</span>
          {stored && <Clock visit={visit} stored={stored} />}
        </p>
      </div>
      <div className="row">
        {visit.over ? (
          again
        ) : (
          <>
            <StartAudio className="button primary" label="Turn on sound" />
            {phase === "live" && <Microphone visit={visit} />}
            <Button primary danger icon={PhoneOff} onClick={() => visit.hangUp()}>
              Hang up
            </Button>
            <RoomAudioRenderer />
          </>
        )}
      </div>
    </header>
  );
}

function Clock({ visit, stored }: { visit: Visit; stored: Conversation }) {
  const [now, setNow] = useState(visit.now());
  const { over } = visit;
  useEffect(() => {
    const timer = over ? undefined : setInterval(() => setNow(visit.now()), 1000);
    return () => clearInterval(timer);
  }, [visit, over]);
  const end = stored.ended_at ? Date.parse(stored.ended_at) : now;
  return <span> · {minutes((end - Date.parse(stored.started_at)) / 1000)}</span>;
}
