"""What a line's opening hours add to a call's greeting and prompt."""

import asyncio
from datetime import UTC, datetime
from functools import partial

from knowledge.lines import Line
from policy.hours import Timetable
from voice_agent.calendars.timetables import timetable_of
from voice_agent.language import opening_hours


async def timetable(line: Line, account_zone: str) -> Timetable | None:
    hours = line.options.hours
    if hours.weekly is None:
        return None
    made = partial(timetable_of, hours, account_zone, datetime.now(UTC))
    return await asyncio.to_thread(made) if hours.holidays else made()


def greeting(usual: str, timetable: Timetable | None, now: datetime, language: str) -> str:
    if timetable is None or timetable.state(now).open:
        return usual
    return f"{timetable.hours.closed_greeting or usual} {opening_hours.say_state(timetable, now, language)}"


def for_the_model(timetable: Timetable | None, now: datetime, *, brief: bool) -> str:
    """`brief` is for the trial model, which reads little."""
    if timetable is None:
        return ""
    told = opening_hours.say_hours(timetable, now, "en", days=14 if brief else 90, most=2 if brief else 12)
    return f"The opening hours, which hold over any others that you read: {told} Days that are not named are closed."
