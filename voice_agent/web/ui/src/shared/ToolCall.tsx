import { ChevronRight, Wrench } from "lucide-react";
import type { ReactNode } from "react";
import type { Schemas } from "../api";
import { duration, Status, WithCode } from "../kit";
import { Arguments, inBrief } from "./Arguments";
import "./shared.css";

interface ToolRowProps {
  tool: string;
  /** Its arguments, or null if they are not stored. */
  json: string | null;
  status: string;
  took?: string | null;
  children?: ReactNode;
}

export function ToolRow({ tool, json, status, took, children }: ToolRowProps) {
  return (
    <details className="tool-call">
      <summary>
        <Wrench />
        <code className="clip">{tool || "unknown tool"}</code>
        <span className="clip muted">{json === null ? "Withheld" : inBrief(json)}</span>
        {took && <span className="muted nowrap wide-only">{took}</span>}
        <Status of={status} />
        <ChevronRight className="chevron" />
      </summary>
      <div className="stack">
        {json === null && <p className="muted">Its arguments and its result are withheld.</p>}
        {json && <Arguments json={json} />}
        {children}
      </div>
    </details>
  );
}

export function ToolCall({ event, children }: { event: Schemas["EntryToolEvent"]; children?: ReactNode }) {
  const took = event.duration_ms === null ? null : duration(event.duration_ms);
  return (
    <ToolRow tool={event.tool} json={event.arguments} status={event.status} took={took}>
      {event.result && <pre className="code">{event.result}</pre>}
      {event.reason && (
        <p className="muted text">
          Reason: <WithCode text={event.reason} />
        </p>
      )}
      {children}
    </ToolRow>
  );
}
