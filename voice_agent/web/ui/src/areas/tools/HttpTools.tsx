import { FileInput, Globe, KeyRound, Pencil, Play, Plus, ShieldCheck, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, useAction, usePages } from "../../api";
import { Badge, Button, Card, ConfirmButton, Empty, Failure, Note, Paged, Switch, WithCode } from "../../kit";
import { RenameButton } from "../../shared/RenameButton";
import { HttpSecret } from "./HttpSecret";
import { HttpToolForm } from "./HttpToolForm";
import { HttpToolTest } from "./HttpToolTest";
import { ImportOpenApi } from "./ImportOpenApi";
import { Review } from "./Review";
import { ofService } from "./reading";
import { ToolsPage } from "./ToolsPage";
import { type HttpService, type HttpTool, RENAMING, secretPlace } from "./wording";

export function HttpTools() {
  const services = usePages(["http-services"], (cursor) =>
    api.GET("/api/http-services", { params: { query: { cursor } } }),
  );
  const [dialog, setDialog] = useState<"add" | "import">();
  const close = () => setDialog(undefined);
  return (
    <ToolsPage>
      <div className="row spread">
        <p className="muted grow">Requests to your own systems, with no MCP server. Adding one grants nothing.</p>
        <Button icon={FileInput} onClick={() => setDialog("import")}>
          Import OpenAPI
        </Button>
        <Button primary icon={Plus} onClick={() => setDialog("add")}>
          Add a tool
        </Button>
      </div>
      <Paged
        query={services}
        empty={
          <Card>
            <Empty icon={Globe} title="No HTTP tools yet">
              Add one to let an agent look up an order or open a ticket.
            </Empty>
          </Card>
        }
      >
        {(all) => all.map((one) => <Service key={one.id} service={one} />)}
      </Paged>
      {dialog === "add" && <HttpToolForm onClose={close} />}
      {dialog === "import" && <ImportOpenApi onClose={close} />}
    </ToolsPage>
  );
}

function Service({ service }: { service: HttpService }) {
  const [asking, setAsking] = useState(false);
  const it = ofService(service.id);
  const enable = useAction((enabled: boolean) =>
    api.PATCH("/api/http-services/{http_service_id}", { ...it, body: { enabled } }),
  );
  const remove = useAction(() => api.DELETE("/api/http-services/{http_service_id}", it));
  const secret = service.secret_in ? `Its secret goes ${secretPlace(service.secret_in)}.` : "It has no secret.";
  return (
    <>
      <Card
        title={service.name}
        about={`${service.origin}. ${secret}${service.by_operator ? " The operator added it, and changes and tests its tools at the command line." : ""}`}
        actions={
          <>
            <Link className="button" to={`/tools/grants?server=${service.name}`}>
              <ShieldCheck /> Grant its tools
            </Link>
            <Button icon={KeyRound} onClick={() => setAsking(true)}>
              Set the secret
            </Button>
            <RenameButton
              name={service.name}
              hint={RENAMING}
              rename={(body) => api.PATCH("/api/http-services/{http_service_id}", { ...it, body })}
            />
            <ConfirmButton
              icon={Trash2}
              question={`Remove ${service.name}?`}
              consequence="Its tools and its secret go too, and every agent's grants for them."
              confirm="Remove"
              action={remove}
            >
              Remove
            </ConfirmButton>
          </>
        }
      >
        {service.problem && (
          <Note tone="bad">
            <WithCode text={service.problem} />
          </Note>
        )}
        <ul className="list">
          {service.tools.map((tool) => (
            <Tool key={tool.name} service={service} tool={tool} />
          ))}
        </ul>
        <Failure error={enable.error} />
        <Switch
          label="Enabled"
          hint="Turning it off withholds its tools, in live sessions too, and keeps its grants."
          checked={enable.isPending ? enable.variables : service.enabled}
          onChange={enable.mutate}
        />
        {asking && <HttpSecret service={service} onClose={() => setAsking(false)} />}
      </Card>
      {service.unreviewed.length > 0 && <Review server={service} />}
    </>
  );
}

function Tool({ service, tool }: { service: HttpService; tool: HttpTool }) {
  const [dialog, setDialog] = useState<"edit" | "test">();
  const close = () => setDialog(undefined);
  const params = { path: { http_service_id: service.id, http_tool: tool.name } };
  const remove = useAction(() => api.DELETE("/api/http-services/{http_service_id}/tools/{http_tool}", { params }));
  return (
    <li className="stack tight">
      <div className="row spread">
        <div className="row grow">
          <code className="tools-name">{tool.name}</code>
          {tool.read_only ? <Badge>Only reads</Badge> : <Badge tone="warn">Changes something</Badge>}
        </div>
        <div className="row">
          {!service.by_operator && (
            <>
              <Button quiet icon={Play} label={`Test ${tool.name}`} onClick={() => setDialog("test")}>
                Test
              </Button>
              <Button quiet icon={Pencil} label={`Edit ${tool.name}`} onClick={() => setDialog("edit")} />
            </>
          )}
          <RenameButton
            name={tool.name}
            about={service.id}
            hint="Its grants follow. A conversation that is under way loses the tool."
            rename={({ name }) =>
              api.PATCH("/api/http-services/{http_service_id}/tools/{http_tool}", { params, body: { name } })
            }
          />
          <ConfirmButton
            quiet
            icon={Trash2}
            label={`Remove ${tool.name}`}
            question={`Remove ${tool.name}?`}
            consequence={`Its grants go too.${service.tools.length > 1 ? "" : " It is the last, so the service and its secret go with it."}`}
            confirm="Remove"
            action={remove}
          />
        </div>
      </div>
      <p className="muted small mono text">
        {tool.method} {tool.url}
      </p>
      <p className="muted text">{tool.description}</p>
      {dialog === "edit" && <HttpToolForm service={service} old={tool} onClose={close} />}
      {dialog === "test" && <HttpToolTest service={service} tool={tool} onClose={close} />}
    </li>
  );
}
