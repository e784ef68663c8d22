"""Follows the lines in Postgres, keeps this gateway's share of them connected, and carries their calls.

A gateway has a line while it renews its lease on it. Only that one registers the line, dials on it and reports its
state. A carrier's line is served by every gateway, since its public URL decides where the calls arrive, and its lease
goes to a gateway that the URL leads to.
"""

import asyncio
import contextlib
import logging
import time
import uuid
from collections.abc import Awaitable, Callable
from typing import NoReturn
from uuid import UUID

import asyncpg

from knowledge import dials, line_states, lines
from knowledge.database import Database, DatabaseAwayError, Scope
from knowledge.dials import Dial
from knowledge.line_states import Problem
from knowledge.lines import Line
from policy.errors import UnavailableError, VoiceAgentError
from telephony import inbound, trunks
from telephony.connection import PhoneCall
from telephony.leg import PHONE_NUMBER
from voice_agent.conversation.invitation import dispatch_name
from voice_agent.gateway import participant
from voice_agent.gateway.line_service import Connect, LineService
from voice_agent.gateway.participant import Seat
from voice_agent.gateway.relay import Relay, StartProcess
from voice_agent.runtime import addresses
from voice_agent.runtime.logs import describe
from voice_agent.runtime.settings import Settings

logger = logging.getLogger(__name__)

LEASE_SECONDS = 10
_LINES_SECONDS = 1
_DIALS_SECONDS = 0.2
_RELEASE_SECONDS = 2


