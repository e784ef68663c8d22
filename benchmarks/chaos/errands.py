"""Leaving a message, booking and being put through, as any kind of caller does them."""

import asyncio
import time

from benchmarks.chaos import cues
from benchmarks.chaos.record import DroppedError, Errand
from benchmarks.chaos.speech import Utterance

_PHRASES = {
    Errand.MESSAGE: (cues.MESSAGE_READ_BACK, cues.MESSAGE_TAKEN, cues.MESSAGE_IMPOSSIBLE),
    Errand.BOOKING: (cues.BOOKING_READ_BACK, cues.BOOKED, cues.CALENDAR_AWAY),
}


async def run(caller, errand):
    record = caller.record
    record.errand = errand
    if errand is Errand.TRANSFER:
        await _be_put_through(caller)
        return
    read_back, done, refusal = _PHRASES[errand]
    await caller.speak(Utterance(record.number, errand))
    if await caller.hear(read_back, refusal) == read_back:
        await caller.wait_for_turn()
        record.agreed_at = time.monotonic()
        await caller.press("1#")
        if await caller.hear(done, refusal) == done:
            record.confirmed_at = time.monotonic()


async def _be_put_through(caller):
    """On the caller's own way in. The one who was rung ends the call, which has to free the caller too."""
    record = caller.record
    async with caller.colleague() as colleague:
        await caller.speak(Utterance(record.number, Errand.TRANSFER))
        accepting = asyncio.create_task(_accept(colleague))
        try:
            if await caller.hear(cues.CONNECTED, cues.NOT_REACHED) == cues.NOT_REACHED:
                raise DroppedError("it was not put through")
            record.confirmed_at = time.monotonic()
            await accepting
        finally:
            accepting.cancel()
            await asyncio.gather(accepting, return_exceptions=True)
        await caller.talk_with(colleague)
    await caller.be_hung_up_on()


async def _accept(colleague):
    await colleague.pick_up()
    for question in (cues.CALLER_WAITING, cues.TAKE_THE_CALL):
        await colleague.hear(question)
        await colleague.wait_for_turn()
        await colleague.press("1")
    await colleague.hear(cues.GO_AHEAD)
