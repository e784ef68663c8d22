import { Navigate, Route, Routes } from "react-router";
import { Page } from "../../kit";
import { Approvals } from "./Approvals";
import { Briefing } from "./Briefing";
import { Chats } from "./Chats";
import { Overview } from "./Overview";
import "./operations.css";
import { useWaitingApprovals } from "../../shared/approvals";
import { RunPage } from "./RunPage";
import { Runs } from "./Runs";
import { SchedulePage } from "./SchedulePage";
import { Schedules } from "./Schedules";

export default function Operations() {
  const tabs = [
    { to: "/operations/overview", label: "Overview" },
    { to: "/operations/briefing", label: "Briefing" },
    { to: "/operations/chat", label: "Chat" },
    { to: "/operations/runs", label: "Runs" },
    { to: "/operations/schedules", label: "Schedules" },
    { to: "/operations/approvals", label: "Approvals", count: useWaitingApprovals().data?.length },
  ];
  return (
    <Page title="Operations" about="What your agents do, and what is planned." tabs={tabs}>
      <Routes>
        <Route path="overview" element={<Overview />} />
        <Route path="briefing" element={<Briefing />} />
        <Route path="chat/:chatId?" element={<Chats />} />
        <Route path="runs" element={<Runs />} />
        <Route path="runs/:runId" element={<RunPage />} />
        <Route path="schedules" element={<Schedules />} />
        <Route path="schedules/:scheduleId" element={<SchedulePage />} />
        <Route path="approvals" element={<Approvals />} />
        <Route path="*" element={<Navigate to="/operations/overview" replace />} />
      </Routes>
    </Page>
  );
}
