"""A call whose audio is a carrier's media stream. It outlives its streams, since one can be dropped or replaced."""

import asyncio
import contextlib
import logging
import secrets
import time
from abc import ABC, abstractmethod
from collections import Counter, deque
from collections.abc import AsyncIterator, Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any

from aiohttp import web

from telephony.carriers import g711, probe
from telephony.carriers.account import Account, ApiError
from telephony.carriers.stream import Start, Stream, is_silent, next_message
from telephony.connection import Answered, Audio, Closed, Event, Reports, Ringing, Trouble

logger = logging.getLogger(__name__)

# Twilio gives up on a webhook after 15 seconds.
ANSWER_SECONDS = 12.0
# How long a stream may take to connect, which is also the life of its ticket.
STREAM_SECONDS = 10.0
# How long a socket may go without saying which call it is for.
START_SECONDS = 5.0
# How long a webhook may take to tell us what an answer of the API did not.
WEBHOOK_SECONDS = 5.0
# A call that had a stream for this long shows whether audio goes both ways.
TELLING_SECONDS = 5.0
# Streams in a row that may fail, each before it has lasted this long.
_TRIES, _STEADY_SECONDS = 4, 30
_MESSAGE_BYTES = 64 * 1024
# A minute of audio that nobody has read, and three seconds that no stream has taken.
_UNREAD, _UNSENT = 3000, 150


@dataclass
class Context:
    """What the calls of one line share."""

    account: Account
    reports: Reports
    call_seconds: float
    # Asks for the line to be checked now.
    suspect: asyncio.Event = field(default_factory=asyncio.Event)
    tasks: set[asyncio.Task[None]] = field(default_factory=set)

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)
        return task

    def failed(self, error: ApiError) -> None:
        logger.warning("%s did not carry out a request (%s).", self.account.title, error.label)
        if error.status == 401:
            self.reports.state(self.account.trouble(error))
            self.suspect.set()


def time_limit(call_seconds: float) -> int:
    """For the carrier: after our own limit, so that the goodbye is heard, and within what both accept."""
    return min(max(round(call_seconds) + 15, 30), 4 * 3600)


def ring_limit(seconds: float) -> int:
    return min(max(round(seconds), 5), 600)


