import { Pencil, Stethoscope, Trash2 } from "lucide-react";
import { api, type Schemas, useAction } from "../../api";
import {
  Badge,
  Button,
  Card,
  ConfirmButton,
  count,
  Facts,
  Failure,
  Note,
  phone,
  Status,
  WithCode,
  words,
} from "../../kit";
import { useConsole } from "../../shell/context";
import { LANGUAGES, MODES } from "./names";

interface LineCardProps {
  line: Schemas["LineShown"];
  onEdit: () => void;
  onRemoved: (remarks: string[]) => void;
}

export function LineCard({ line, onEdit, onRemoved }: LineCardProps) {
  const agent = useConsole().me.agents.find((one) => one.id === line.agent_id);
  const params = { path: { line_id: line.id } };
  const check = useAction(() => api.POST("/api/lines/{line_id}/check", { params }));
  const remove = useAction(
    () => api.DELETE("/api/lines/{line_id}", { params }),
    (removed) => onRemoved(removed.remarks),
  );
  const { options } = line;
  const { trunk } = options;
  const edit = () => {
    check.reset();
    onEdit();
  };
  return (
    <Card
      title={
        <>
          {phone(line.number)} {trunk ? <Badge tone="accent">Carrier</Badge> : <Badge>Local</Badge>}
        </>
      }
      about={`${agent?.name ?? "An agent"} answers in ${LANGUAGES[options.language as keyof typeof LANGUAGES]}.`}
      actions={
        <>
          <Button icon={Stethoscope} busy={check.isPending} onClick={() => check.mutate()}>
            Check
          </Button>
          <Button icon={Pencil} onClick={edit}>
            Edit
          </Button>
          <ConfirmButton
            icon={Trash2}
            label={`Remove ${line.number}`}
            question={`Remove ${phone(line.number)}?`}
            consequence="It stops taking calls, and its trunk, passwords and webhook are forgotten. Its calls are kept."
            confirm="Remove line"
            action={remove}
          />
        </>
      }
    >
      {!line.readable && (
        <Note tone="bad">It was stored under another secret key, and cannot be used. Remove it and add it again.</Note>
      )}
      <div className="columns calls-wide-columns">
        <Facts
          of={{
            Consent: MODES[options.consent],
            "Calls are kept": options.retention_days ? count(options.retention_days, "day") : "Until you erase them",
            "Calls for": options.owner_name,
            Greeting: options.greeting,
            Persona: options.persona && <span className="brief">{options.persona}</span>,
          }}
        />
        <Facts
          of={{
            "Calls out": trunk && (trunk.address ? `${trunk.address}, over ${trunk.transport.toUpperCase()}` : "None"),
            "Calls in from":
              trunk &&
              [...trunk.allowed_addresses, trunk.inbound_username && `user ${trunk.inbound_username}`]
                .filter(Boolean)
                .join(", "),
            "Calls at once": options.max_calls,
            "Also dials": options.countries.map((code) => `+${code}`).join(", "),
            "Transfers to": Object.keys(options.transfers).join(", "),
            Webhook: line.webhook_host,
          }}
        />
      </div>
      <Failure error={check.error} />
      {check.data && (
        <ul className="calls-checks" aria-label="What the check found">
          {check.data.checks.map(({ part, state, detail, remedy }) => (
            <li key={part}>
              <span>{state === "todo" ? <Badge tone="warn">To do</Badge> : <Status of={state} />}</span>
              <p className="text">
                <b>{part === "livekit" ? "LiveKit" : words(part)}.</b> <WithCode text={`${detail} ${remedy}`} />
              </p>
            </li>
          ))}
        </ul>
      )}
    </Card>
  );
}
