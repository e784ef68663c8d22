"""One client's stay in a room."""

import asyncio
import contextlib
import json
import time
from collections.abc import Callable, Coroutine
from typing import Literal, NamedTuple

import numpy as np
from livekit import rtc

from policy.errors import UnavailableError
from voice_agent.client.microphones import SAMPLE_RATE
from voice_agent.conversation import invitation
from voice_agent.runs.redispatch import NO_WORKER
from voice_agent.runtime.audio import Samples

_CONNECT_SECONDS = 20
# Once a worker has taken the job, a busy machine may need this long to start its process.
_JOIN_SECONDS = 60
_NOTICE_SECONDS = 3
_REST_SECONDS = 0.3
_ANSWER_SECONDS = 300
_STATE = "lk.agent.state"


class Said(NamedTuple):
    role: Literal["user", "agent"]
    text: str


class RoomClient:
    def __init__(
        self, on_said: Callable[[Said], None] = lambda said: None, *, keep_audio: bool = True
    ) -> None:
        self.room = rtc.Room()
        self.said: list[Said] = []
        # When the text of each began to come, by time.monotonic. It is in `said` only once it is whole.
        self.said_at: list[float] = []
        # The agent's attributes as last seen, which outlast its leaving.
        self.agent: dict[str, str] = {}
        self.has_audio = False
        # Each time that the agent began to speak, by time.monotonic.
        self.spoke_at: list[float] = []
        # False while the client notes what it says itself.
        self.notes_own_words = True
        self._agent_identity: str | None = None
        self._on_said = on_said
        self._keep_audio = keep_audio
        self._heard: list[Samples] = []
        self._over = False
        self._last_busy = 0.0
        self._unread = 0
        self._is_heard = False
        self._tasks: set[asyncio.Task[None]] = set()
        self.room.on("participant_connected", self._look_at)
        self.room.on("participant_attributes_changed", lambda _, participant: self._look_at(participant))
        self.room.on("participant_disconnected", self._on_left)
        self.room.on("disconnected", self._on_disconnected)
        self.room.on("track_subscribed", self._on_track)
        self.room.on("local_track_subscribed", self._on_heard)
        self.room.register_text_stream_handler("lk.transcription", self._on_words)

    @property
    def over(self) -> bool:
        return self._over or invitation.ENDED in self.agent or self._refusal is not None

    @property
    def agent_is_speaking(self) -> bool:
        return self.agent.get(_STATE) == "speaking" and not self.over

    @property
    def problem(self) -> str | None:
        return self.agent.get(invitation.PROBLEM) or self._refusal

    @property
    def _refusal(self) -> str | None:
        """Why no worker takes the session."""
        said = json.loads(self.room.metadata or "{}")
        return said["problem"] if "ended" in said else None

    @property
    def heard(self) -> Samples:
        """The agent's audio so far, at SAMPLE_RATE."""
        return np.concatenate([np.zeros(0, np.int16), *self._heard])

    async def enter(self, url: str, token: str, microphone: rtc.LocalAudioTrack) -> None:
        options = rtc.TrackPublishOptions(source=rtc.TrackSource.SOURCE_MICROPHONE, dtx=False)
        try:
            await self.room.connect(url, token, rtc.RoomOptions(connect_timeout=_CONNECT_SECONDS))
        except rtc.ConnectError as error:
            raise UnavailableError(
                f"The room at {url} could not be joined ({str(error)[:200]}).", "Run `voice-agent doctor`."
            ) from None
        for participant in self.room.remote_participants.values():
            self._look_at(participant)
        try:
            await self.room.local_participant.publish_track(microphone, options)
        except Exception:
            # An agent that could not start has said why and closed the room by now.
            if not self.over:
                raise

    async def wait_for_agent(
        self, seconds: float, was_dispatched: Callable[[], Coroutine[None, None, bool]]
    ) -> None:
        """Returns once the agent is in session or has said what is wrong."""

        def came() -> bool:
            return invitation.SESSION in self.agent or self.problem is not None or self.over

        if await self.until(came, seconds):
            return
        if not await was_dispatched():
            raise UnavailableError(NO_WORKER)
        if not await self.until(came, _JOIN_SECONDS):
            raise UnavailableError(
                "A worker took the session, and its agent never came.", "See the worker's log."
            )

    async def wait_for_answer(self, since: float = 0) -> None:
        """Until the agent has dealt with all that it got after `since` (time.monotonic), or has gone."""
        # A short greeting can be over before the agent has our microphone.
        await self.until(lambda: self._is_heard or self.over or bool(self.problem), _CONNECT_SECONDS)
        # Audio with no speech in it never makes the agent busy.
        await self.until(lambda: self._busy() or self._last_busy > since or self.over, _NOTICE_SECONDS)
        began = time.monotonic()

        def is_idle() -> bool:
            return not self._busy() and time.monotonic() - max(self._last_busy, began) > _REST_SECONDS

        if not await self.until(lambda: self.over or (is_idle() and not self.problem), _ANSWER_SECONDS):
            raise UnavailableError(
                f"The agent has not finished its answer in {_ANSWER_SECONDS} seconds.",
                "Run `voice-agent doctor`.",
            )

    async def wait_for_speech(self, since: float) -> float | None:
        """When the agent first began to speak after `since`. None if it has finished without a word."""
        finishing = asyncio.ensure_future(self.wait_for_answer(since))
        try:
            await self.until(lambda: finishing.done() or max(self.spoke_at, default=0) > since, None)
            if finishing.done():
                finishing.result()
        finally:
            finishing.cancel()
        return next((at for at in self.spoke_at if at > since), None)

    async def wait_for_words(self) -> None:
        """Until `said` has all whose text has begun to come."""
        await self.until(lambda: not self._unread or not self.room.isconnected(), _CONNECT_SECONDS)

    async def type(self, text: str) -> None:
        await self.room.local_participant.send_text(text, topic=invitation.CHAT_TOPIC)
        self.note(Said("user", text))

    async def hang_up(self) -> None:
        if self._agent_identity and not self.over:
            with contextlib.suppress(rtc.RpcError, TimeoutError):
                request = self.room.local_participant.perform_rpc(
                    destination_identity=self._agent_identity, method=invitation.HANG_UP, payload=""
                )
                await asyncio.wait_for(request, 3)
        await self.leave()

    async def leave(self) -> None:
        """As a closed tab does: the session waits a while for the owner to come back."""
        self._over = True
        await self.room.disconnect()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def until(self, condition: Callable[[], bool], seconds: float | None) -> bool:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition():
                    await asyncio.sleep(0.02)
        return condition()

    def _busy(self) -> bool:
        return self.agent.get(invitation.BUSY) != "false"

    def _look_at(self, participant: rtc.Participant) -> None:
        if participant.kind != rtc.ParticipantKind.PARTICIPANT_KIND_AGENT:
            return
        was_busy = self._busy()
        self._agent_identity = participant.identity
        if participant.attributes.get(_STATE) == "speaking" != self.agent.get(_STATE):
            self.spoke_at.append(time.monotonic())
        self.agent |= participant.attributes
        if was_busy or self._busy():
            self._last_busy = time.monotonic()

    def _on_left(self, participant: rtc.RemoteParticipant) -> None:
        # While this client reconnects, it is told that everyone has left.
        reconnecting = self.room.connection_state == rtc.ConnectionState.CONN_RECONNECTING
        if participant.identity == self._agent_identity and not reconnecting:
            self._over = True

    def _on_heard(self, _: rtc.LocalTrack) -> None:
        self._is_heard = True

    def _on_disconnected(self, *_: object) -> None:
        self._over = True

    def _on_track(self, track: rtc.Track, *_: object) -> None:
        self.has_audio = True
        if self._keep_audio and track.kind == rtc.TrackKind.KIND_AUDIO:
            self._go(self._listen(track))

    async def _listen(self, track: rtc.Track) -> None:
        stream = rtc.AudioStream(track, sample_rate=SAMPLE_RATE, num_channels=1)
        try:
            async for event in stream:
                # A later track, the apology, takes over from the agent's first.
                if track.sid == self._latest_track():
                    self._heard.append(np.frombuffer(event.frame.data, np.int16).copy())
        finally:
            await stream.aclose()

    def _latest_track(self) -> str | None:
        published = [
            sid
            for participant in self.room.remote_participants.values()
            for sid, publication in participant.track_publications.items()
            if publication.subscribed
        ]
        return published[-1] if published else None

    def _on_words(self, reader: rtc.TextStreamReader, speaker: str) -> None:
        self._unread += 1
        self._go(self._read(reader, speaker, time.monotonic()))

    async def _read(self, reader: rtc.TextStreamReader, speaker: str, began: float) -> None:
        with contextlib.suppress(Exception):  # a stream that the agent's leaving cut off
            text = (await reader.read_all()).strip()
            if speaker != self.room.local_participant.identity:
                self.note(Said("agent", text), began)
            elif (reader.info.attributes or {}).get(
                "lk.transcription_final"
            ) == "true" and self.notes_own_words:
                self.note(Said("user", text), began)
        self._unread -= 1

    def note(self, said: Said, began: float | None = None) -> None:
        if said.text:
            self.said.append(said)
            self.said_at.append(time.monotonic() if began is None else began)
            self._on_said(said)

    def _go(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
