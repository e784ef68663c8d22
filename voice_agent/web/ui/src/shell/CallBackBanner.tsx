import { Mic, MicOff, Phone, PhoneOff, PhoneOutgoing, X } from "lucide-react";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { Button, minutes, phone, WithCode } from "../kit";
import { callBackOutcome } from "../shared/inbox";
import { useNow } from "../shared/useNow";
import { BannerLink } from "./BannerLink";
import type { CalledBack } from "./CallBanners";
import { CallBack, type CallBackState } from "./callBack";

interface CallBackBannerProps {
  called: CalledBack;
  onOver: () => void;
  onClose: () => void;
}

export default function CallBackBanner({ called: { itemId, party, number }, onOver, onClose }: CallBackBannerProps) {
  const call = useRef<CallBack>(null);
  const [state, setState] = useState<CallBackState>({ phase: "microphone" });
  const { phase, from, local, quietHours, answeredAt, ended, muted, problem } = state;
  const over = phase === "over";

  useEffect(() => {
    const stay = new CallBack(setState);
    call.current = stay;
    void stay.start(itemId);
    return () => stay.leave();
  }, [itemId]);

  const tellOver = useEffectEvent(onOver);
  useEffect(() => {
    if (over) return tellOver();
    const warn = (event: Event) => event.preventDefault();
    window.addEventListener("beforeunload", warn);
    return () => window.removeEventListener("beforeunload", warn);
  }, [over]);

  const title = {
    microphone: `Allow the microphone to call ${party}`,
    connecting: `Calling ${party}…`,
    ringing: `Ringing ${party}…`,
    talking: `Talking with ${party}`,
    over: answeredAt ? `The call with ${party} is over` : `${party} was not reached`,
  }[phase];
  const Icon = over ? PhoneOff : phase === "talking" ? Phone : PhoneOutgoing;
  return (
    <section className="call-banner" aria-label="Call back" data-rings={phase === "ringing"} data-over={over}>
      <Icon />
      <div className="grow">
        <div className="text" role="alert">
          <BannerLink to={`/inbox/${itemId}`}>
            <b>{title}</b>
          </BannerLink>
          {ended && ended !== "hung_up" && !problem && <p>{callBackOutcome(ended)}</p>}
          {problem && (
            <p className="call-problem">
              <WithCode text={problem} />
            </p>
          )}
        </div>
        {!over && from && (
          <p className="muted">
            {answeredAt && <Elapsed since={answeredAt} />}They see {phone(from)}. Nothing is recorded.
          </p>
        )}
        {quietHours && !answeredAt && !over && (
          <p className="muted">It is quiet hours, so they may not expect a call.</p>
        )}
        {local && !answeredAt && (
          <p className="muted">
            <WithCode text="This is a local line, so no telephone rings. `voice-agent call simulate --answer` picks up." />
          </p>
        )}
        {over && problem && (
          <p>
            <a href={`tel:${number}`}>Dial {phone(number)} on this device</a>
          </p>
        )}
      </div>
      <div className="row">
        {phase === "talking" && (
          <Button icon={muted ? MicOff : Mic} onClick={() => call.current?.mute(!muted)}>
            {muted ? "Unmute" : "Mute"}
          </Button>
        )}
        {over ? (
          <Button quiet icon={X} label="Close" onClick={onClose} />
        ) : (
          <Button primary danger icon={PhoneOff} onClick={() => call.current?.leave()}>
            End call
          </Button>
        )}
      </div>
    </section>
  );
}

function Elapsed({ since }: { since: number }) {
  return <span role="timer">{minutes((useNow() - since) / 1000)} · </span>;
}
