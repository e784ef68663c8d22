"""Plays the people who are rung for a simulated caller's warm transfer. They press keys, and their words are text."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import NamedTuple
from uuid import UUID

from livekit import rtc
from livekit.agents import utils

from knowledge import calls, dials, transfers
from knowledge.database import Database, DatabaseAwayError
from knowledge.transfers import Added, Way
from policy.errors import InvalidInputError
from telephony import leg
from voice_agent.client.microphones import PlayedMicrophone
from voice_agent.client.telephone import FarEnd
from voice_agent.conversation.transfer_room import READY, TEXT_TOPIC, Line, connect
from voice_agent.gateway import participant
from voice_agent.gateway.participant import Seat
from voice_agent.runtime.addresses import LiveKit

_VOICEMAIL, _REPLY = "voicemail", "reply"
_GREETING = "You have reached the voicemail of this number. Please leave a message after the tone."
_CODES = {FarEnd.BUSY: "486", FarEnd.UNKNOWN: "404"}
_LOOK_SECONDS = 0.2
_RING_SECONDS = 1


class Target(NamedTuple):
    """What one person does. A blind transfer sees only `far_end`."""

    far_end: FarEnd = FarEnd.ANSWERED
    voicemail: bool = False
    reply: str = ""


def read(given: Sequence[str]) -> tuple[Target, ...]:
    return tuple(map(_target, given)) or (Target(),)


def _target(written: str) -> Target:
    kind, _, text = (part.strip() for part in written.partition(":"))
    kind = kind.lower()
    if kind == _REPLY and text:
        return Target(reply=text)
    if kind in (*FarEnd, _VOICEMAIL) and not text:
        return Target(voicemail=True) if kind == _VOICEMAIL else Target(FarEnd(kind))
    raise InvalidInputError(
        f"{written[:40]!r} is not what a transfer's target does.",
        f"Choose from: {', '.join(FarEnd)}, {_VOICEMAIL}, {_REPLY}:TEXT.",
    )


@contextlib.asynccontextmanager
async def playing(
    livekit: LiveKit,
    database: Database,
    account_id: UUID,
    room: str,
    targets: Sequence[Target],
    show: Callable[[str], None] = lambda line: None,
) -> AsyncIterator[None]:
    """For the call in this room. The last of the targets holds for any others. `show` is told what each hears."""
    people: dict[UUID, asyncio.Task[None]] = {}

    async def take_request(added: Added) -> None:
        """On a local line. Otherwise `call simulate --answer` would find it later."""
        async with database.account(account_id) as scope:
            call = await calls.get(scope, added.session_id)
            if dial := await dials.take(scope, [call.line_id], added.target):
                await dials.use(scope, dial)

    async def watch() -> None:
        while True:
            with contextlib.suppress(DatabaseAwayError):
                async with database.account(account_id) as scope:
                    session_id = await calls.session_in_room(scope, room)
                    rung = await transfers.waiting(scope, Way.SIMULATED, session_id) if session_id else ()
                for added in rung:
                    if added.id not in people:
                        person = _Person(added, targets[min(len(people), len(targets) - 1)], show)
                        people[added.id] = asyncio.create_task(person.play(livekit, take_request))
            await asyncio.sleep(_LOOK_SECONDS)

    watching = asyncio.create_task(watch())
    try:
        yield
    finally:
        await utils.aio.cancel_and_wait(watching, *people.values())


class _Person:
    def __init__(self, added: Added, target: Target, show: Callable[[str], None]) -> None:
        self._added, self._target, self._show = added, target, show
        self._room = rtc.Room()
        self._lines = utils.aio.Chan[rtc.TextStreamReader]()
        self._room.register_text_stream_handler(TEXT_TOPIC, lambda reader, _: self._lines.send_nowait(reader))
        self._room.on("disconnected", lambda *_: self._lines.close())

    async def play(self, livekit: LiveKit, take_request: Callable[[Added], Awaitable[None]]) -> None:
        added = self._added
        self._show(f"Ringing {added.target}.")
        seat = Seat(added.room, added.participants[0], added.target, "")
        token = participant.token_for(livekit, seat, "ringing", simulated=True)
        async with contextlib.aclosing(PlayedMicrophone(8000)) as microphone:
            try:
                await connect(self._room, livekit.url, token)
                options = rtc.TrackPublishOptions(source=rtc.TrackSource.SOURCE_MICROPHONE)
                await self._room.local_participant.publish_track(microphone.track, options)
                await self._pick_up()
                await take_request(added)
                async for reader in self._lines:
                    await self._respond(Line.model_validate_json(await reader.read_all()))
            except Exception:
                # The job closes the room whenever it has heard enough.
                if self._room.isconnected():
                    raise
            finally:
                await self._room.disconnect()

    async def _pick_up(self) -> None:
        own, far_end = self._room.local_participant, self._target.far_end
        while not any(READY in one.attributes for one in self._room.remote_participants.values()):
            await asyncio.sleep(_LOOK_SECONDS)
        await asyncio.sleep(_RING_SECONDS)
        if far_end in _CODES:
            await own.set_attributes({leg.STATUS_CODE: _CODES[far_end]})
        elif far_end is not FarEnd.UNANSWERED:
            await own.set_attributes({leg.CALL_STATUS: "active"})
        if self._target.voicemail:
            await self._say(_GREETING)

    async def _respond(self, line: Line) -> None:
        target = self._target
        self._show(f"Agent, to {self._added.target}: {line.text}")
        if line.asks is None or target.voicemail:
            return
        if line.asks == "answer":
            await self._say(target.reply)
            return
        decided = "3" if target.reply else "2" if target.far_end is FarEnd.DECLINED else "1"
        key = decided if line.asks == "decision" else "1"
        self._show(f"{self._added.target} presses {key}.")
        await participant.send_key(self._room, key)

    async def _say(self, text: str) -> None:
        self._show(f"{self._added.target}: {text}")
        await self._room.local_participant.send_text(text, topic=TEXT_TOPIC)
