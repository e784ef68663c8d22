import { ArrowLeft } from "lucide-react";
import { Link } from "react-router";
import { useConsole } from "../../shell/context";

export function Back({ to, children }: { to: string; children: string }) {
  return (
    <Link className="knowledge-back" to={to}>
      <ArrowLeft /> {children}
    </Link>
  );
}

export function useAgentPath() {
  return { agent_id: useConsole().agent.id };
}

export function sourceLink(sessionId: string, recordId?: string | null): string {
  return `/calls/conversations/${sessionId}${recordId ? `#${encodeURIComponent(recordId)}` : ""}`;
}
