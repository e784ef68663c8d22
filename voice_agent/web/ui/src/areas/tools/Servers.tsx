import { FileInput, Plug, Plus } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { Badge, Button, Card, Empty, Paged, Table, When } from "../../kit";
import { AddServer } from "./AddServer";
import { ServerStatus } from "./badges";
import { ImportServers } from "./ImportServers";
import { useServers } from "./reading";
import { ToolsPage } from "./ToolsPage";
import { AUTH } from "./wording";

export function Servers() {
  const servers = useServers();
  const [dialog, setDialog] = useState<"add" | "import">();
  const close = () => setDialog(undefined);
  return (
    <ToolsPage>
      <Card
        title="MCP servers"
        about="They belong to the account. Adding one grants nothing."
        actions={
          <>
            <Button icon={FileInput} onClick={() => setDialog("import")}>
              Import
            </Button>
            <Button primary icon={Plus} onClick={() => setDialog("add")}>
              Add a server
            </Button>
          </>
        }
      >
        <Paged
          query={servers}
          empty={
            <Empty icon={Plug} title="No servers yet">
              Add one to give your agents web search, mail, a calendar or tools of your own.
            </Empty>
          }
        >
          {(rows) => (
            <Table
              rows={rows}
              keyOf={(one) => one.id}
              columns={[
                {
                  heading: "Server",
                  cell: (one) => (
                    <>
                      <Link to={`/tools/servers/${one.id}`} className="title">
                        {one.name}
                      </Link>
                      <div className="muted small text">{one.address ?? "A program on the host"}</div>
                    </>
                  ),
                },
                {
                  heading: "Status",
                  cell: (one) => (
                    <div className="row">
                      <ServerStatus server={one} />
                      {one.unreviewed > 0 && <Badge tone="warn">{one.unreviewed} to review</Badge>}
                    </div>
                  ),
                },
                { heading: "Tools", cell: (one) => one.tools },
                {
                  heading: "Credentials",
                  wideOnly: true,
                  cell: (one) => (one.transport === "stdio" ? "Set by the operator" : AUTH[one.auth]),
                },
                {
                  heading: "Last tried",
                  wideOnly: true,
                  cell: (one) => (one.checked_at ? <When at={one.checked_at} /> : "Never"),
                },
              ]}
            />
          )}
        </Paged>
      </Card>
      {dialog === "add" && <AddServer onClose={close} />}
      {dialog === "import" && <ImportServers onClose={close} />}
    </ToolsPage>
  );
}
