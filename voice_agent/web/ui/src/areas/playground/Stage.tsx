import { RoomContext } from "@livekit/components-react";
import type { ReactNode } from "react";
import type { Schemas } from "../../api";
import { Failure, Note, WithCode } from "../../kit";
import { Approvals } from "./Approvals";
import { Presence } from "./Presence";
import { Transcript } from "./Transcript";
import type { Item } from "./timeline";
import { NO_AGENT } from "./troubles";
import type { Visit } from "./visit";

interface StageProps {
  visit: Visit;
  name: string;
  items: Item[];
  record?: Schemas["RoomRecord"];
  again: ReactNode;
}

/** A conversation that goes on, or has just ended. */
export function Stage({ visit, name, items, record, again }: StageProps) {
  const stored = record?.conversation;
  const { late, microphoneTrouble, heard } = visit.state;
  const problem = visit.state.problem ?? stored?.call?.problem;
  const consent = stored?.consent;
  const withheld = !!consent && consent.status !== "granted";
  return (
    <RoomContext value={visit.room}>
      <Presence visit={visit} name={name} stored={stored} again={again} />
      <div className="playground-notes">
        {problem && !stored?.errors.some((one) => one.message === problem) && <Failure error={new Error(problem)} />}
        {late && (
          <Note tone="warn">
            <WithCode text={NO_AGENT} />
          </Note>
        )}
        {microphoneTrouble && !visit.over && <Note tone="warn">{microphoneTrouble}</Note>}
        {withheld && (
          <Note>
            <strong>Speech is withheld:</strong> without consent, no word is stored.{" "}
            {heard.length > 0 && "Below is what this browser heard. It is gone when you leave the page."}
          </Note>
        )}
      </div>
      <Transcript
        items={items}
        names={{ user: "You", agent: name }}
        memories={record?.memories ?? {}}
        withheldUntil={withheld ? Number.POSITIVE_INFINITY : Date.parse(consent?.at ?? "")}
      >
        {stored && !visit.over && <Approvals sessionId={stored.session_id} />}
      </Transcript>
    </RoomContext>
  );
}
