"""Conversations, runs and schedules that keep coming while a scene plays."""

import asyncio
import contextlib
import itertools
import time
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from benchmarks.chaos.caller import Caller
from benchmarks.chaos.checks import GRACE_SECONDS
from benchmarks.chaos.gateway import WAYS, FarCaller
from benchmarks.chaos.models import SLOWLY
from benchmarks.chaos.record import Errand, Fault, Kind, Task
from benchmarks.chaos.speech import MOST_NUMBERS, Utterance
from knowledge import runs, schedules
from knowledge.database import DatabaseAwayError
from policy.timing import Timing
from tests.rig.waiting import eventually


class Script(NamedTuple):
    kind: Kind
    turns: int
    # In its last turn.
    uses_tool: bool = False
    errand: Errand | None = None
    way: str | None = None


# All of a set are dealt before any is dealt again.
TALK = (
    Script(Kind.OWNER, 2),
    Script(Kind.OWNER, 2, uses_tool=True),
    Script(Kind.CONSENTS, 2, uses_tool=True),
    Script(Kind.CONSENTS, 2),
    Script(Kind.UNASKED, 2, uses_tool=True),
    Script(Kind.DECLINES, 1),
    Script(Kind.WITHDRAWS, 1),
)
ERRANDS = tuple(
    Script(kind, turns, errand=errand)
    for kind, turns in ((Kind.CONSENTS, 1), (Kind.UNASKED, 0))
    for errand in (Errand.MESSAGE, Errand.BOOKING)
)
THROUGH_GATEWAY = tuple(
    script._replace(way=way)
    for way in WAYS
    for script in (
        Script(Kind.CONSENTS, 1, errand=Errand.MESSAGE),
        Script(Kind.DECLINES, 0, errand=Errand.BOOKING),
    )
)
TRANSFERS = tuple(
    Script(kind, turns, errand=Errand.TRANSFER, way=way)
    for way, (kind, turns) in zip(WAYS, itertools.cycle(((Kind.CONSENTS, 1), (Kind.DECLINES, 0))))
)
# So many conversations begin after the last fault, to show that all is back.
_AFTERWARDS = 3
_TASK_SECONDS = 5
_numbers = itertools.cycle(range(MOST_NUMBERS))


class Traffic:
    def __init__(self, installation, played, random, count, lanes):
        self.played, self.random = played, random
        self._installation, self._count, self._lanes = installation, count, lanes
        self._calm_since = None

    @contextlib.asynccontextmanager
    async def flowing(self, scripts=TALK):
        """Enters when a fault would have something to lose. Leaves when enough conversations are over."""
        self._scripts = itertools.cycle(self.random.sample(scripts, len(scripts)))
        lanes = [asyncio.create_task(self._lane(0.8 * place)) for place in range(self._lanes)]
        tasks = asyncio.create_task(self._keep_asking())
        try:
            await eventually(self.at_stake)
            await asyncio.sleep(self.random.uniform(0, 0.8))
            yield
            self._calm_since = time.monotonic() if self.played.faults else 0
            tasks.cancel()
            await asyncio.gather(*lanes)
        finally:
            for task in (tasks, *lanes):
                task.cancel()
            await asyncio.wait([tasks, *lanes])

    @contextlib.contextmanager
    def fault(self, **what):
        self.played.faults.append(fault := Fault(time.monotonic(), **what))
        try:
            yield fault
        finally:
            fault.over_at = time.monotonic()

    def caller(self, kind, way=None):
        given = self._installation, self.played, next(_numbers), kind
        return FarCaller(*given, way) if way else Caller(*given)

    def in_progress(self):
        return [
            one for one in self.played.conversations if one.session_id and one.ended_at > time.monotonic()
        ]

    def at_stake(self):
        """The conversations in progress in which the client has said something that has to be stored."""
        before = time.monotonic() - GRACE_SECONDS
        return [
            one
            for one in self.in_progress()
            if any(line.role == "user" and one.consented_at < line.ended_at < before for line in one.lines)
        ]

    async def ask_for_runs(self, count, *, scheduled):
        site = self._installation
        for _ in range(count):
            utterance = Utterance(number := next(_numbers), 0, uses_tool=number % 2 == 0)
            brief, now = f"{utterance.text} {SLOWLY}", datetime.now(UTC)
            async with site.scope() as scope:
                if scheduled:
                    draft = schedules.Draft(
                        brief=brief, timing=Timing("UTC", now + timedelta(seconds=1), None)
                    )
                    await schedules.add(scope, site.agent.id, draft, now)
                else:
                    await runs.start(scope, site.agent, brief, 120)
            self.played.tasks.append(Task(utterance.marker, utterance.uses_tool))

    async def _keep_asking(self):
        for scheduled in itertools.cycle((True, False)):
            with contextlib.suppress(DatabaseAwayError):
                await self.ask_for_runs(1, scheduled=scheduled)
            await asyncio.sleep(_TASK_SECONDS)

    async def _lane(self, delay):
        await asyncio.sleep(delay)
        while not self._enough():
            script = next(self._scripts)
            caller = self.caller(script.kind, script.way)
            await caller.converse(script)
            if caller.record.dropped:
                await asyncio.sleep(2)

    def _enough(self):
        if self._calm_since is None:
            return False
        everyone = self.played.conversations
        # One that was turned away is no conversation. The bound is for a product that turns all away.
        counted = [one for one in everyone if one.session_id or not one.dropped]
        afterwards = sum(one.began_at > self._calm_since for one in everyone)
        return afterwards >= _AFTERWARDS and (len(counted) >= self._count or afterwards >= 2 * self._count)
