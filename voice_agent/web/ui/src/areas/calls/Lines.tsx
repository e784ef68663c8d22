import { Phone, Plus } from "lucide-react";
import { useState } from "react";
import type { Schemas } from "../../api";
import { Button, Card, Copyable, Dialog, Done, Empty, Note, Paged, WithCode } from "../../kit";
import { useLines, type Way, wayOf } from "../../shared/telephone";
import { LineCard } from "./LineCard";
import { LineForm } from "./LineForm";
import { LineWay } from "./LineWay";
import { PausedWebhooks } from "./PausedWebhooks";

// A state also changes by nothing being heard from the gateway, of which no event tells.
const STATE_MS = 3000;

export function Lines() {
  const lines = useLines(STATE_MS);
  const [choosing, setChoosing] = useState(false);
  const [editing, setEditing] = useState<{ way: Way; line?: Schemas["LineShown"] }>();
  const [warnings, setWarnings] = useState<Record<string, string[]>>({});
  const [remarks, setRemarks] = useState<string[]>([]);
  const [secret, setSecret] = useState<string | null>(null);
  return (
    <>
      <PausedWebhooks />
      <div className="row spread">
        <p className="muted">A line ties a telephone number to an agent.</p>
        <Button icon={Plus} onClick={() => setChoosing(true)}>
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
              Connect the number of your router, your SIP provider, Twilio or Telnyx. Or add a local line, to try calls
              in the playground.
            </Empty>
          </Card>
        }
      >
        {(all) =>
          all.map((line) => (
            <LineCard
              key={line.id}
              line={line}
              warnings={warnings[line.id] ?? []}
              onEdit={() => setEditing({ line, way: wayOf(line) })}
              onRemoved={setRemarks}
            />
          ))
        }
      </Paged>
      {choosing && (
        <LineWay
          onClose={() => setChoosing(false)}
          onChosen={(way) => {
            setChoosing(false);
            setEditing({ way });
          }}
        />
      )}
      {editing && (
        <LineForm
          {...editing}
          onClose={() => setEditing(undefined)}
          onSaved={(saved) => {
            setEditing(undefined);
            // The card has its problem, for as long as that lasts.
            const cause = saved.line.state?.problem?.cause;
            setRemarks(saved.remarks.filter((remark) => !(cause && remark.startsWith(cause))));
            setWarnings({ [saved.line.id]: saved.warnings });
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
