import { Phone, Plus } from "lucide-react";
import { useState } from "react";
import { Link, useNavigate } from "react-router";
import { api, usePages, useRead } from "../../api";
import { Button, Card, Loaded, Page, phone } from "../../kit";
import { useLines } from "../../shared/telephone";
import { useConsole } from "../../shell/context";
import { skipSetup } from "../../shell/FirstScreen";
import { AddDocuments } from "../knowledge/documents/AddDocument";
import { AddDestination } from "../settings/AddDestination";
import { Business } from "./Business";

export default function Setup() {
  const { agent } = useConsole();
  const navigate = useNavigate();
  const lines = useLines();
  const templates = useRead(["setup-templates"], () => api.GET("/api/setup/templates"));
  const line = lines.data?.find((one) => one.agent_id === agent.id);
  const skip = () => {
    skipSetup();
    void navigate("/playground");
  };
  return (
    <Page
      title="Set up your receptionist"
      about="It takes a few minutes, and you can change everything later."
      actions={!line && <Button onClick={skip}>Skip, and talk to your agent</Button>}
    >
      <Loaded query={lines}>
        {() =>
          line ? (
            <>
              <Card title="1. Who it answers for">
                <p>
                  {agent.name} answers {phone(line.number)}
                  {line.options.owner_name && ` for ${line.options.owner_name}`}. You can change{" "}
                  <Link to="/calls/lines">the line</Link> and <Link to="/bookings">its hours and services</Link>.
                </p>
              </Card>
              <Documents />
              <Messages />
              <Card title="4. Try it" about="Ring it from this browser. No carrier is used.">
                <div className="row">
                  <Button primary icon={Phone} onClick={() => navigate("/playground?as=caller")}>
                    Make a test call
                  </Button>
                  <Link to="/calls/lines">Connect a real number</Link>
                </div>
              </Card>
            </>
          ) : (
            <Loaded query={templates}>{(found) => <Business templates={found.templates} />}</Loaded>
          )
        }
      </Loaded>
    </Page>
  );
}

function Documents() {
  const path = { agent_id: useConsole().agent.id };
  const documents = usePages(["setup-documents", path.agent_id], (cursor) =>
    api.GET("/api/agents/{agent_id}/reference-documents", { params: { path, query: { cursor } } }),
  );
  return (
    <Card
      title="2. What it knows"
      about="A price list, common questions or your website. Any caller may be told these."
    >
      {!!documents.data?.length && (
        <ul>
          {documents.data.map((one) => (
            <li key={one.id}>
              {one.title}
              {one.audience !== "anyone" && <span className="muted"> (not for every caller)</span>}
            </li>
          ))}
        </ul>
      )}
      <AddDocuments audience="anyone" />
    </Card>
  );
}

function Messages() {
  const [adding, setAdding] = useState(false);
  const destinations = usePages(["setup-destinations"], (cursor) =>
    api.GET("/api/destinations", { params: { query: { cursor } } }),
  );
  return (
    <Card title="3. Where messages go" about="They are always in the console. They can also reach you at once.">
      {!!destinations.data?.length && (
        <ul>
          {destinations.data.map((one) => (
            <li key={one.id}>
              {one.shown} (<Link to="/settings/notifications">send a test</Link>)
            </li>
          ))}
        </ul>
      )}
      <div>
        <Button icon={Plus} onClick={() => setAdding(true)}>
          Add email, SMS or a chat app
        </Button>
      </div>
      {adding && <AddDestination onClose={() => setAdding(false)} />}
    </Card>
  );
}
