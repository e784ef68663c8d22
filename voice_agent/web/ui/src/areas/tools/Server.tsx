import { KeyRound, LogIn, LogOut, RefreshCw, Trash2 } from "lucide-react";
import { useState } from "react";
import { useNavigate, useParams } from "react-router";
import { api, useAction, useRead } from "../../api";
import { Button, Card, ConfirmButton, Facts, Failure, Loaded, Note, Switch, When, WithCode } from "../../kit";
import { RenameButton } from "../../shared/RenameButton";
import { ServerStatus } from "./badges";
import { Review } from "./Review";
import { ofServer } from "./reading";
import { ServerKey } from "./ServerKey";
import { ServerSignIn } from "./ServerSignIn";
import { ServerTools } from "./ServerTools";
import { ToolsPage } from "./ToolsPage";
import { AUTH, type McpServer, RENAMING } from "./wording";

const TRANSPORTS = { stdio: "A program on the host (stdio)", http: "Streamable HTTP", sse: "SSE", api: "HTTP" };

export function Server() {
  const { serverId = "" } = useParams();
  const server = useRead(["servers", serverId], () => api.GET("/api/mcp-servers/{server_id}", ofServer(serverId)), {
    live: ["notices"],
  });
  return (
    <ToolsPage>
      <Loaded query={server}>
        {(one) => (
          <>
            <Summary server={one} />
            {one.unreviewed > 0 && <Review server={one} />}
            <ServerTools server={one} />
          </>
        )}
      </Loaded>
    </ToolsPage>
  );
}

function Summary({ server }: { server: McpServer }) {
  const navigate = useNavigate();
  const [dialog, setDialog] = useState<"key" | "sign-in">();
  const [signedOut, setSignedOut] = useState<{ revoked: boolean }>();
  const close = () => setDialog(undefined);
  const it = ofServer(server.id);
  const test = useAction(() => api.POST("/api/mcp-servers/{server_id}/test", it));
  const enable = useAction((enabled: boolean) =>
    api.PATCH("/api/mcp-servers/{server_id}", { ...it, body: { enabled } }),
  );
  const signOut = useAction(() => api.POST("/api/mcp-servers/{server_id}/sign-out", it), setSignedOut);
  const remove = useAction(
    () => api.DELETE("/api/mcp-servers/{server_id}", it),
    () => navigate("/tools/servers"),
  );
  const program = server.transport === "stdio";
  const wanting = server.status === "needs_login";
  const signedIn = server.auth === "oauth" && !wanting && server.status !== "untested";

  return (
    <Card
      title={
        <span className="row">
          {server.name} <ServerStatus server={server} />
        </span>
      }
      actions={
        <>
          <Button icon={RefreshCw} busy={test.isPending} onClick={() => test.mutate()}>
            Test
          </Button>
          {!program && (
            <Button icon={KeyRound} onClick={() => setDialog("key")}>
              Set a key
            </Button>
          )}
          {!program && (
            <Button primary={wanting} icon={LogIn} onClick={() => setDialog("sign-in")}>
              {signedIn ? "Sign in again" : "Sign in"}
            </Button>
          )}
          {signedIn && (
            <ConfirmButton
              danger={false}
              icon={LogOut}
              question={`Sign out of ${server.name}?`}
              consequence="Its tools are withheld until you sign in again. Its grants are kept."
              confirm="Sign out"
              action={signOut}
            >
              Sign out
            </ConfirmButton>
          )}
          <RenameButton
            name={server.name}
            hint={RENAMING}
            rename={(body) => api.PATCH("/api/mcp-servers/{server_id}", { ...ofServer(server.id), body })}
          />
          <ConfirmButton
            icon={Trash2}
            question={`Remove ${server.name}?`}
            consequence={`Its credentials go too, and every agent's grants for it.${server.by_operator ? " The operator added it, and you may need them to add it again." : ""}`}
            confirm="Remove"
            action={remove}
          >
            Remove
          </ConfirmButton>
        </>
      }
    >
      <Failure error={test.error ?? enable.error} />
      {wanting && (
        <Note tone="warn">
          {signedOut && `Signed out. The provider ${signedOut.revoked ? "has" : "has not"} revoked the tokens. `}
          Its tools are withheld until you sign in or set a key.
        </Note>
      )}
      {server.status === "failed" && server.problem && (
        <Note tone="bad">
          <WithCode text={server.problem} />
        </Note>
      )}
      {test.data?.status === "ok" && server.status === "ok" && (
        <Note tone="good">It answers, and its list of tools is up to date.</Note>
      )}
      <Facts
        of={{
          Address: server.address,
          Transport: TRANSPORTS[server.transport],
          Credentials: program ? (
            <>
              The operator sets them, with <code>voice-agent mcp key {server.name}</code>
            </>
          ) : (
            AUTH[server.auth]
          ),
          Preset: server.preset ?? "None, so every tool counts as high risk",
          "Added by": server.by_operator && (
            <>
              The operator, who sees the rest with <code>voice-agent mcp show {server.name}</code>
            </>
          ),
          "Last tried": server.checked_at ? <When at={server.checked_at} /> : "Never",
        }}
      />
      <Switch
        label="Enabled"
        hint="Turning it off withholds its tools, in live sessions too, and keeps its grants."
        checked={enable.isPending ? enable.variables : server.enabled}
        onChange={enable.mutate}
      />
      {dialog === "key" && <ServerKey server={server} onClose={close} />}
      {dialog === "sign-in" && <ServerSignIn server={server} onClose={close} />}
    </Card>
  );
}
