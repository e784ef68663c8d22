"""A call out on which a person talks. The job dials and passes audio between their room and the call's.

No model is loaded, and nothing but the call's times and its outcome is recorded.
"""

import asyncio
import contextlib
from collections.abc import Callable, Coroutine
from datetime import UTC, datetime
from typing import NoReturn

import numpy as np
from livekit import rtc
from livekit.agents.utils.http_context import http_session

from knowledge import call_backs
from knowledge.call_backs import Speaker
from knowledge.database import Database, DatabaseAwayError
from knowledge.journal.call_entries import Progress
from knowledge.journal.recorder import Recorder
from knowledge.sessions import EndReason
from telephony.leg import Leg, NotAnswered
from voice_agent.conversation import invitation, transfer_room
from voice_agent.conversation.audio_track import SAMPLE_RATE
from voice_agent.runtime.settings import Settings
from voice_agent.worker.attempt import Ending
from voice_agent.worker.phone.transfer.relay import audio_of, relay
from voice_agent.worker.phone.transfer.second_room import SecondRoom
from voice_agent.worker.phone.transfer.waiting import first_of, meanwhile
from voice_agent.worker.room_status import best_effort

Dial = Callable[[], Coroutine[None, None, NotAnswered | None]]

_ARRIVAL_SECONDS = 15
_LOOK_SECONDS = 2
# For the person's client to read the outcome before its room closes.
_TELL_SECONDS = 1
_QUEUE_MS = 200
_TONE_HERTZ, _TONE_LEVEL, _TONE_PAUSE_SECONDS = 425, 3000, 4
_NOBODY = "Nothing was dialled, since whoever asked for the call did not join it with a microphone."
_REMOVED = "Whoever called back no longer has this line."


class CallBack:
    def __init__(
        self,
        database: Database,
        settings: Settings,
        recorder: Recorder,
        room: rtc.Room,
        leg: Leg,
        speaker: Speaker,
    ) -> None:
        self._database, self._settings, self._recorder = database, settings, recorder
        self._room, self._leg, self._identity = room, leg, speaker.identity
        self._second = SecondRoom(settings, speaker.room, [speaker.identity], http_session())
        self._second.room.on("track_subscribed", lambda *_: self._second.turns.wake())
        leg.on_change(self._second.turns.wake)

    async def run(self, dial: Dial, stop: asyncio.Event) -> EndReason:
        second = self._second
        async with second.opened():
            await second.serve({})
            reason, problem = await first_of(_until_stopped(stop), self._until_removed(), self._call(dial))
            self._recorder.record(Progress(problem=problem))
            await self._leg.drop()
            await self._tell({invitation.ENDED: reason, invitation.PROBLEM: problem or ""})
            await second.turns.until(lambda _: not second.has(self._identity), _TELL_SECONDS)
        return reason

    async def _call(self, dial: Dial) -> Ending:
        # Nobody is rung for a person who cannot speak.
        if not await self._second.turns.until(lambda _: self._has_microphone(), _ARRIVAL_SECONDS):
            return EndReason.REFUSED, _NOBODY
        source = rtc.AudioSource(SAMPLE_RATE, 1, queue_size_ms=_QUEUE_MS)
        async with contextlib.aclosing(source):
            own = self._room.local_participant
            await own.publish_track(
                rtc.LocalAudioTrack.create_audio_track("voice", source),
                rtc.TrackPublishOptions(source=rtc.TrackSource.SOURCE_MICROPHONE),
            )
            # A simulated far end waits for this before it plays a step.
            await best_effort(own.set_attributes({invitation.BUSY: "false"}))
            async with meanwhile(self._play_ringing_tone()):
                failure = await first_of(self._until_given_up(), dial())
            self._second.source.clear_queue()
            if failure:
                return failure
            self._recorder.record(Progress(answered_at=datetime.now(UTC)))
            return await self._talk(source), None

    async def _talk(self, source: rtc.AudioSource) -> EndReason:
        second = self._second
        async with (
            meanwhile(relay(audio_of(self._room, self._leg.identity), second.source)),
            meanwhile(relay(audio_of(second.room, self._identity), source)),
        ):
            await self._tell({transfer_room.ANSWERED: "true", invitation.BUSY: "false"})
            hung_up = await second.turns.until(
                lambda _: not (self._leg.is_up and second.has(self._identity)), self._settings.call_seconds
            )
        return EndReason.HUNG_UP if hung_up else EndReason.TIME_LIMIT

    async def _until_given_up(self) -> NotAnswered | None:
        await self._second.turns.until(lambda _: not self._second.has(self._identity))
        return NotAnswered(EndReason.CANCELLED)

    async def _until_removed(self) -> Ending:
        session = self._recorder.session
        while True:
            # The call outlasts an outage.
            with contextlib.suppress(DatabaseAwayError):
                async with self._database.account(session.account_id) as scope:
                    if not await call_backs.is_allowed(scope, session.id):
                        return EndReason.CANCELLED, _REMOVED
            await asyncio.sleep(_LOOK_SECONDS)

    async def _play_ringing_tone(self) -> NoReturn:
        tone = _TONE_LEVEL * np.sin(2 * np.pi * _TONE_HERTZ * np.arange(SAMPLE_RATE) / SAMPLE_RATE)
        while True:
            for part in tone.astype(np.int16).reshape(10, -1):
                await self._second.source.capture_frame(
                    rtc.AudioFrame(part.tobytes(), SAMPLE_RATE, 1, len(part))
                )
            await asyncio.sleep(_TONE_PAUSE_SECONDS)

    def _has_microphone(self) -> bool:
        person = self._second.room.remote_participants.get(self._identity)
        return person is not None and any(one.track for one in person.track_publications.values())

    async def _tell(self, attributes: dict[str, str]) -> None:
        if self._second.room.isconnected():
            await best_effort(self._second.room.local_participant.set_attributes(attributes))


async def _until_stopped(stop: asyncio.Event) -> Ending:
    await stop.wait()
    return EndReason.SHUTDOWN, None