class Gateway:
    def __init__(self, settings: Settings, database: Database, connect: Connect, start: StartProcess) -> None:
        # Set once it has the lines that it can get.
        self.started = asyncio.Event()
        self._id = uuid.uuid4()
        self._settings = settings
        self._database = database
        self._connect = connect
        self._start = start
        self._vault = addresses.vault(settings)
        self._services: dict[UUID, LineService] = {}
        self._closing: dict[UUID, asyncio.Task[None]] = {}
        self._held: set[UUID] = set()
        self._unreadable: dict[UUID, Problem] = {}
        self._reported: dict[UUID, object] = {}
        self._takes_over_at = 0.0
        self._draining = False

    @property
    def calls(self) -> int:
        return sum(len(service.calls) for service in self._services.values())

    async def run(self, drain: asyncio.Event) -> None:
        """After `drain` it hands over each line that has no call, and returns when none has. Cancelling hangs up."""
        self._dispatch_name = await dispatch_name(self._database)
        following = [
            asyncio.create_task(self._keep(self._follow_lines, _LINES_SECONDS)),
            asyncio.create_task(self._keep(self._take_dials, _DIALS_SECONDS)),
        ]
        try:
            await drain.wait()
            logger.info("Draining %d calls", self.calls)
            self._draining = True
            for service in self._services.values():
                service.retiring = True
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(self._settings.drain_seconds):
                    while self.calls:
                        await asyncio.sleep(_DIALS_SECONDS)
        finally:
            for task in following:
                task.cancel()
            await asyncio.wait(following)
            await asyncio.gather(*self._closing.values(), *(one.aclose() for one in self._services.values()))
            with contextlib.suppress(DatabaseAwayError, TimeoutError):
                async with asyncio.timeout(_RELEASE_SECONDS), self._database.operator() as scope:
                    await line_states.release(scope, self._id)

    async def _keep(self, look: Callable[[], Awaitable[None]], seconds: float) -> NoReturn:
        """While Postgres is away, everything goes on as it was."""
        failing = False
        while True:
            try:
                await look()
                failing = False
            except Exception as error:
                if not failing:
                    logger.warning("The gateway cannot follow the database (%s)", describe(error))
                failing = True
                # The others could not renew their leases either, and get the time to.
                self._takes_over_at = time.monotonic() + LEASE_SECONDS
            await asyncio.sleep(seconds)

    async def _follow_lines(self) -> None:
        served = [one for one in await lines.of_all_accounts(self._database) if one.options.through_gateway]
        async with self._database.operator() as scope:
            held = await self._renew(scope, served)
        for line_id in held ^ self._held:
            self._reported.pop(line_id, None)
        self._held = held
        self._closing = {line_id: task for line_id, task in self._closing.items() if not task.done()}
        for line_id in self._services.keys() - {line.id for line in served}:
            self._close(line_id)
        for line in served:
            self._follow(line)
        self.started.set()
        for line in served:
            await self._report(line)

    async def _renew(self, scope: Scope, served: list[Line]) -> set[UUID]:
        wanted = [line.id for line in served]
        if self._draining:
            # A line's calls need its registration, and two gateways would keep removing each other's.
            wanted = [key for key, one in self._services.items() if one.calls and key in self._held]
            await line_states.release(scope, self._id, but=wanted)
        if not wanted:
            return set()
        reached = [key for key, one in self._services.items() if one.ready and one.line.options.carrier]
        take_over = time.monotonic() >= self._takes_over_at
        return await line_states.hold(scope, self._id, wanted, LEASE_SECONDS, reached, take_over=take_over)

    def _follow(self, line: Line) -> None:
        service = self._services.get(line.id)
        wanted = not self._draining and (line.id in self._held or line.options.carrier is not None)
        try:
            secret = line.opened(self._vault).password
            self._unreadable.pop(line.id, None)
        except UnavailableError as error:
            # One that is connected already goes on with the secret that it has.
            self._unreadable[line.id] = Problem(kind="secret_key", cause=error.cause, remedy=error.remedy)
            secret = None
        if service is None:
            # The old connection signs off first, or it would take the new one's registration with it.
            if wanted and secret is not None and line.id not in self._closing:
                self._services[line.id] = LineService(line, secret, self._connect, self._take)
        elif (secret is not None and not service.serves(line, secret)) or not (wanted or service.calls):
            self._close(line.id)
        else:
            service.line, service.retiring = line, not wanted

    def _close(self, line_id: UUID) -> None:
        self._closing[line_id] = asyncio.create_task(self._services.pop(line_id).aclose())

    async def _report(self, line: Line) -> None:
        service = self._services.get(line.id)
        ready, problem = (
            (service.ready, service.problem) if service else (False, self._unreadable.get(line.id))
        )
        if line.id in self._held and self._reported.get(line.id) != (line, ready, problem):
            async with self._database.operator() as scope:
                await line_states.report(scope, self._id, line, ready=ready, problem=problem)
            self._reported[line.id] = line, ready, problem
        while service and service.audio:
            async with self._database.operator() as scope:
                await line_states.report_audio(scope, line, service.audio[0])
            del service.audio[0]

    async def _take_dials(self) -> None:
        while able := {key: one for key, one in self._services.items() if key in self._held and one.can_dial}:
            async with self._database.operator() as scope:
                if (dial := await dials.take(scope, able)) is None:
                    return
            service = able[dial.line_id]
            service.start_call(self._place(service, dial))

    def _relay(self, seat: Seat, status: str, call_seconds: float) -> Relay:
        livekit = addresses.running_livekit(self._settings)
        token = participant.token_for(livekit, seat, status, simulated=False)
        return Relay(self._start, livekit.url, token, call_seconds)

    async def _place(self, service: LineService, dial: Dial) -> None:
        async def ring() -> PhoneCall | None:
            async with self._database.account(dial.account_id) as scope:
                wanted = await dials.use(scope, dial)
            return await service.dial(dial.target, dial.ring_seconds, dial.call_seconds) if wanted else None

        seat = Seat(dial.room, dial.participant, dial.target, service.line.number)
        try:
            await self._relay(seat, "dialing", dial.call_seconds).place(ring, dial.ring_seconds)
        except VoiceAgentError as error:
            logger.warning("A call was not placed: %s", error)

    async def _take(self, line: Line, caller: str, call: PhoneCall) -> None:
        seat = participant.seat_for_caller(caller, line.number, trunks.room_for(self._dispatch_name, line))
        try:
            await self._relay(seat, "ringing", self._settings.call_seconds).take(call)
        except UnavailableError as error:
            logger.warning("A call was turned away: %s", error)
            await call.hang_up()
            # No worker has heard of it, and the owner should see whom they missed.
            metadata = f"{trunks.LINE_PREFIX}{line.id}"
            ringing = inbound.Ringing(metadata, seat.room, seat.identity, {PHONE_NUMBER: caller})
            with contextlib.suppress(VoiceAgentError, asyncpg.UniqueViolationError):
                await inbound.begin(self._database, ringing, self._settings.call_limits, no_worker=str(error))
        finally:
            await call.hang_up()
