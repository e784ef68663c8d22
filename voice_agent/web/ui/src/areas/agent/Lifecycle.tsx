import { Pause, Play, Square } from "lucide-react";
import { useEffect, useState } from "react";
import { api, type Schemas, useAction } from "../../api";
import { Button, Card, ConfirmButton, Failure, Note, Status, Switch, WithCode } from "../../kit";
import { useAgentPath } from "../../shell/context";

const MEANINGS: Record<Schemas["LifecycleState"], string> = {
  active: "It takes conversations, calls and background work.",
  booting: "Its roles are starting.",
  idle: "It takes nothing until you start it.",
  pausing: "It finishes what it is doing, and takes nothing new.",
  paused: "It takes no conversations, calls or runs. Events for its roles are held.",
  resuming: "It is handling the events that were held.",
  stopping: "It finishes what it is doing, and then stops.",
  stopped: "It takes nothing until you start it.",
  failed: "It could not start.",
};
const LOOK_MS = 3000;

export function Lifecycle({ now, reread }: { now: Schemas["LifecycleNow"]; reread: () => unknown }) {
  const { agent, possible } = now;
  const params = { path: useAgentPath() };
  const [discard, setDiscard] = useState(false);
  const waking = possible.find((verb) => verb === "start" || verb === "resume");
  const discarding = discard && agent.held_events > 0;
  const wake = useAction(
    () => api.POST(`/api/agents/{agent_id}/${waking ?? "start"}`, { params, body: { discard_events: discarding } }),
    () => setDiscard(false),
  );
  const pause = useAction(() => api.POST("/api/agents/{agent_id}/pause", { params }));
  const stop = useAction(() => api.POST("/api/agents/{agent_id}/stop", { params }));
  const wakeWord = waking === "resume" ? "Resume" : "Start";
  const waits = agent.roles.length > 0 && !agent.hosted && ["booting", "active", "resuming"].includes(agent.state);

  // Without a runner, a step is completed only by someone who looks.
  const between = agent.state.endsWith("ing") || waits;
  useEffect(() => {
    const timer = between ? setInterval(() => reread(), LOOK_MS) : undefined;
    return () => clearInterval(timer);
  }, [between, reread]);

  return (
    <Card title="Status" actions={<Status of={agent.state} />}>
      <p className="muted">{MEANINGS[agent.state]}</p>
      {!agent.conversational && <p className="muted">It holds no conversations, and answers commands only.</p>}
      {agent.state_reason && (
        <Note tone="bad">
          <WithCode text={agent.state_reason} />
        </Note>
      )}
      {waits && (
        <Note tone="warn">
          Its roles wait for a runner. Start one with <code>voice-agent dev</code>.
        </Note>
      )}
      {agent.held_events > 0 && <p>Events held for its roles: {agent.held_events}</p>}
      {waking && agent.held_events > 0 && (
        <Switch label="Drop the held events" checked={discard} onChange={setDiscard} />
      )}
      <Failure error={wake.error ?? pause.error} />
      <div className="row">
        {waking &&
          (discarding ? (
            <ConfirmButton
              icon={Play}
              question="Drop the held events?"
              consequence="Its roles never see them. This cannot be undone."
              confirm={`Drop them and ${waking}`}
              action={wake}
            >
              {wakeWord}
            </ConfirmButton>
          ) : (
            <Button primary icon={Play} busy={wake.isPending} onClick={() => wake.mutate()}>
              {wakeWord}
            </Button>
          ))}
        {possible.includes("pause") && (
          <Button icon={Pause} busy={pause.isPending} onClick={() => pause.mutate()}>
            Pause
          </Button>
        )}
        {possible.includes("stop") && (
          <ConfirmButton
            icon={Square}
            question={`Stop ${agent.name}?`}
            consequence="It finishes what it is doing, and then takes no conversations, calls or runs until you start it again. Nothing is deleted."
            confirm="Stop"
            action={stop}
          >
            Stop
          </ConfirmButton>
        )}
      </div>
    </Card>
  );
}
