"""The job's stay in a second room of its call."""

import asyncio
import contextlib
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from datetime import timedelta

import aiohttp
from livekit import api, rtc

from knowledge.transfers import Added, Outcome, Way
from policy.errors import UnavailableError
from telephony.livekit_client import LiveKitClient
from voice_agent.conversation import transfer_room
from voice_agent.conversation.audio_track import SAMPLE_RATE
from voice_agent.conversation.turn_machine import TurnMachine
from voice_agent.models.errors import ModelError
from voice_agent.models.tts import Voice
from voice_agent.runtime import addresses
from voice_agent.runtime.settings import Settings
from voice_agent.worker.room_status import best_effort

_QUEUE_MS = 200
_OPEN_SECONDS = 10
_LAST_LINE_SECONDS = 6
_TABS = 16
_CHANGES: tuple[rtc.room.EventTypes, ...] = (
    "participant_connected",
    "participant_disconnected",
    "disconnected",
)


class SecondRoom:
    def __init__(
        self,
        settings: Settings,
        name: str,
        identities: Iterable[str],
        http: aiohttp.ClientSession,
        places: int = 1,
    ) -> None:
        server = self._server = addresses.running_livekit(settings)
        self.livekit = LiveKitClient(server.url, server.key, server.secret, http)
        self._name, self._identities, self._places = name, identities, places
        self.room = rtc.Room()
        # Of the person in this room. The caller's is another.
        self.turns = TurnMachine()
        self._sources: list[rtc.AudioSource] = []
        for event in _CHANGES:
            self.room.on(event, lambda *_: self.turns.wake())

    @property
    def source(self) -> rtc.AudioSource:
        """Of the agent's voice, and later of the caller's."""
        return self._sources[0]

    @contextlib.asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        """Whoever is in the room is put out at the end, which hangs up a telephone."""
        try:
            try:
                async with asyncio.timeout(_OPEN_SECONDS):
                    await self._enter()
            except (api.TwirpError, aiohttp.ClientError, rtc.ConnectError, TimeoutError):
                raise UnavailableError(
                    "LiveKit did not open a second room.", "Run `voice-agent doctor`."
                ) from None
            yield
        finally:
            await best_effort(self.livekit.room.delete_room(api.DeleteRoomRequest(room=self._name)))
            await best_effort(self.room.disconnect())
            for source in self._sources:
                await source.aclose()

    async def publish(self, name: str) -> rtc.AudioSource:
        self._sources.append(source := rtc.AudioSource(SAMPLE_RATE, 1, queue_size_ms=_QUEUE_MS))
        options = rtc.TrackPublishOptions(source=rtc.TrackSource.SOURCE_MICROPHONE)
        await self.room.local_participant.publish_track(
            rtc.LocalAudioTrack.create_audio_track(name, source), options
        )
        return source

    def heard_by(self, identities: Iterable[str]) -> None:
        self.room.local_participant.set_track_subscription_permissions(
            allow_all_participants=False,
            participant_permissions=[
                rtc.ParticipantTrackPermission(participant_identity=one, allow_all=True) for one in identities
            ],
        )

    def has(self, identity: str) -> bool:
        return self.room.isconnected() and identity in self.room.remote_participants

    async def serve(self, methods: dict[str, Callable[[rtc.RpcInvocationData], Awaitable[str]]]) -> None:
        for name, handler in methods.items():
            self.room.local_participant.register_rpc_method(name, handler)
        await best_effort(self.room.local_participant.set_attributes({transfer_room.READY: "true"}))

    async def _enter(self) -> None:
        server = self._server
        await self.livekit.room.create_room(
            api.CreateRoomRequest(name=self._name, max_participants=self._places)
        )
        token = (
            api.AccessToken(server.key, server.secret)
            .with_identity(f"agent-{secrets.token_hex(6)}")
            .with_kind("agent")
            .with_ttl(timedelta(minutes=1))
            .with_grants(api.VideoGrants(room_join=True, room=self._name, can_update_own_metadata=True))
        )
        await transfer_room.connect(self.room, server.url, token.to_jwt())
        self.heard_by(self._identities)
        await self.publish("voice")


class TransferRoom(SecondRoom):
    """One in which the agent speaks to whoever was added to the call."""

    def __init__(self, settings: Settings, added: Added, voice: Voice, http: aiohttp.ClientSession) -> None:
        places = _TABS if added.way is Way.CONSOLE else 1
        super().__init__(settings, added.room, added.participants, http, places)
        self.added = added
        self._voice = voice

    async def tell(self, outcome: Outcome) -> None:
        if self.room.isconnected():
            await best_effort(self.room.local_participant.set_attributes({transfer_room.OUTCOME: outcome}))

    async def say(self, text: str) -> None:
        """Returns when it has been played. Raises ModelError."""
        rate = self._voice.model.sample_rate
        resampler = rtc.AudioResampler(rate, SAMPLE_RATE) if rate != SAMPLE_RATE else None
        try:
            async with contextlib.aclosing(self._voice.synthesize(text)) as frames:
                async for frame in frames:
                    for part in resampler.push(frame) if resampler else [frame]:
                        await self._play(part)
            for part in resampler.flush() if resampler else ():
                await self._play(part)
            await asyncio.sleep(self.source.queued_duration)
        except asyncio.CancelledError:
            self.source.clear_queue()
            raise

    async def say_last(self, text: str) -> None:
        """What follows does not depend on it."""
        with contextlib.suppress(ModelError, TimeoutError):
            async with asyncio.timeout(_LAST_LINE_SECONDS):
                await self.say(text)

    async def _play(self, frame: rtc.AudioFrame) -> None:
        """In pieces: LiveKit's library plays out all of a frame that it was given, whatever is cancelled."""
        step = SAMPLE_RATE // 10
        for start in range(0, frame.samples_per_channel, step):
            part = frame.data[start : start + step]
            await self.source.capture_frame(rtc.AudioFrame(part.tobytes(), SAMPLE_RATE, 1, len(part)))
