"""Noting, and telling the owner, that a caller made or changed a booking, in the transaction that did it."""

from uuid import UUID

from knowledge import notices, notifications
from knowledge.bookings import Booking, Change
from knowledge.database import Scope
from knowledge.notifications import Event

_EVENTS = {"booked": Event.BOOKING_MADE, "moved": Event.BOOKING_MOVED, "cancelled": Event.BOOKING_CANCELLED}


async def announce(scope: Scope, booking: Booking, change: Change, session_id: UUID | None) -> None:
    """`session_id` is of the call that made this change. Without one it was the owner, who knows."""
    if session_id:
        await scope.run(
            "bookings.add_change", booking.id, booking.revision, session_id, change, booking.start
        )
        # It names nobody, since it may outlive the booking.
        told = (
            f"A caller has {change} an appointment: {booking.service}, {booking.local_start:%a %d %b %H:%M}."
        )
        await notices.post(scope, "booking", f"{booking.id} {booking.revision}", told, session_id)
        await notifications.announce(
            scope,
            _EVENTS[change],
            str(booking.id),
            session_id=session_id,
            line_id=booking.line_id,
            occasion=str(booking.revision),
        )
