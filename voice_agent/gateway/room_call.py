"""One call in its room: audio, keys and status pass between the two, and the end of either ends the other.

A room's name and a participant's identity can hold a number, so neither is logged.
"""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from typing import NoReturn

from livekit import rtc

from policy.errors import UnavailableError
from telephony import leg
from telephony.connection import Answered, Audio, Behind, Closed, Held, Key, PhoneCall, Ringing
from voice_agent.conversation.transfer_room import connect
from voice_agent.gateway import participant
from voice_agent.gateway.audio import Downlink, Uplink

logger = logging.getLogger(__name__)

_LEAVE_SECONDS = 10
# The agent ends a call at its limit, with a goodbye. The leg's own limit is for when the agent does not.
_OVERTIME_SECONDS = 15
# When LiveKit restarts, the agent comes back to the room a moment before or after the leg.
_ALONE_SECONDS = 5
# For the agent to read why the call ended. It then puts the leg out.
_LINGER_SECONDS = 3
_MOST_BEHIND_SECONDS = 2
_BEHIND_STEP_SECONDS = 0.05
_REQUEST_TERMINATED = 487


class RoomCall:
    def __init__(self, url: str, token: str, ring_seconds: float, call_seconds: float) -> None:
        self._url, self._token = url, token
        self._ring_seconds, self._call_seconds = ring_seconds, call_seconds
        self._room = rtc.Room()
        self._tasks: set[asyncio.Task[object]] = set()
        self._over = asyncio.Event()
        self._left = asyncio.Event()
        self._closed: Closed | None = None
        self._answered = False
        self._deadline: asyncio.TimerHandle | None = None
        self._alone: asyncio.TimerHandle | None = None
        self._behind = self._told_behind = 0.0
        self._playing: dict[str, asyncio.Task[object]] = {}
        self._tracks = asyncio.Queue[rtc.Track]()
        self._agent_keys = asyncio.Queue[str]()
        # Keys and attributes reach the room in order, and hold up no audio.
        self._for_room = asyncio.Queue[str | dict[str, str]]()
        self._room.on("track_subscribed", lambda track, *_: self._tracks.put_nowait(track))
        self._room.on("track_unsubscribed", self._on_track_gone)
        self._room.on("sip_dtmf_received", self._on_key)
        self._room.on("disconnected", self._on_disconnected)
        for event in ("participant_connected", "participant_disconnected", "connection_state_changed"):
            self._room.on(event, self._check_company)

    async def take(self, call: PhoneCall) -> None:
        async with self._in_room():
            await self._carry(call, inbound=True)

    async def place(self, dial: Callable[[], Awaitable[PhoneCall | None]]) -> None:
        async with self._in_room():
            if self._room.remote_participants and (call := await dial()):
                await self._carry(call, inbound=False)

    @contextlib.asynccontextmanager
    async def _in_room(self) -> AsyncIterator[None]:
        try:
            await connect(self._room, self._url, self._token)
            yield
        except rtc.ConnectError:
            raise UnavailableError("LiveKit did not take the call.", "Run `voice-agent doctor`.") from None
        finally:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._room.disconnect(), _LEAVE_SECONDS)

    async def _carry(self, call: PhoneCall, *, inbound: bool) -> None:
        self._call, self._uplink, self._downlink = call, Uplink(call.sample_rate), Downlink(call)
        try:
            self._end_in(self._ring_seconds)
            self._start(self._follow_call())
            if self._room.isconnected():
                self._room.local_participant.register_rpc_method(leg.TRANSFER, self._on_transfer)
                self._room.local_participant.register_rpc_method(leg.CLEAR, self._on_clear)
                self._start(self._send_to_room())
                self._start(self._press_keys())
                self._start(self._pass_audio(answer=inbound))
                await self._over.wait()
            if self._closed is None:
                # The end of a goodbye may still be on its way.
                await asyncio.sleep(min(self._behind, _MOST_BEHIND_SECONDS))
                await call.hang_up()
            await self._say_why(self._closed or Closed(), inbound=inbound)
        finally:
            for pending in (self._deadline, self._alone, *self._tasks):
                if pending:
                    pending.cancel()
            await call.hang_up()
            await self._uplink.aclose()

    async def _follow_call(self) -> None:
        async for event in self._call.events():
            match event:
                case Audio(pcm):
                    self._uplink.add(pcm)
                case Key(digit) if len(digit) == 1 and digit in leg.KEYS:
                    self._for_room.put_nowait(digit)
                case Ringing() if not self._answered:
                    self._for_room.put_nowait({leg.CALL_STATUS: "ringing"})
                case Answered() if not self._answered:
                    self._answered = self._downlink.open = True
                    self._end_in(self._call_seconds + _OVERTIME_SECONDS)
                    self._for_room.put_nowait({leg.CALL_STATUS: "active", leg.BEHIND: "0"})
                case Held(held):
                    self._for_room.put_nowait({leg.HELD: "true" if held else "false"})
                case Behind(seconds):
                    self._behind = seconds
                    if abs(seconds - self._told_behind) >= _BEHIND_STEP_SECONDS:
                        self._told_behind = seconds
                        self._for_room.put_nowait({leg.BEHIND: f"{seconds:.2f}"})
                case Closed():
                    self._closed = event
        self._over.set()

    async def _pass_audio(self, *, answer: bool) -> NoReturn:
        options = rtc.TrackPublishOptions(source=rtc.TrackSource.SOURCE_MICROPHONE, dtx=False)
        await self._room.local_participant.publish_track(self._uplink.track, options)
        self._start(self._uplink.run())
        while True:
            track = await self._tracks.get()
            if track.kind == rtc.TrackKind.KIND_AUDIO:
                self._playing[track.sid] = self._start(self._downlink.play(track))
                if answer:
                    answer = False
                    self._start(self._call.answer())

    async def _send_to_room(self) -> NoReturn:
        while True:
            item = await self._for_room.get()
            if isinstance(item, dict):
                await participant.set_attributes(self._room, item)
            else:
                # A key is lost while the room reconnects, and the call goes on.
                with contextlib.suppress(rtc.participant.PublishDTMFError):
                    await participant.send_key(self._room, item)

    async def _press_keys(self) -> NoReturn:
        while True:
            await self._call.press(await self._agent_keys.get())

    async def _say_why(self, closed: Closed, *, inbound: bool) -> None:
        if closed.problem:
            logger.warning("A call ended: %s", closed.problem)
        attributes = {leg.CALL_STATUS: "hangup"}
        if not (self._answered or inbound):
            code = closed.code or (0 if closed.problem else _REQUEST_TERMINATED)
            attributes |= {leg.STATUS_CODE: str(code), leg.PROBLEM: closed.problem or ""}
        if self._room.isconnected() and self._room.remote_participants:
            self._for_room.put_nowait(attributes)
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._left.wait(), _LINGER_SECONDS)

    async def _on_transfer(self, request: rtc.RpcInvocationData) -> str:
        self._check_is_agent(request)
        wanted = leg.Transfer.model_validate_json(request.payload)
        return leg.TRANSFERRED if await self._call.transfer(wanted.target, wanted.seconds) else "failed"

    async def _on_clear(self, request: rtc.RpcInvocationData) -> str:
        self._check_is_agent(request)
        await self._call.clear()
        return ""

    def _check_is_agent(self, request: rtc.RpcInvocationData) -> None:
        if not _is_agent(self._room.remote_participants.get(request.caller_identity)):
            raise rtc.RpcError(
                rtc.RpcError.ErrorCode.APPLICATION_ERROR, "Only the call's agent may ask that."
            )

    def _on_key(self, key: rtc.SipDTMF) -> None:
        if _is_agent(key.participant) and len(key.digit) == 1 and key.digit in leg.KEYS:
            self._agent_keys.put_nowait(key.digit)

    def _on_track_gone(self, track: rtc.Track | None, publication: rtc.TrackPublication, *_: object) -> None:
        if playing := self._playing.pop(publication.sid, None):
            playing.cancel()

    def _on_disconnected(self, *_: object) -> None:
        self._left.set()
        self._over.set()

    def _check_company(self, *_: object) -> None:
        if self._alone:
            self._alone.cancel()
        # While it reconnects, a client is told that everyone has left. It gives up by itself.
        connected = self._room.connection_state == rtc.ConnectionState.CONN_CONNECTED
        if connected and self._deadline and not self._room.remote_participants:
            self._alone = asyncio.get_running_loop().call_later(_ALONE_SECONDS, self._over.set)

    def _end_in(self, seconds: float) -> None:
        if self._deadline:
            self._deadline.cancel()
        self._deadline = asyncio.get_running_loop().call_later(seconds, self._over.set)

    def _start(self, work: Coroutine[None, None, object]) -> "asyncio.Task[object]":
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._on_done)
        return task

    def _on_done(self, task: "asyncio.Task[object]") -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            # A caller who is turned away has their room deleted while the leg is still publishing its track.
            logger.log(logging.WARNING if self._answered else logging.DEBUG, "A call failed", exc_info=error)
            self._over.set()


def _is_agent(one: rtc.Participant | None) -> bool:
    return one is not None and one.kind == rtc.ParticipantKind.PARTICIPANT_KIND_AGENT
