import { Link } from "react-router";
import type { Schemas } from "../../api";
import { Badge, Card } from "../../kit";
import { clockIn, dayIn } from "../bookings/parts";

export function CallBookings({ of }: { of: Schemas["Booking"][] }) {
  return (
    <Card title="Bookings" about="Those made, moved or cancelled on this call, as they are now.">
      <ul className="list">
        {of.map((one) => (
          <li key={one.id} className="stack tight">
            <span className="text">
              {[one.service, one.name].filter(Boolean).join(" for ")}{" "}
              {one.status === "cancelled" && <Badge tone="warn">Cancelled</Badge>}
            </span>
            <span className="small">
              {dayIn(one.time_zone, one.start)}, {clockIn(one.time_zone, one.start)} ·{" "}
              <Link to="/bookings/appointments">Reference {one.reference}</Link>
            </span>
          </li>
        ))}
      </ul>
    </Card>
  );
}
