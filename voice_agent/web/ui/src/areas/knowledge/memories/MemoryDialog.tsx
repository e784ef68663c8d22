import { Trash2 } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, useAction, useRead } from "../../../api";
import {
  Button,
  ConfirmButton,
  Dialog,
  Done,
  Facts,
  Failure,
  Loaded,
  percent,
  Status,
  When,
  words,
} from "../../../kit";
import { conversationLink } from "../../../shared/links";
import { useAgentPath, useConsole } from "../../../shell/context";
import { AUDIENCES } from "../audience";
import { Alike } from "./Alike";
import { CorrectionForm } from "./CorrectionForm";
import { MemoryForm } from "./MemoryForm";
import { type Memory, memoryLink, SOURCES, useOverview } from "./names";

const MOVES = {
  confirm: ["Confirm", "Vouch for it. A proposed one becomes active."],
  reject: ["Reject", "Turn it down."],
  undo: ["Undo correction", "Bring back the memory that it replaced."],
  restore: ["Restore", "Make it active again."],
  archive: ["Archive", "Put it away, as something that is over."],
  hide: ["Hide", "It still holds, but keep it from the agent."],
} as const;
type Move = keyof typeof MOVES;

function movesOf({ status, source, supersedes, confirmed_at, confidence }: Memory): Move[] {
  if (source === "erased") return [];
  if (status === "proposed") return ["confirm", "reject", "archive", "hide"];
  if (status === "archived") return ["restore", "hide"];
  if (status === "hidden") return ["restore", "archive"];
  if (status !== "active") return ["restore"];
  const vouched = confirmed_at !== null && confidence === 1;
  return [...(vouched ? [] : ["confirm" as const]), ...(supersedes ? ["undo" as const] : []), "archive", "hide"];
}

/** `onOpen` shows another memory, or none. */
export function MemoryDialog({ id, onOpen }: { id: string; onOpen: (id?: string) => void }) {
  const params = { path: { ...useAgentPath(), memory_id: id } };
  const [deleted, setDeleted] = useState<string>();
  const read = useRead(["memories", params], () => api.GET("/api/agents/{agent_id}/memories/{memory_id}", { params }), {
    enabled: deleted === undefined,
  });
  const [editing, setEditing] = useState<Memory>();
  const [correcting, setCorrecting] = useState<Memory>();
  const move = useAction(
    (verb: Move) => api.POST(`/api/agents/{agent_id}/memories/{memory_id}/${verb}`, { params }),
    (memory) => memory.id !== id && onOpen(memory.id),
  );
  const remove = useAction(
    () => api.DELETE("/api/agents/{agent_id}/memories/{memory_id}", { params }),
    () => setDeleted(read.data?.text),
  );
  if (deleted !== undefined) {
    return (
      <Dialog title="The memory is deleted" onClose={() => onOpen()}>
        <Alike text={deleted} />
        <Done onClose={() => onOpen()} />
      </Dialog>
    );
  }
  return (
    <Dialog title="Memory" onClose={() => onOpen()}>
      <Loaded query={read}>
        {(memory) => (
          <>
            <p className="text knowledge-lead">{memory.text}</p>
            <Details memory={memory} />
            <Failure error={move.error} />
            <div className="row">
              {memory.source !== "erased" && <Button onClick={() => setEditing(memory)}>Edit</Button>}
              {memory.status === "active" && <Button onClick={() => setCorrecting(memory)}>Correct</Button>}
              {movesOf(memory).map((verb) => (
                <Button
                  key={verb}
                  title={MOVES[verb][1]}
                  busy={move.isPending && move.variables === verb}
                  onClick={() => move.mutate(verb)}
                >
                  {MOVES[verb][0]}
                </Button>
              ))}
              <ConfirmButton
                icon={Trash2}
                label="Delete"
                question="Delete this memory?"
                consequence="Only restoring an earlier backup brings it back. To keep it at hand, archive it instead."
                confirm="Delete memory"
                action={remove}
              />
            </div>
            {["archived", "hidden"].includes(memory.status) && memory.source !== "erased" && (
              <Alike text={memory.text} />
            )}
          </>
        )}
      </Loaded>
      {editing && <MemoryForm memory={editing} onClose={() => setEditing(undefined)} />}
      {correcting && (
        <CorrectionForm
          memory={correcting}
          onClose={() => setCorrecting(undefined)}
          onCorrected={(correction) => {
            setCorrecting(undefined);
            onOpen(correction.id);
          }}
        />
      )}
    </Dialog>
  );
}

function Details({ memory }: { memory: Memory }) {
  const { me } = useConsole();
  const contacts = useOverview().data?.contacts;
  const named = memory.contacts.map((id) => contacts?.find((one) => one.id === id)?.name ?? "a removed contact");
  const holder = me.agents.find((one) => one.id === memory.agent_id)?.name;
  return (
    <Facts
      of={{
        Status: <Status of={memory.status} />,
        Kind: words(memory.kind),
        "Told to": AUDIENCES[memory.audience] + (contacts && named.length ? `: ${named.join(", ")}` : ""),
        Sensitive: memory.sensitivity === "sensitive" && "Never told on a call",
        "Maxim category": memory.category && words(memory.category),
        Shared: memory.shared && `By ${holder}, with your other agents`,
        Source: SOURCES[memory.source],
        Evidence: memory.evidence_session_id && (
          <Link to={conversationLink(memory.evidence_session_id, memory.evidence_turn_id)}>Open the conversation</Link>
        ),
        Corrects: memory.supersedes && <Link to={memoryLink(memory.supersedes)}>An earlier memory</Link>,
        Confidence: percent(memory.confidence),
        Added: <When at={memory.created_at} />,
        Changed: memory.updated_at !== memory.created_at && <When at={memory.updated_at} />,
        Confirmed: memory.confirmed_at && <When at={memory.confirmed_at} />,
      }}
    />
  );
}
