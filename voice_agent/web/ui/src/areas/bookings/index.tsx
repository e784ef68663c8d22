import { Navigate, Outlet, Route, Routes } from "react-router";
import { Page } from "../../kit";
import { useIsOwner } from "../../shell/context";
import { Appointments } from "./Appointments";
import { Calendars } from "./Calendars";
import { Hours } from "./Hours";
import { Services } from "./Services";
import "./bookings.css";

export default function Bookings() {
  if (!useIsOwner()) {
    return (
      <Page title="Calendar">
        <Appointments />
      </Page>
    );
  }
  return (
    <Routes>
      <Route element={<Frame />}>
        <Route path="appointments" element={<Appointments />} />
        <Route path="hours" element={<Hours />} />
        <Route path="services" element={<Services />} />
        <Route path="calendars" element={<Calendars />} />
      </Route>
      <Route path="*" element={<Navigate to="/bookings/appointments" replace />} />
    </Routes>
  );
}

function Frame() {
  return (
    <Page
      title="Bookings"
      about="When your lines are open, what callers can book, and what they have booked."
      tabs={[
        { to: "/bookings/appointments", label: "Appointments" },
        { to: "/bookings/hours", label: "Hours" },
        { to: "/bookings/services", label: "Services" },
        { to: "/bookings/calendars", label: "Calendars" },
      ]}
    >
      <Outlet />
    </Page>
  );
}