class Call(ABC):
    sample_rate = g711.SAMPLE_RATE

    def __init__(self, context: Context, call_id: str | None = None) -> None:
        """A call out has no id until the carrier has given it one."""
        self.context = context
        self.id = call_id
        # Our name for it, in its URLs and in its state at the carrier.
        self.reference = secrets.token_hex(12)
        self.outgoing = call_id is None
        self.over = asyncio.Event()
        # It goes on at the carrier without us.
        self.handed_over = False
        self._account = context.account
        self._events: asyncio.Queue[Event] = asyncio.Queue()
        self._identified = asyncio.Event()
        self._had_webhook = self._rang = self._picked_up = self._answered = self._dropped_early = False
        self._deadline: asyncio.TimerHandle | None = None
        self._placing: asyncio.Task[None] | None = None
        self._ending: asyncio.Task[None] | None = None
        self._ticket: tuple[str, float] | None = None
        self._tries = 0
        self._stream: Stream | None = None
        self._streaming = asyncio.Event()
        self._unsent: deque[bytes] = deque(maxlen=_UNSENT)
        self._counts: Counter[str] = Counter()
        self._answered_at: float | None = None
        self._transfer: asyncio.Future[bool] | None = None
        if call_id:
            self._identified.set()
            self._within(ANSWER_SECONDS, lambda: self.end(Closed()))

    @abstractmethod
    async def answer(self) -> None: ...

    @abstractmethod
    async def press(self, key: str) -> None: ...

    @abstractmethod
    async def _dial(self, target: str, ring_seconds: float, call_seconds: float) -> str:
        """Sends the request, once, and returns the call's id."""

    @abstractmethod
    def _not_dialled(self, error: ApiError) -> Closed: ...

    @abstractmethod
    async def _put_through(self, target: str, seconds: float) -> None:
        """Starts a transfer, and returns when it is settled or nothing more can be learnt of it."""

    @abstractmethod
    async def _drop(self) -> None:
        """Ends it at the carrier."""

    @abstractmethod
    def _start(self, message: dict[str, Any]) -> Start | None: ...

    @abstractmethod
    def _reconnect(self) -> None:
        """Has the carrier open another stream."""

    async def events(self) -> AsyncIterator[Event]:
        while not isinstance(event := await self._events.get(), Closed):
            yield event
        yield event

    async def play(self, pcm: bytes) -> None:
        if not self._answered or self.over.is_set():
            return
        if self._stream:
            while self._unsent and self._stream:
                await self._stream.play(self._unsent.popleft())
            if self._stream:
                await self._stream.play(pcm)
        elif not self._transfer and (self._unsent or not is_silent(pcm)):
            self._unsent.append(pcm)

    async def clear(self) -> None:
        self._unsent.clear()
        if self._stream:
            await self._stream.clear()

    async def transfer(self, target: str, seconds: float) -> bool:
        if not self._answered or self._transfer or self.over.is_set():
            return False
        self._transfer = asyncio.get_running_loop().create_future()
        # In a task of its own, so that the call is left in order if whoever asked stops waiting.
        await asyncio.wait([self.context.spawn(self._run_transfer(target, seconds))])
        return self.handed_over

    async def _run_transfer(self, target: str, seconds: float) -> None:
        if self._stream:
            await self._stream.drain(1)
        if not self.over.is_set():
            await self._put_through(target, seconds)
        self._transfer = None
        if not (self._stream or self.over.is_set()):
            self._expect_stream()
            self._reconnect()
            await self._streaming.wait()

    async def hang_up(self) -> None:
        self.end(Closed())
        assert self._ending
        await asyncio.wait([self._ending])

    def place(self, target: str, ring_seconds: float, call_seconds: float) -> None:
        self._within(ring_seconds + 1, self._rang_out)
        self._placing = self.context.spawn(self._place(target, ring_seconds, call_seconds))

    async def _place(self, target: str, ring_seconds: float, call_seconds: float) -> None:
        if self.over.is_set():
            return
        try:
            self._identify(await self._dial(target, ring_seconds, call_seconds))
        except ApiError as error:
            self.context.failed(error)
            title = self._account.title
            if error.status == 401:
                trouble = self._account.trouble(error)
                self.end(Closed(503, f"{trouble.cause} {trouble.remedy}"))
            elif error.refused:
                self.end(self._not_dialled(error))
            # It may be ringing all the same, so it is never sent again. If it is, a webhook says so.
            elif not await happens(self._identified.wait(), WEBHOOK_SECONDS):
                self.end(Closed(503, f"{title} did not confirm the call, and it was not dialled again."))

    def end(self, closed: Closed, *, drop: bool = True) -> None:
        """`drop` is false if it is over at the carrier, or is to go on there."""
        if self.over.is_set():
            return
        self._emit(closed)
        self.over.set()
        self._streaming.set()
        self._ticket = None
        self._no_deadline()
        self._settle(False)
        self._judge_audio()
        self._ending = self.context.spawn(self._finish(drop))

    async def _finish(self, drop: bool) -> None:
        if self._stream and drop:
            await self._stream.drain(1)
        self._detach()
        if drop and self._placing:
            await asyncio.wait([self._placing])
        if drop and self.id:
            await self._try(self._drop())

    async def take_stream(self, request: web.Request, ticket: str) -> web.StreamResponse:
        """No socket is opened without a ticket, so a stranger cannot keep one waiting."""
        if not (self._ticket and probe.same(ticket, self._ticket[0]) and time.monotonic() < self._ticket[1]):
            raise web.HTTPForbidden
        socket = web.WebSocketResponse(timeout=1, heartbeat=10, max_msg_size=_MESSAGE_BYTES, compress=False)
        if not socket.can_prepare(request):
            raise web.HTTPUpgradeRequired
        self._ticket = None
        with contextlib.suppress(ConnectionError):
            await socket.prepare(request)
            start = await self._await_start(socket)
            if start and start.call_id == self.id and not self.over.is_set():
                await self._carry(socket, start)
            await socket.close()
        return socket

    async def _await_start(self, socket: web.WebSocketResponse) -> Start | None:
        with contextlib.suppress(TimeoutError, ValueError):
            async with asyncio.timeout(START_SECONDS):
                message = await next_message(socket)
                if message and message.get("event") == "connected":
                    message = await next_message(socket)
                await self._identified.wait()
                return self._start(message or {})
        return None

    async def _carry(self, socket: web.WebSocketResponse, start: Start) -> None:
        if start.law is None:
            title = self._account.title
            self._fail(
                f"{title} sent audio that is not G.711.", f"Allow PCMU or PCMA for the number at {title}."
            )
            return
        self._detach()
        stream = self._stream = Stream(socket, start, self._emit_media, self._counts)
        began = time.monotonic()
        self._streaming.set()
        self._advance()
        stopped = await stream.run()
        if self._stream is not stream:
            return
        self._detach()
        if self._transfer or self.over.is_set():
            return
        if stopped:
            # Before the answer, a webhook is on its way with the reason.
            if self._answered:
                self.end(Closed())
            return
        logger.warning("A call's stream from %s was dropped.", self._account.title)
        if time.monotonic() - began > _STEADY_SECONDS:
            self._tries = 0
        if self._picked_up:
            self._expect_stream()
            self._reconnect()
        else:
            # A stream cannot be asked for while the telephone rings.
            self._dropped_early = True

    def _stream_url(self, seconds: float = 0) -> str | None:
        """With a new ticket, in the path because Twilio drops a query. None ends a call whose streams keep failing."""
        self._tries += 1
        if self._tries > _TRIES:
            self._no_stream()
        if self.over.is_set():
            return None
        self._ticket = secrets.token_urlsafe(24), time.monotonic() + seconds + STREAM_SECONDS
        return f"wss{self._account.url.removeprefix('https')}/stream/{self.reference}/{self._ticket[0]}"

    def _detach(self) -> None:
        if self._stream:
            self._stream.close()
        self._stream = None
        if not self.over.is_set():
            self._streaming.clear()

    def _identify(self, call_id: str) -> None:
        self.id = self.id or call_id
        self._identified.set()

    def _ring(self) -> None:
        if self.outgoing and not (self._rang or self._picked_up):
            self._rang = True
            self._emit(Ringing())

    def _pick_up(self, extra_seconds: float = 0) -> None:
        if not self._picked_up:
            self._picked_up = True
            self._expect_stream(extra_seconds)
            self._advance()
            if self._dropped_early:
                self._reconnect()

    def _advance(self) -> None:
        if self._picked_up and self._stream:
            self._no_deadline()
            if not self._answered:
                self._answered = True
                self._answered_at = time.monotonic()
                self._emit(Answered())

    def _ended_there(self, code: int, problem: str | None = None) -> None:
        self.end(Closed(code, problem) if self.outgoing and not self._answered else Closed(), drop=False)

    def _settle(self, connected: bool) -> None:
        """The outcome of the transfer that is under way."""
        if self._transfer and not self._transfer.done():
            self._transfer.set_result(connected)
            if connected:
                self.handed_over = True
                self.end(Closed(), drop=False)

    async def _settled(self, seconds: float) -> bool:
        assert self._transfer
        done, _ = await asyncio.wait([self._transfer], timeout=seconds)
        return bool(done)

    def _rang_out(self) -> None:
        if self._had_webhook:
            self.end(Closed(408))
        else:
            self.context.suspect.set()
            cause = f"{self._account.title} did not reach the line's public URL."
            self.end(Closed(503, f"{cause} Run `voice-agent line check`."))

    def _expect_stream(self, extra_seconds: float = 0) -> None:
        self._within(STREAM_SECONDS + extra_seconds, self._no_stream)

    def _no_stream(self) -> None:
        self.context.suspect.set()
        self._fail(
            f"{self._account.title} could not keep a WebSocket open for a call's audio.",
            "Check that the tunnel or proxy passes WebSockets, and leaves them open.",
        )

    def _fail(self, cause: str, remedy: str) -> None:
        if not self.over.is_set():
            self._answered_at = None
            self.context.reports.audio(Trouble("no_audio", cause, remedy))
            self.end(Closed(503 if self.outgoing and not self._answered else None, f"{cause} {remedy}"))

    def _judge_audio(self) -> None:
        if self._answered_at is None or time.monotonic() - self._answered_at < TELLING_SECONDS:
            return
        title, cause = self._account.title, None
        if not self._counts["frames received"]:
            cause = f"{title} sent none of the other party's audio in a call."
        elif self._counts["marks sent"] > 2 and not self._counts["marks returned"]:
            cause = f"{title} did not confirm that any of the agent's audio was played in a call."
        remedy = f"Make a test call, and look at its log at {title}."
        self.context.reports.audio(Trouble("one_way_audio", cause, remedy) if cause else None)

    def _within(self, seconds: float, otherwise: Callable[[], None]) -> None:
        """A call waits for one thing at a time, and never for ever."""
        self._no_deadline()
        if not self.over.is_set():
            self._deadline = asyncio.get_running_loop().call_later(seconds, otherwise)

    def _no_deadline(self) -> None:
        if self._deadline:
            self._deadline.cancel()

    def _emit(self, event: Event) -> None:
        if not self.over.is_set():
            self._events.put_nowait(event)

    def _emit_media(self, event: Event) -> None:
        if self._answered and (self._events.qsize() < _UNREAD or not isinstance(event, Audio)):
            self._emit(event)

    async def _try(self, request: Coroutine[Any, Any, object]) -> None:
        try:
            await request
        except ApiError as error:
            # Twilio's and Telnyx's codes for a call that has already ended.
            if error.code not in ("21220", "90018"):
                self.context.failed(error)


async def happens(awaited: Coroutine[Any, Any, object], seconds: float) -> bool:
    try:
        await asyncio.wait_for(awaited, seconds)
    except TimeoutError:
        return False
    return True
