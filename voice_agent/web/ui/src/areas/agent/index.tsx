import { Plus } from "lucide-react";
import { useState } from "react";
import { Navigate, Route, Routes } from "react-router";
import { Button, Page } from "../../kit";
import { useConsole } from "../../shell/context";
import { AddAgent } from "./AddAgent";
import "./agent.css";
import { Fleet } from "./Fleet";
import { Models } from "./Models";
import { Overview } from "./Overview";
import { SharedNote } from "./SharedNote";
import { Soul } from "./Soul";

const TABS = [
  { to: "/agent/overview", label: "Overview" },
  { to: "/agent/models", label: "Models" },
  { to: "/agent/soul", label: "Soul" },
  { to: "/agent/note", label: "Note" },
  { to: "/agent/fleet", label: "Fleet" },
];

export default function Agent() {
  const { agent } = useConsole();
  const [adding, setAdding] = useState(false);
  return (
    <Page
      title={agent.name}
      about="Who it is, and what it runs on."
      tabs={TABS}
      actions={
        <Button icon={Plus} onClick={() => setAdding(true)}>
          Add an agent
        </Button>
      }
    >
      <Routes>
        <Route path="overview" element={<Overview />} />
        <Route path="models" element={<Models />} />
        <Route path="soul" element={<Soul />} />
        <Route path="note" element={<SharedNote />} />
        <Route path="fleet" element={<Fleet />} />
        <Route path="*" element={<Navigate to="/agent/overview" replace />} />
      </Routes>
      {adding && <AddAgent onClose={() => setAdding(false)} />}
    </Page>
  );
}
