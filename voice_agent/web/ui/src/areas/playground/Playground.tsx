import { Mic, Phone, User } from "lucide-react";
import { useState } from "react";
import { Link, useSearchParams } from "react-router";
import { type ApiError, api, useRead } from "../../api";
import { Button, Empty, Failure, Loaded, Note, Page, phone } from "../../kit";
import { PolicyCard } from "../../shared/PolicyCard";
import { useConsole } from "../../shell/context";
import { Composer } from "./Composer";
import { Dialling, useDialling } from "./Dialling";
import { Keypad } from "./Keypad";
import { LatencyCard } from "./Latency";
import { SessionCard } from "./SessionCard";
import { Stage } from "./Stage";
import { timeline } from "./timeline";
import { INSECURE } from "./troubles";
import { useVisit } from "./useVisit";
import { Welcome, WhatIsShown } from "./Welcome";

const SPOKEN_CHARACTERS = 500;

export function Playground() {
  const { agent } = useConsole();
  const { visit, begin, clear } = useVisit(agent.id);
  const [wantsToCall, setWantsToCall] = useState(useSearchParams()[0].get("as") === "caller");
  const calling = visit ? !!visit.dialled : wantsToCall;
  const dialling = useDialling(calling);
  const active = !!visit && !visit.over;

  const room_name = visit?.state.name ?? "";
  const record = useRead(
    ["playground-room", agent.id, room_name],
    () => api.GET("/api/playground/rooms/{room_name}", { params: { path: { room_name } } }),
    // Before the agent has come there is nothing to read.
    { live: ["sessions"], enabled: !!room_name && visit?.state.phase !== "joining" },
  );
  const stored = record.data?.conversation;
  const policy = stored?.policy_snapshots.at(-1)?.policy;
  const items = visit ? timeline(visit.state.heard, visit.joinedAt, stored) : [];

  const start = (label: string) => (
    <Button
      primary
      icon={calling ? Phone : Mic}
      disabled={calling && !dialling.dialled}
      onClick={() => begin(true, calling ? dialling.dialled : undefined)}
    >
      {label}
    </Button>
  );
  const insecure = !window.isSecureContext && <Note tone="warn">{INSECURE}</Note>;
  const role = (caller: boolean) => ({
    "aria-pressed": calling === caller,
    disabled: active && calling !== caller,
    onClick: () => {
      if (calling === caller) return;
      clear();
      setWantsToCall(caller);
    },
  });

  return (
    <Page
      title="Playground"
      about="Talk to your agent, and see what it does."
      actions={
        <fieldset className="playground-roles" aria-label="Who you are">
          <Button quiet icon={User} {...role(false)}>
            As the owner
          </Button>
          <Button quiet icon={Phone} {...role(true)}>
            As a caller
          </Button>
        </fieldset>
      }
    >
      <div className="playground">
        <section className="playground-stage" aria-label="Conversation">
          {visit ? (
            <Stage
              key={visit.id}
              visit={visit}
              name={visit.dialled?.agent ?? agent.name}
              items={items}
              record={record.data}
              again={start(calling ? "Call again" : "Talk again")}
            />
          ) : calling ? (
            <Loaded query={dialling.lines}>
              {() =>
                dialling.dialled ? (
                  <Welcome
                    title={`Call ${dialling.dialled.agent}`}
                    about="Hear what a stranger hears, and try what they can do."
                  >
                    {start(`Call ${phone(dialling.dialled.to)}`)}
                    {insecure}
                  </Welcome>
                ) : (
                  <Empty icon={Phone} title="There is no line to call">
                    <Link to="/calls/lines">Add a line</Link> first. To try it here, a local one will do.
                  </Empty>
                )
              }
            </Loaded>
          ) : (
            <Welcome
              title={`Talk to ${agent.name}`}
              about="Speak as you would to a person, and interrupt whenever you like."
            >
              {start("Start talking")}
              {insecure}
              {agent.state !== "active" && (
                <Note tone="warn">
                  {agent.name} is {agent.state}. <Link to="/agent">Change that on its page.</Link>
                </Note>
              )}
            </Welcome>
          )}
          <Composer
            key={String(calling)}
            calling={calling}
            hint={
              calling
                ? "Type, and it is spoken into the call"
                : active
                  ? "Type a message"
                  : "Or type, to start without the microphone"
            }
            disabled={calling && !active}
            maxLength={calling ? SPOKEN_CHARACTERS : undefined}
            send={(text) => (active ? visit : begin(false)).type(text)}
          />
        </section>
        <aside className="playground-aside" aria-label="About the session">
          {calling && visit?.state.phase === "live" && <Keypad press={(key) => visit.press(key)} />}
          {(record.error as ApiError | null)?.code !== "not_found" && (
            <Failure error={record.error} retry={record.refetch} />
          )}
          {stored && <SessionCard stored={stored} over={!active} />}
          {calling && !active && <Dialling {...dialling} />}
          <LatencyCard turns={items.flatMap((item) => (item.kind === "said" && item.latency) || [])} />
          {policy && <PolicyCard policy={policy} used={new Set(stored?.tool_events.map((one) => one.tool))} />}
          {!stored && <WhatIsShown />}
        </aside>
      </div>
    </Page>
  );
}
