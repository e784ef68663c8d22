import {
  Activity,
  AudioLines,
  BookOpen,
  Bot,
  CalendarDays,
  Inbox,
  Menu,
  Phone,
  Settings,
  SunMoon,
  Wrench,
} from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { Link, Navigate, NavLink, Route, Routes } from "react-router";
import { type ApiError, api, type Schemas, useRead } from "../api";
import { useLiveUpdates } from "../api/live";
import { Button, Empty, Failure, Loading, Page } from "../kit";
import { CallBanners, type CalledBack, type Listened } from "./CallBanners";
import { ConsoleContext } from "./context";
import { FirstScreen } from "./FirstScreen";
import mark from "./mark.svg";
import { Notices } from "./Notices";
import { SignedOut } from "./SignIn";
import { SignOut } from "./SignOut";
import "./shell.css";
import { AnotherDevice } from "../shared/AnotherDevice";
import { useWaitingApprovals } from "../shared/approvals";
import { useInboxCounts } from "../shared/inbox";
import { applyTheme, storedTheme, type Theme } from "./theme";

const INBOX = { path: "inbox", label: "Inbox", Icon: Inbox, Area: lazy(() => import("../areas/inbox")) };
const BOOKINGS = {
  path: "bookings",
  label: "Bookings",
  Icon: CalendarDays,
  Area: lazy(() => import("../areas/bookings")),
};
const STAFF_AREAS = [INBOX, { ...BOOKINGS, label: "Calendar" }];
const OWNER_AREAS = [
  INBOX,
  { path: "playground", label: "Playground", Icon: AudioLines, Area: lazy(() => import("../areas/playground")) },
  { path: "agent", label: "Agent", Icon: Bot, Area: lazy(() => import("../areas/agent")) },
  { path: "tools", label: "Tools", Icon: Wrench, Area: lazy(() => import("../areas/tools")) },
  { path: "knowledge", label: "Knowledge", Icon: BookOpen, Area: lazy(() => import("../areas/knowledge")) },
  { path: "calls", label: "Calls", Icon: Phone, Area: lazy(() => import("../areas/calls")) },
  BOOKINGS,
  { path: "operations", label: "Operations", Icon: Activity, Area: lazy(() => import("../areas/operations")) },
  { path: "settings", label: "Settings", Icon: Settings, Area: lazy(() => import("../areas/settings")) },
];
const Setup = lazy(() => import("../areas/setup"));
const NEXT_THEME: Record<Theme, Theme> = { system: "light", light: "dark", dark: "system" };

export function Shell() {
  const me = useRead(["me"], () => api.GET("/api/me"), { live: ["agents"] });
  if ((me.error as ApiError | null)?.code === "unauthenticated") return <SignedOut />;
  if (me.data) return <SignedIn me={me.data} />;
  return <main className="gate">{me.error ? <Failure error={me.error} retry={me.refetch} /> : <Loading />}</main>;
}

export function Crashed() {
  return (
    <main className="gate">
      <h1>This page could not be shown</h1>
      <p className="muted">After an upgrade, reloading it is enough.</p>
      <Button onClick={() => location.reload()}>Reload</Button>
    </main>
  );
}

function SignedIn({ me }: { me: Schemas["Me"] }) {
  const connected = useLiveUpdates();
  const [chosen, setChosen] = useState(localStorage.getItem("agent"));
  const [menu, setMenu] = useState(false);
  const [theme, setTheme] = useState(storedTheme);
  const [listened, listen] = useState<Listened>();
  const [called, callBack] = useState<CalledBack>();
  const isOwner = me.member.role === "owner";
  const areas = isOwner ? OWNER_AREAS : STAFF_AREAS;
  const agent = (me.agents.find((one) => one.id === chosen) ??
    me.agents.find((one) => one.is_default)) as Schemas["AgentName"];
  const choose = (id: string) => {
    localStorage.setItem("agent", id);
    setChosen(id);
  };

  return (
    <ConsoleContext value={{ me, agent, choose, listened, listen, called, callBack }}>
      <a className="skip" href="#content">
        Skip to the content
      </a>
      <div className="shell">
        <header className="sidebar" data-open={menu}>
          <div className="brand">
            <img src={mark} alt="" width={26} height={26} />
            <strong>voice-agent</strong>
            {/* At a phone's width, these are reached without the menu. */}
            <div className="shortcuts">
              {(isOwner ? [INBOX] : STAFF_AREAS).map(({ path, label, Icon }) => (
                <NavLink key={path} to={`/${path}`} className="nav-item" aria-label={label}>
                  <Icon /> {path === "inbox" && <InboxCount />}
                </NavLink>
              ))}
            </div>
            <Button quiet icon={Menu} label="Menu" aria-expanded={menu} onClick={() => setMenu(!menu)} />
          </div>
          {isOwner && (
            <select aria-label="Agent" value={agent.id} onChange={(event) => choose(event.target.value)}>
              {me.agents.map((one) => (
                <option key={one.id} value={one.id}>
                  {one.state === "active" ? one.name : `${one.name} (${one.state})`}
                </option>
              ))}
            </select>
          )}
          <nav aria-label="Main">
            {areas.map(({ path, label, Icon }) => (
              <NavLink key={path} to={`/${path}`} className="nav-item" onClick={() => setMenu(false)}>
                <Icon /> {label}
                {path === "inbox" && <InboxCount />}
                {path === "operations" && <ApprovalCount />}
              </NavLink>
            ))}
          </nav>
          <footer>
            {isOwner && <Notices />}
            <button
              type="button"
              className="nav-item"
              onClick={() => {
                applyTheme(NEXT_THEME[theme]);
                setTheme(NEXT_THEME[theme]);
              }}
            >
              <SunMoon /> Theme: {theme}
            </button>
            <AnotherDevice className="nav-item" label={undefined}>
              Use another device
            </AnotherDevice>
            <SignOut />
          </footer>
        </header>
        <main id="content" tabIndex={-1}>
          <CallBanners called={called} onCalled={callBack} listened={listened} onListened={() => listen(undefined)} />
          {!connected && (
            <p className="offline" role="status">
              The server does not answer, so this may be out of date. Trying again…
            </p>
          )}
          <Suspense fallback={<Loading />}>
            {/* Nothing that was typed for one agent is saved to another. */}
            <Routes key={agent?.id}>
              <Route index element={isOwner ? <FirstScreen /> : <Navigate to="/inbox" replace />} />
              {isOwner && <Route path="setup" element={<Setup />} />}
              {areas.map(({ path, Area }) => (
                <Route key={path} path={`${path}/*`} element={<Area />} />
              ))}
              <Route path="*" element={<NotFound />} />
            </Routes>
          </Suspense>
        </main>
      </div>
    </ConsoleContext>
  );
}

function InboxCount() {
  const { open = 0, urgent = 0 } = useInboxCounts().data ?? {};
  return (
    open > 0 && (
      <span className="count" data-urgent={urgent > 0} title={`${open} to do, ${urgent} urgent`}>
        {open}
      </span>
    )
  );
}

function ApprovalCount() {
  const waiting = useWaitingApprovals().data?.length ?? 0;
  return (
    waiting > 0 && (
      <span className="count" title="Approvals that wait for you">
        {waiting}
      </span>
    )
  );
}

function NotFound() {
  return (
    <Page title="Not found">
      <Empty title="There is no such page">
        Go to the <Link to="/inbox">inbox</Link>.
      </Empty>
    </Page>
  );
}
