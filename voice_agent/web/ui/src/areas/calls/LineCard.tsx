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
import { lineTitle, WAYS, wayOf } from "../../shared/telephone";
import { useConsole } from "../../shell/context";
import { useLanguages } from "./LineLanguages";
import { LineProblem, LineStateBadge } from "./LineState";
import { registrationOf } from "./lineValues";
import { MODES } from "./names";
import { TransferLists } from "./TransferLists";

const HALTED: Schemas["LifecycleState"][] = ["idle", "pausing", "paused", "stopping", "stopped", "failed"];

interface LineCardProps {
  line: Schemas["LineShown"];
  warnings: string[];
  onEdit: () => void;
  onRemoved: (remarks: string[]) => void;
}

export function LineCard({ line, warnings, onEdit, onRemoved }: LineCardProps) {
  const agent = useConsole().me.agents.find((one) => one.id === line.agent_id);
  const params = { path: { line_id: line.id } };
  const check = useAction(() => api.POST("/api/lines/{line_id}/check", { params }));
  const remove = useAction(
    () => api.DELETE("/api/lines/{line_id}", { params }),
    (removed) => onRemoved(removed.remarks),
  );
  const { options } = line;
  const { trunk, registration, carrier } = options;
  const way = wayOf(line);
  const edit = () => {
    check.reset();
    onEdit();
  };
  const names = useLanguages();
  const languages = [options.language, ...options.other_languages].map((code) => names[code] ?? code);
  return (
    <Card
      title={
        <>
          {lineTitle(line)} <Badge tone={way === "local" ? undefined : "accent"}>{WAYS[way]}</Badge>{" "}
          <LineStateBadge line={line} />
        </>
      }
      about={`${agent?.name ?? "An agent"} answers in ${new Intl.ListFormat("en", { type: "disjunction" }).format(languages)}.`}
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
            consequence="It stops taking calls, and its way in is undone. Its passwords and webhook are forgotten. Its calls are kept."
            confirm="Remove line"
            action={remove}
          />
        </>
      }
    >
      {!line.readable && (
        <Note tone="bad">It was stored under another secret key, and cannot be used. Remove it and add it again.</Note>
      )}
      {agent && HALTED.includes(agent.state) && (
        <Note tone="warn">
          {agent.name} {agent.state === "failed" ? "has" : "is"} {agent.state}, so callers are turned away.
        </Note>
      )}
      <LineProblem line={line} warnings={warnings} />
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
            "Registers as":
              registration && `${registrationOf(options).address}, over ${registration.transport.toUpperCase()}`,
            Proxy: registration?.proxy,
            "Account SID": carrier?.account,
            "Public URL": carrier?.public_url,
            "Calls out": trunk && (trunk.address ? `${trunk.address}, over ${trunk.transport.toUpperCase()}` : "None"),
            "Calls in from":
              trunk &&
              [...trunk.allowed_addresses, trunk.inbound_username && `user ${trunk.inbound_username}`]
                .filter(Boolean)
                .join(", "),
            "Calls at once": options.max_calls,
            "Also dials": [...options.countries.map((code) => `+${code}`), options.premium && "premium numbers"]
              .filter(Boolean)
              .join(", "),
            "Transfers to": Object.keys(options.transfers).join(", "),
            Webhook: line.webhook_host,
          }}
        />
      </div>
      <TransferLists line={line} />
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
