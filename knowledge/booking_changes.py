"""Telling the owner that a caller made or changed a booking, in the transaction that did it."""

from typing import Literal
from uuid import UUID

from knowledge import notices
from knowledge.bookings import Booking
from knowledge.database import Scope

Change = Literal["booked", "moved", "cancelled"]


async def announce(scope: Scope, booking: Booking, change: Change, session_id: UUID | None) -> None:
    """`session_id` is of the call that made this change. Without one it was the owner, who knows."""
    if session_id:
        # It names nobody, since it may outlive the booking.
        told = (
            f"A caller has {change} an appointment: {booking.service}, {booking.local_start:%a %d %b %H:%M}."
        )
        await notices.post(scope, "booking", f"{booking.id} {booking.revision}", told, session_id)
