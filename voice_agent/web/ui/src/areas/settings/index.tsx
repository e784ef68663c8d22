import { Navigate, Route, Routes } from "react-router";
import { Page } from "../../kit";
import { Access } from "./Access";
import { Account } from "./Account";
import { Allowance } from "./Allowance";
import { CallerSms } from "./CallerSms";
import { Cost } from "./Cost";
import { Deliveries } from "./Deliveries";
import { Destinations } from "./Destinations";
import { Keys } from "./Keys";
import { Manual } from "./Manual";
import { Members } from "./Members";
import { Pronunciations } from "./Pronunciations";
import { System } from "./System";
import "./settings.css";

const TABS = [
  { to: "/settings/account", label: "Account" },
  { to: "/settings/members", label: "Members" },
  { to: "/settings/notifications", label: "Notifications" },
  { to: "/settings/cost", label: "Cost" },
  { to: "/settings/keys", label: "Keys" },
  { to: "/settings/pronunciations", label: "Pronunciations" },
  { to: "/settings/access", label: "Access" },
  { to: "/settings/system", label: "System" },
  { to: "/settings/manual", label: "Manual" },
];

export default function Settings() {
  return (
    <Page title="Settings" about="What holds for all of this account's agents." tabs={TABS}>
      <Routes>
        <Route path="account" element={<Account />} />
        <Route
          path="keys"
          element={
            <>
              <Keys />
              <Allowance />
            </>
          }
        />
        <Route
          path="notifications"
          element={
            <>
              <Destinations />
              <CallerSms />
              <Deliveries />
            </>
          }
        />
        <Route path="members" element={<Members />} />
        <Route path="cost" element={<Cost />} />
        <Route path="pronunciations" element={<Pronunciations />} />
        <Route path="access" element={<Access />} />
        <Route path="system" element={<System />} />
        <Route path="manual" element={<Manual />} />
        <Route path="*" element={<Navigate to="/settings/account" replace />} />
      </Routes>
    </Page>
  );
}
