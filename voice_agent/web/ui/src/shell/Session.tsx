import { Component, type MouseEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { createPortal } from "react-dom";
import { BrowserRouter, RouterProvider } from "react-router";
import { type ApiError, api, type Schemas, useRead } from "../api";
import { actFor, forMember, MEMBER_HEADER } from "../api/member";
import { Button, Failure, Loading } from "../kit";
import { useAgentAddress } from "./address";
import { CallBanners, type CalledBack, type Listened } from "./CallBanners";
import { ConsoleContext } from "./context";
import { Shell } from "./Shell";
import { SignedOut, SignIn } from "./SignIn";
import { forgetAccount } from "./signIns";

const ROUTES = [{ path: "*", element: <Shell />, errorElement: <Crashed /> }];

/** What outlasts the choice of an agent: who is signed in, and the calls that they are in. */
export function Session() {
  const [signingIn, setSigningIn] = useState(location.pathname === "/sign-in");
  const entered = () => {
    history.replaceState(null, "", "/");
    setSigningIn(false);
  };
  return (
    <Boundary>
      {signingIn ? (
        <BrowserRouter>
          <SignIn onEntered={entered} />
        </BrowserRouter>
      ) : (
        <Admitted />
      )}
    </Boundary>
  );
}

async function readMe() {
  const answer = await api.GET("/api/me");
  if (answer.data) actFor(answer.data.member.member_id);
  return answer;
}

function Admitted() {
  const me = useRead(["me"], readMe, { live: ["agents"] });
  // Asking again clears the error, and the screen is not to blink.
  const refused = useRef(false);
  if (!me.isPending) refused.current = (me.error as ApiError | null)?.code === "unauthenticated";
  if (refused.current) return <Refused />;
  if (me.data) return <SignedIn me={me.data} />;
  return <main className="gate">{me.error ? <Failure error={me.error} retry={me.refetch} /> : <Loading />}</main>;
}

/** Whoever this tab showed is not signed in. Someone else may be. */
function Refused() {
  const successor = useRead(["successor"], () => api.GET("/api/me", { headers: { [MEMBER_HEADER]: "" } }));
  useEffect(forgetAccount, []);
  if (!successor.isSuccess) return <SignedOut />;
  const { account, member } = successor.data;
  return (
    <main className="gate">
      <h1>Another sign-in has replaced this one</h1>
      <p className="muted">
        This browser is now signed in to {account.name}
        {member.role === "staff" && ` as ${member.name}`}. Nothing that was typed in this tab has been saved there.
      </p>
      <Button primary onClick={() => location.assign("/")}>
        Go on to {account.name}
      </Button>
    </main>
  );
}

function SignedIn({ me }: { me: Schemas["Me"] }) {
  const { agentId, inAddress, router, choose } = useAgentAddress(ROUTES, me.agents);
  const [listened, listen] = useState<Listened>();
  const [called, callBack] = useState<CalledBack>();
  const [banners] = useState(() => Object.assign(document.createElement("div"), { className: "contents" }));
  const chosen = me.agents.find((one) => one.id === agentId);
  const agent = (chosen ?? me.agents.find((one) => one.is_default)) as Schemas["AgentName"];
  const agentIsGone = !chosen && !!inAddress && me.member.role === "owner";
  const go = (path: string) => void router.navigate(path);
  return (
    <ConsoleContext value={{ me, agent, agentIsGone, choose, go, banners, listened, listen, called, callBack }}>
      <div
        className="contents"
        onClickCapture={nameMemberInLink}
        onAuxClickCapture={nameMemberInLink}
        onContextMenuCapture={nameMemberInLink}
      >
        <RouterProvider key={inAddress} router={router} />
      </div>
      {createPortal(
        <CallBanners called={called} onCalled={callBack} listened={listened} onListened={() => listen(undefined)} />,
        banners,
      )}
    </ConsoleContext>
  );
}

function nameMemberInLink({ target }: MouseEvent) {
  const link = (target as Element).closest<HTMLAnchorElement>('a[download][href^="/api/"]');
  link?.setAttribute("href", forMember(link.href));
}

function Crashed() {
  return (
    <main className="gate">
      <h1>This page could not be shown</h1>
      <p className="muted">After an upgrade, reloading it is enough.</p>
      <Button onClick={() => location.reload()}>Reload</Button>
    </main>
  );
}

class Boundary extends Component<{ children: ReactNode }> {
  override state = { crashed: false };

  static getDerivedStateFromError() {
    return { crashed: true };
  }

  override render() {
    return this.state.crashed ? <Crashed /> : this.props.children;
  }
}
