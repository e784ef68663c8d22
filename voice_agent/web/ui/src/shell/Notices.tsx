import { Bell } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, useAction, usePages } from "../api";
import { Button, Dialog, Empty, Failure, Paged, Switch, When, WithCode } from "../kit";
import { conversationLink } from "../shared/links";

/** Where each kind of notice is dealt with. The others open the conversation that they came from. */
const PAGES: Record<string, string> = {
  approval: "/operations/approvals",
  backup_failed: "/settings/system",
  calendar: "/bookings/calendars",
  call_limit: "/calls/lines",
  call_list: "/calls/lists",
  cost_cap: "/settings/cost",
  document_refresh: "/knowledge/documents",
  improvement_applied: "/knowledge/improvements",
  improvements: "/knowledge/improvements",
  line: "/calls/lines",
  model_failed: "/agent/models",
  not_delivered: "/settings/notifications",
  old_pins: "/calls/contacts",
  operator_keys: "/settings/keys",
  owner_pin: "/calls/you",
  reminder: "/operations/schedules",
  role_disabled: "/agent/fleet",
  role_failed: "/agent/fleet",
  schedule: "/operations/schedules",
  server_needs_login: "/tools/servers",
  skill_archived: "/knowledge/skills",
  start_hook_failed: "/tools/variables",
  token_limit: "/operations/overview",
  tool_changed: "/tools/servers",
};

function useNotices(include_read: boolean) {
  return usePages(
    ["notices", include_read],
    (cursor) => api.GET("/api/notices", { params: { query: { cursor, include_read } } }),
    { live: ["notices"] },
  );
}

export function Notices() {
  const [open, setOpen] = useState(false);
  const unread = useNotices(false);
  return (
    <>
      <button type="button" className="nav-item" onClick={() => setOpen(true)}>
        <Bell /> Notices
        {!!unread.data?.length && <span className="count">{unread.hasNextPage ? "50+" : unread.data.length}</span>}
      </button>
      {open && <NoticeList onClose={() => setOpen(false)} />}
    </>
  );
}

function NoticeList({ onClose }: { onClose: () => void }) {
  const [all, setAll] = useState(false);
  const notices = useNotices(all);
  const read = useAction(() => api.POST("/api/notices/read"));
  return (
    <Dialog title="Notices" onClose={onClose}>
      <div className="row spread">
        <Switch label="Show those that were read" checked={all} onChange={setAll} />
        <Button busy={read.isPending} onClick={() => read.mutate()}>
          Mark all as read
        </Button>
      </div>
      <Failure error={read.error} />
      <Paged
        query={notices}
        empty={<Empty title="Nothing new">Messages, results and changes that you did not make appear here.</Empty>}
      >
        {(items) => (
          <ul className="list">
            {items.map((notice) => {
              const to = PAGES[notice.kind] ?? (notice.session_id && conversationLink(notice.session_id));
              return (
                <li key={notice.id} className="stack tight">
                  <p className="text">
                    <WithCode text={notice.text} />
                  </p>
                  <span className="row muted small">
                    <When at={notice.created_at} />
                    {to && (
                      <Link to={to} onClick={onClose}>
                        Open
                      </Link>
                    )}
                  </span>
                </li>
              );
            })}
          </ul>
        )}
      </Paged>
    </Dialog>
  );
}
