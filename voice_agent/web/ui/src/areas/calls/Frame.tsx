import { PhoneOutgoing } from "lucide-react";
import { useState } from "react";
import { Outlet } from "react-router";
import { Button, Page } from "../../kit";
import { PlaceCall } from "./PlaceCall";

export function Frame() {
  const [placing, setPlacing] = useState(false);
  return (
    <Page
      title="Calls"
      about="Every call and conversation of your agents, and the numbers and people behind them."
      actions={
        <Button primary icon={PhoneOutgoing} onClick={() => setPlacing(true)}>
          Place a call
        </Button>
      }
      tabs={[
        { to: "/calls/conversations", label: "Conversations" },
        { to: "/calls/search", label: "Search" },
        { to: "/calls/contacts", label: "Contacts" },
        { to: "/calls/lists", label: "Lists" },
        { to: "/calls/lines", label: "Lines" },
        { to: "/calls/screening", label: "Screening" },
        { to: "/calls/intake", label: "Intake" },
        { to: "/calls/urgency", label: "Urgency" },
        { to: "/calls/returning", label: "Returning" },
        { to: "/calls/you", label: "You by phone" },
      ]}
    >
      <Outlet />
      {placing && <PlaceCall onClose={() => setPlacing(false)} />}
    </Page>
  );
}
