import { RefreshCw } from "lucide-react";
import { Link } from "react-router";
import { api, type Schemas, useRead } from "../../api";
import { Badge, Button, Card, Loaded, Note, words } from "../../kit";

const PARTS: Record<string, [name: string, about: string]> = {
  livekit: ["LiveKit", "Carries the sound of conversations and calls."],
  worker: ["Worker", "Joins conversations and calls."],
  runner: ["Runner", "Does chat, schedules, learning and roles."],
  models: ["Local models", "Serves the models that run on this server."],
  sip: ["Phone bridge", "Connects phone lines to LiveKit."],
  home: ["Storage", "Room for the installation's data."],
  cache: ["Model storage", "Room for downloaded models and programs."],
  network: ["Network", "LiveKit needs a network interface, even on one machine."],
  settings: ["Settings", "The operator's environment variables."],
};
const OPERATORS = {
  "Add or delete an account": "account add",
  "Back up and restore": "backup",
  "Apply agent folders": "agent apply",
  "Add tool servers that are programs": "mcp add",
  "Use a model's file, or give another account a private URL": "model set",
};

type Part = Schemas["OverviewPart"];

export function System() {
  const system = useRead(["system"], () => api.GET("/api/system"));
  return (
    <div className="with-aside">
      <Card
        title="Status"
        about={`What runs on this console's machine${system.data ? `, with voice-agent ${system.data.version}` : ""}.`}
        actions={
          <Button icon={RefreshCw} busy={system.isRefetching} onClick={() => system.refetch()}>
            Check again
          </Button>
        }
      >
        <Loaded query={system}>{({ parts }) => <Parts parts={parts} />}</Loaded>
        <p className="muted small">
          To ask an agent's providers too, check its <Link to="/agent/models">models</Link>.
        </p>
      </Card>
      <Card title="For the operator" about="These reach the server itself, so they are done at its command line.">
        <ul className="list">
          {Object.entries(OPERATORS).map(([what, command]) => (
            <li key={what} className="stack tight">
              {what}
              <code className="muted">voice-agent {command}</code>
            </li>
          ))}
        </ul>
      </Card>
    </div>
  );
}

function Parts({ parts }: { parts: Part[] }) {
  const order = Object.keys(PARTS);
  const off = ({ part, state }: Part) => state === "todo" && part !== "cache";
  return (
    <>
      {parts.some(off) && (
        <Note tone="warn">
          Unless they run on another machine, start the missing services with <code>voice-agent dev</code>.
        </Note>
      )}
      {parts.some(({ state }) => state === "failed") && (
        <Note tone="bad">
          The operator can see what is wrong, and the remedy, with <code>voice-agent doctor</code>.
        </Note>
      )}
      <ul className="list">
        {[...parts]
          .sort((one, other) => order.indexOf(one.part) - order.indexOf(other.part))
          .map((one) => {
            const [name, about] = PARTS[one.part] ?? [words(one.part), ""];
            return (
              <li key={one.part} className="row">
                <div className="grow">
                  <strong>{name}</strong>
                  <p className="muted small">{about}</p>
                </div>
                {one.state === "ok" && <Badge tone="good">OK</Badge>}
                {one.state === "todo" && <Badge tone="warn">{off(one) ? "Not running" : "Read-only"}</Badge>}
                {one.state === "failed" && <Badge tone="bad">Problem</Badge>}
              </li>
            );
          })}
      </ul>
    </>
  );
}
