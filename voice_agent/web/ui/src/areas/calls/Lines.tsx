import { Phone, Plus } from "lucide-react";
import { useState } from "react";
import type { Schemas } from "../../api";
import { Button, Card, Copyable, Dialog, Done, Empty, Note, Paged, WithCode } from "../../kit";
import { useLines } from "../../shared/telephone";
import { LineCard } from "./LineCard";
import { LineForm } from "./LineForm";
import { PausedWebhooks } from "./PausedWebhooks";

export function Lines() {
  const lines = useLines();
  const [editing, setEditing] = useState<Schemas["LineShown"] | "new">();
  const [remarks, setRemarks] = useState<string[]>([]);
  const [secret, setSecret] = useState<string | null>(null);
  return (
    <>
      <PausedWebhooks />
      <div className="row spread">
        <p className="muted">A line ties a telephone number to an agent.</p>
        <Button icon={Plus} onClick={() => setEditing("new")}>
          Add a line
        </Button>
      </div>
      {remarks.map((remark) => (
        <Note key={remark} tone="info">
          <WithCode text={remark} />
        </Note>
      ))}
      <Paged
        query={lines}
        empty={
          <Card>
            <Empty title="No lines yet" icon={Phone}>
              Add one with a made-up number to try calls in the playground. Connect a carrier when you want a real one.
            </Empty>
          </Card>
        }
      >
        {(all) =>
          all.map((line) => (
            <LineCard key={line.id} line={line} onEdit={() => setEditing(line)} onRemoved={setRemarks} />
          ))
        }
      </Paged>
      {editing && (
        <LineForm
          line={editing === "new" ? undefined : editing}
          onClose={() => setEditing(undefined)}
          onSaved={(saved) => {
            setEditing(undefined);
            setRemarks(saved.remarks);
            setSecret(saved.webhook_secret);
          }}
        />
      )}
      {secret && (
        <Dialog title="The webhook's secret" onClose={() => setSecret(null)}>
          <p>Each delivery is signed with it, as Standard Webhooks specifies. Copy it now: it is shown this once.</p>
          <Copyable label="Secret" text={secret} />
          <Done onClose={() => setSecret(null)} />
        </Dialog>
      )}
    </>
  );
}
