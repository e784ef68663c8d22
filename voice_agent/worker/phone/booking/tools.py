"""The booking tools of a call in. None takes a time or a name: code reads those from the caller's own words."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any

from knowledge.calls import Call, Direction
from knowledge.lines import Line
from voice_agent.conversation.join import Joined
from voice_agent.tools.entrypoint_tools import BOOK_APPOINTMENT, CANCEL_BOOKING, FIND_SLOT, MOVE_BOOKING
from voice_agent.tools.tool import Caller, Tool, arguments
from voice_agent.worker.phone.booking.desk import BookingDesk
from voice_agent.worker.phone.live_call import LiveCall

_SECONDS = 900
_AT_ONCE = "Call it at once and ask nothing first: it talks to the caller itself."
_DESCRIPTIONS = {
    FIND_SLOT: f"Tell the caller which times are free for an appointment. {_AT_ONCE}",
    BOOK_APPOINTMENT: f"Book an appointment, or one of the times that were offered. {_AT_ONCE}",
    MOVE_BOOKING: f"Move the caller's appointment to another time. {_AT_ONCE}",
    CANCEL_BOOKING: f"Cancel the caller's appointment. {_AT_ONCE}",
}


def booking_tools(
    line: Line, call: Call, joined: Callable[[], Joined], live: "asyncio.Future[LiveCall]"
) -> list[Tool]:
    """None on a line that has no service or no hours."""
    names = [service.name for service in line.options.booking.services]
    if not names or line.options.hours.weekly is None or call.direction is not Direction.INBOUND:
        return []
    desk: BookingDesk | None = None

    async def run(tool: str, caller: Caller, given: dict[str, Any]) -> str:
        nonlocal desk
        desk = desk or BookingDesk(line, call, joined(), live.result(), caller)
        return await desk.run(tool, given.get("service"))

    service = {"type": "string", "enum": names, "description": "Only if it is clear which they want."}
    return [
        Tool(
            name,
            description,
            arguments({"service": service} if name in (FIND_SLOT, BOOK_APPOINTMENT) else {}),
            partial(run, name),
            seconds=_SECONDS,
            speaks=True,
        )
        for name, description in _DESCRIPTIONS.items()
    ]
