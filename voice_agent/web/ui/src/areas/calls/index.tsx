import { Navigate, Route, Routes } from "react-router";
import { CallList } from "./CallList";
import { CallLists } from "./CallLists";
import { Contacts } from "./Contacts";
import { Conversation } from "./Conversation";
import { Conversations } from "./Conversations";
import { Frame } from "./Frame";
import { History } from "./History";
import { Intake } from "./Intake";
import { Lines } from "./Lines";
import { OwnerPhone } from "./OwnerPhone";
import { Returning } from "./Returning";
import { Screening } from "./Screening";
import { Urgency } from "./Urgency";
import "./calls.css";

export default function Calls() {
  return (
    <Routes>
      <Route element={<Frame />}>
        <Route path="conversations" element={<Conversations />} />
        <Route path="search" element={<History />} />
        <Route path="contacts" element={<Contacts />} />
        <Route path="lists" element={<CallLists />} />
        <Route path="lists/:listId" element={<CallList />} />
        <Route path="lines" element={<Lines />} />
        <Route path="screening" element={<Screening />} />
        <Route path="intake" element={<Intake />} />
        <Route path="urgency" element={<Urgency />} />
        <Route path="returning" element={<Returning />} />
        <Route path="you" element={<OwnerPhone />} />
      </Route>
      <Route path="conversations/:sessionId" element={<Conversation />} />
      <Route path="messages" element={<Navigate to="/inbox" replace />} />
      <Route path="*" element={<Navigate to="/calls/conversations" replace />} />
    </Routes>
  );
}
