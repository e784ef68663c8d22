import { Plus } from "lucide-react";
import { useState } from "react";
import { api, type Schemas, useAction, usePages } from "../../api";
import { Badge, Button, Card, ConfirmButton, Empty, Paged, Table, When, words } from "../../kit";
import { DRAFTS_GO, forgetDrafts, hasDrafts } from "../../shared/draftStorage";
import { RenameButton } from "../../shared/RenameButton";
import { useConsole } from "../../shell/context";
import { NewToken } from "./NewToken";

type Credential = Schemas["Credential"];

export function Access() {
  const [making, setMaking] = useState(false);
  const all = usePages(["tokens"], (cursor) => api.GET("/api/tokens", { params: { query: { cursor, limit: 100 } } }));
  const only = (tokens: boolean) => ({ ...all, data: all.data?.filter((one) => (one.kind === "token") === tokens) });
  return (
    <>
      <Card
        title="API tokens"
        about={
          <>
            A token can do what the member that it acts as can do here, or what staff can on its own lines.{" "}
            <a href="/api/openapi.json">The OpenAPI document</a> describes each route.
          </>
        }
        actions={
          <Button primary icon={Plus} onClick={() => setMaking(true)}>
            New token
          </Button>
        }
      >
        <Paged
          query={only(true)}
          empty={<Empty title="No tokens">Make one for each script or service of yours.</Empty>}
        >
          {(rows) => <Credentials rows={rows} />}
        </Paged>
      </Card>
      <Card
        title="Signed-in browsers"
        about={
          <>
            With sign-in links that are still unused. <code>voice-agent console</code> prints another.
          </>
        }
      >
        <Paged query={only(false)} empty={null}>
          {(rows) => <Credentials rows={rows} />}
        </Paged>
      </Card>
      {making && <NewToken onClose={() => setMaking(false)} />}
    </>
  );
}

function Credentials({ rows }: { rows: Credential[] }) {
  const own = useConsole().me.credential.id;
  const when = (at: string | null) => (at ? <When at={at} /> : <span className="muted">Never</span>);
  return (
    <div className="settings-credentials">
      <Table
        rows={rows}
        keyOf={(one) => one.id}
        columns={[
          {
            heading: "Name",
            cell: (one) => (
              <div className="row">
                <span className="text">{one.name}</span>
                {one.id === own && <Badge tone="accent">This browser</Badge>}
                {one.kind === "link" && <Badge>Unused link</Badge>}
              </div>
            ),
          },
          {
            heading: "Acts as",
            cell: (one) => (
              <>
                <span className="text">{one.member}</span>
                <div className="muted small">{words(one.role)}</div>
              </>
            ),
          },
          { heading: "Made", cell: (one) => when(one.created_at), wideOnly: true },
          { heading: "Last used", cell: (one) => when(one.used_at), wideOnly: true },
          { heading: "Expires", cell: (one) => when(one.expires_at), wideOnly: true },
          { heading: "", cell: (one) => <Actions credential={one} own={one.id === own} /> },
        ]}
      />
    </div>
  );
}

function Actions({ credential, own }: { credential: Credential; own: boolean }) {
  const revoke = useAction(
    () => api.DELETE("/api/tokens/{token_id}", { params: { path: { token_id: credential.id } } }),
    () => own && forgetDrafts(),
  );
  const verb = credential.kind === "browser" ? "Sign out" : "Revoke";
  return (
    <div className="row end">
      <RenameButton
        name={credential.name}
        rename={(body) => api.PATCH("/api/tokens/{token_id}", { params: { path: { token_id: credential.id } }, body })}
      />
      <ConfirmButton
        aria-label={`${verb} ${credential.name}`}
        question={`${verb} ${credential.name}?`}
        consequence={
          own
            ? `You will need a new link to sign in here again. ${hasDrafts() ? DRAFTS_GO : ""}`
            : "It stops working at once."
        }
        confirm={verb}
        action={revoke}
      >
        {verb}
      </ConfirmButton>
    </div>
  );
}
