import { CalendarDays, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { api, type Schemas, useAction, usePages } from "../../api";
import { Button, Card, ConfirmButton, Empty, Paged, phone, Status, Switch, words } from "../../kit";
import { RenameButton } from "../../shared/RenameButton";
import { useIsOwner } from "../../shell/context";
import { MoveBooking, NewBooking } from "./BookingForms";
import { clockIn, dayIn, Remarks, useBookableLines, useCalendars } from "./parts";

type Booking = Schemas["Booking"];

export function Appointments() {
  const [everything, setEverything] = useState(false);
  const [adding, setAdding] = useState(false);
  const bookings = usePages(
    ["bookings", everything],
    (cursor) => api.GET("/api/bookings", { params: { query: { cursor, everything } } }),
    { live: ["sessions", "inbox"], everyMs: 30_000 },
  );
  const lines = useBookableLines();
  const isOwner = useIsOwner();
  return (
    <>
      {isOwner && <CalendarProblems />}
      <div className="row spread">
        <Switch label="Show past and cancelled ones" checked={everything} onChange={setEverything} />
        {lines.length > 0 && (
          <Button primary icon={Plus} onClick={() => setAdding(true)}>
            Add a booking
          </Button>
        )}
      </div>
      <Paged
        query={bookings}
        empty={
          <Card>
            <Empty title="No bookings" icon={CalendarDays}>
              {isOwner ? (
                <>
                  Callers can book on a line that has <Link to="/bookings/hours">hours</Link> and a{" "}
                  <Link to="/bookings/services">service</Link>.
                </>
              ) : (
                "What callers book on your lines appears here."
              )}
            </Empty>
          </Card>
        }
      >
        {(all) =>
          [...new Set(all.map(dayOf))].map((day) => (
            <Card key={day} title={day}>
              {all
                .filter((one) => dayOf(one) === day)
                .map((one) => (
                  <Appointment key={one.id} booking={one} />
                ))}
            </Card>
          ))
        }
      </Paged>
      {adding && <NewBooking lines={lines} onClose={() => setAdding(false)} />}
    </>
  );
}

function CalendarProblems() {
  return <Remarks of={(useCalendars().data ?? []).flatMap(({ problem }) => (problem ? [problem] : []))} />;
}

function dayOf(booking: Booking): string {
  return dayIn(booking.time_zone, booking.start);
}

function Appointment({ booking }: { booking: Booking }) {
  const { name, number, service, reference, status, start, end, time_zone, session_id, fields } = booking;
  const params = { path: { booking_id: booking.id } };
  const cancel = useAction(() => api.POST("/api/bookings/{booking_id}/cancel", { params }));
  const erase = useAction(() => api.DELETE("/api/bookings/{booking_id}", { params }));
  const [moving, setMoving] = useState(false);
  const isOwner = useIsOwner();
  const ahead = status === "confirmed" && new Date(end) > new Date();
  return (
    <div className="row spread">
      <div className="bookings-details">
        <h3 className="text">
          {clockIn(time_zone, start)} to {clockIn(time_zone, end)} · {service}{" "}
          {status !== "confirmed" && <Status of={status} />}
        </h3>
        <p className="text">
          {name} {number && <a href={`tel:${number}`}>{phone(number)}</a>}
        </p>
        {Object.entries(fields).map(
          ([field, value]) =>
            value !== null && (
              <p key={field} className="text small">
                {words(field)}: {String(value)}
              </p>
            ),
        )}
        <p className="muted small">
          Reference {reference}{" "}
          {isOwner && session_id && <Link to={`/calls/conversations/${session_id}`}>Open the call</Link>}
        </p>
      </div>
      <div className="row">
        {ahead && (
          <>
            <Button onClick={() => setMoving(true)}>Move</Button>
            <ConfirmButton
              question="Cancel this booking?"
              consequence="Its time is free again. The customer is not told."
              confirm="Cancel booking"
              action={cancel}
            >
              Cancel
            </ConfirmButton>
          </>
        )}
        <RenameButton
          name={name}
          label={`booking ${reference}`}
          hint="Whom it is for. The customer is not told."
          rename={(body) => api.PATCH("/api/bookings/{booking_id}", { params, body })}
        />
        {isOwner && (
          <ConfirmButton
            quiet
            icon={Trash2}
            label={`Erase booking ${reference}`}
            question="Erase this booking?"
            consequence="It goes with its name and number, also from a CalDAV calendar. The customer is not told."
            confirm="Erase booking"
            action={erase}
          />
        )}
      </div>
      {moving && <MoveBooking booking={booking} onClose={() => setMoving(false)} />}
    </div>
  );
}
