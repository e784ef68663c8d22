import { Headphones, MessageSquare, Mic, MicOff, Phone, PhoneIncoming, PhoneOff, X } from "lucide-react";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { api } from "../api";
import { Button, phone, WithCode } from "../kit";
import { BannerLink } from "./BannerLink";
import type { Listened } from "./CallBanners";
import { JoinedCall, type JoinedState } from "./joinedCall";
import { type Ringing, ring } from "./ringing";

interface CallBannerProps {
  /** One of these two. */
  call?: Ringing;
  listened?: Listened;
  rings?: boolean;
  onClose: () => void;
}

export default function CallBanner({ call, listened, rings, onClose }: CallBannerProps) {
  const joined = useRef<JoinedCall>(null);
  const [state, setState] = useState<JoinedState>({ phase: "joining" });
  const [answer, setAnswer] = useState<string>();
  const { phase, briefing, problem, muted } = state;
  const transfer_id = call?.id;
  const session_id = call?.session_id ?? listened?.sessionId ?? "";
  const undecided = phase === "joining" || phase === "waiting";
  const talks = phase === "connecting" || phase === "talking";
  const cutOff = state.outcome === "cut_off";

  useEffect(() => {
    const stay = new JoinedCall(!!transfer_id, setState);
    joined.current = stay;
    void stay.enter(
      transfer_id
        ? api.POST("/api/transfers/{transfer_id}/join", { params: { path: { transfer_id } } })
        : api.POST("/api/calls/{session_id}/listen", { params: { path: { session_id } } }),
    );
    return () => stay.leave();
  }, [transfer_id, session_id]);

  const sounds = !!rings && undecided && answer === undefined;
  useEffect(() => {
    if (!sounds) return;
    const stop = new AbortController();
    ring(
      stop.signal,
      () => joined.current?.makeAudible(),
      () => !!joined.current?.agentSpeaks,
    );
    return () => stop.abort();
  }, [sounds]);

  useEffect(() => {
    if (!talks) return;
    const warn = (event: Event) => event.preventDefault();
    window.addEventListener("beforeunload", warn);
    return () => window.removeEventListener("beforeunload", warn);
  }, [talks]);

  const done = (call && !rings && !talks) || (phase === "over" && !problem && !cutOff);
  const close = useEffectEvent(onClose);
  useEffect(() => {
    if (done) close();
  }, [done]);

  const party = listened?.party ?? call?.contact ?? (call?.number ? phone(call.number) : "a withheld number");
  const [Icon, title] = talks
    ? [Phone, phase === "talking" ? `Talking with ${party}` : `Connecting you with ${party}…`]
    : call
      ? [PhoneIncoming, `Call from ${party}`]
      : [Headphones, phase === "over" ? `Not listening to ${party}` : `Listening to ${party}`];
  return (
    <section className="call-banner" aria-label="Live call" data-rings={sounds}>
      <Icon />
      <div className="grow text" role="alert">
        <BannerLink to={`/calls/conversations/${session_id}`}>
          <b>{title}</b>
        </BannerLink>
        {briefing?.name && <p>Gives their name as “{briefing.name}”</p>}
        {briefing?.reason && <p>About: “{briefing.reason}”</p>}
        {listened && phase === "waiting" && <p className="muted">They cannot hear you.</p>}
        {phase === "talking" && <p className="muted">The agent has left, and nothing is transcribed.</p>}
        {cutOff && <p>They no longer agree to your listening.</p>}
        {problem && (
          <p className="call-problem">
            <WithCode text={problem} />
          </p>
        )}
      </div>
      <div className="row">
        {undecided && (
          <Button primary icon={Phone} busy={phase === "joining"} onClick={() => joined.current?.talk()}>
            {call ? "Accept" : "Take over"}
          </Button>
        )}
        {call && phase === "waiting" && answer === undefined && (
          <Button
            icon={MessageSquare}
            onClick={() => {
              setAnswer("");
              void joined.current?.reply("");
            }}
          >
            Pass on an answer
          </Button>
        )}
        {call && phase === "waiting" && (
          <Button danger icon={PhoneOff} onClick={() => joined.current?.decline()}>
            Decline
          </Button>
        )}
        {listened && undecided && <Button onClick={onClose}>Stop listening</Button>}
        {phase === "talking" && (
          <Button icon={muted ? MicOff : Mic} onClick={() => joined.current?.mute(!muted)}>
            {muted ? "Unmute" : "Mute"}
          </Button>
        )}
        {talks && (
          <Button danger icon={PhoneOff} onClick={onClose}>
            End call
          </Button>
        )}
        {phase === "over" && <Button quiet icon={X} label="Close" onClick={onClose} />}
      </div>
      {phase === "waiting" && answer !== undefined && (
        <form
          className="row"
          onSubmit={(event) => {
            event.preventDefault();
            void joined.current?.reply(answer.trim());
          }}
        >
          <input
            // biome-ignore lint/a11y/noAutofocus: it was just asked for, and the caller waits
            autoFocus
            required
            className="grow"
            maxLength={400}
            pattern=".*[\p{L}\p{N}].*"
            aria-label="Answer to pass on"
            placeholder="The agent says this to the caller, word for word. You have a minute."
            value={answer}
            onChange={(event) => setAnswer(event.target.value)}
          />
          <Button type="submit" primary>
            Pass it on
          </Button>
        </form>
      )}
    </section>
  );
}
