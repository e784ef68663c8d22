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
  ShieldQuestion,
  SunMoon,
  Wrench,
} from "lucide-react";
import { lazy, type MouseEvent, Suspense, useCallback, useState } from "react";
import { Link, Navigate, NavLink, Route, Routes } from "react-router";
import { useLiveUpdates } from "../api/live";
import { Button, Empty, Loading, Page } from "../kit";
import { useConsole } from "./context";
import { FirstScreen } from "./FirstScreen";
import mark from "./mark.svg";
import { Notices } from "./Notices";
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
  const { me, agent, agentIsGone, choose, banners } = useConsole();
  const placeBanners = useCallback((slot: HTMLElement | null) => slot?.append(banners), [banners]);
  const connected = useLiveUpdates();
  const [menu, setMenu] = useState(false);
  const [theme, setTheme] = useState(storedTheme);
  const isOwner = me.member.role === "owner";
  const areas = isOwner ? OWNER_AREAS : STAFF_AREAS;
  // Also a link in a dialog that the menu opened, such as a notice's.
  const closeMenuOnLink = ({ target }: MouseEvent) => (target as Element).closest("a") && setMenu(false);

  return (
    <>
      <a className="skip" href="#content">
        Skip to the content
      </a>
      <div className="shell">
        <header className="sidebar" data-open={menu} onClickCapture={closeMenuOnLink}>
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
              {isOwner && <ApprovalShortcut />}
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
              <NavLink key={path} to={`/${path}`} className="nav-item">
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
          <div className="contents" ref={placeBanners} />
          {!connected && (
            <p className="offline" role="status">
              The server does not answer, so this may be out of date. Trying again…
            </p>
          )}
          <Suspense fallback={<Loading />}>
            {/* Nothing that was typed for one agent is saved to another. */}
            {agentIsGone ? (
              <NoSuchAgent />
            ) : (
              <Routes key={agent?.id}>
                <Route index element={isOwner ? <FirstScreen /> : <Navigate to="/inbox" replace />} />
                {isOwner && <Route path="setup" element={<Setup />} />}
                {areas.map(({ path, Area }) => (
                  <Route key={path} path={`${path}/*`} element={<Area />} />
                ))}
                <Route path="*" element={<NotFound />} />
              </Routes>
            )}
          </Suspense>
        </main>
      </div>
    </>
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

/** An approval lapses within minutes, so it is not left behind the menu. */
function ApprovalShortcut() {
  return (
    !!useWaitingApprovals().data?.length && (
      <Link to="/operations/approvals" className="nav-item" aria-label="Waiting for you">
        <ShieldQuestion /> <ApprovalCount />
      </Link>
    )
  );
}

function NoSuchAgent() {
  const { agent, choose } = useConsole();
  return (
    <Page title="Not found">
      <Empty
        title="This account has no such agent"
        action={<Button onClick={() => choose(agent.id, "/agent/overview")}>Go to {agent.name}</Button>}
      >
        It has been removed, or the address is another account's.
      </Empty>
    </Page>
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
