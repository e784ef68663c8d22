"""Counts a worker's sessions from the moment that it says yes, and asks `policy.capacity` about the next."""

import asyncio
import contextlib
import math
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass

from knowledge import agents, sessions
from knowledge.database import Database
from knowledge.model_choices import Stage
from policy.capacity import Full, Limits, Sessions, why_full, why_not_local
from policy.channels import PHONE_CHANNELS
from policy.errors import VoiceAgentError
from telephony import inbound
from telephony.trunks import LINE_PREFIX
from voice_agent.models.keys import Keys
from voice_agent.models.selection import LOCAL, pipeline, select
from voice_agent.runtime.settings import Settings
from voice_agent.worker.usage import SAMPLE_SECONDS, WINDOW, UsageMeter

# By then the session has joined, and what it costs other processes is in the meter's average.
_JOINING_SECONDS = 2 + WINDOW * SAMPLE_SECONDS
# A slow database keeps no call waiting. The call then counts as one on hosted models.
_LOOKUP_SECONDS = 0.3
_CORES_FOR_A_LOCAL_SESSION = 4
# So that an owner can be talking while their agent places a call.
_LEAST_LOCAL_SESSIONS = 2


@dataclass
class _Job:
    local: asyncio.Task[bool]
    # Infinite while it has no process.
    launched_at: float = math.inf

    @property
    def joined(self) -> bool:
        return time.monotonic() - self.launched_at > _JOINING_SECONDS


class Capacity:
    def __init__(
        self, settings: Settings, database: Database, running: Callable[[], Collection[str]]
    ) -> None:
        """`running` gives the ids of the jobs that have a process."""
        self.draining = False
        self._settings = settings
        self._database = database
        self._running = running
        self._meter = UsageMeter()
        self._jobs: dict[str, _Job] = {}

    @property
    def sessions(self) -> Sessions:
        running = self._running()
        self._jobs = {
            job_id: job
            for job_id, job in self._jobs.items()
            if job_id in running or job.launched_at == math.inf
        }
        return Sessions(len(self._jobs), sum(not job.joined for job in self._jobs.values()))

    def why_full(self) -> Full | None:
        return Full.DRAINING if self.draining else why_full(self.sessions, self._meter.usage(), self._limits)

    async def reserve(self, job_id: str, metadata: str, room: str) -> Full | None:
        """None if the job now counts. It is then to be launched inside `launching`."""
        if full := self.why_full():
            return full
        # It counts before anything is awaited, so that calls which come together see each other.
        earlier = [job.local for job in self._jobs.values()]
        local = asyncio.create_task(self._uses_local_models(metadata, room))
        self._jobs[job_id] = _Job(local)
        if why_not_local(sum(not one.done() or _is_true(one) for one in earlier), self._limits):
            await asyncio.wait([local, *earlier], timeout=_LOOKUP_SECONDS)
        if _is_true(local) and (full := why_not_local(sum(map(_is_true, earlier)), self._limits)):
            del self._jobs[job_id]
        return full

    @property
    def _limits(self) -> Limits:
        settings = self._settings
        by_cores = max(_LEAST_LOCAL_SESSIONS, int(self._meter.cores // _CORES_FOR_A_LOCAL_SESSION))
        share = None if settings.worker_cpu_percent == "off" else settings.worker_cpu_percent / 100
        return Limits(settings.worker_sessions, settings.local_sessions or by_cores, share)

    @contextlib.contextmanager
    def launching(self, job_id: str) -> Iterator[None]:
        try:
            yield
        finally:
            # From now on it counts only while it has a process.
            self._jobs[job_id].launched_at = time.monotonic()

    def sample(self, processes: Mapping[int, str | None]) -> None:
        """For the id of each process, its job's."""
        joined = {job_id for job_id, job in self._jobs.items() if job.joined}
        self._meter.sample({pid: job_id in joined for pid, job_id in processes.items()})

    async def _uses_local_models(self, metadata: str, room: str) -> bool:
        """The local voice and embedder do not count: they are quick, and show in the processors' load."""
        try:
            if metadata.startswith(LINE_PREFIX):
                line = await inbound.line_of(self._database, metadata)
                account_id, agent_id, by_phone = line.account_id, line.agent_id, True
            elif session := await sessions.invited_by(self._database, metadata, room):
                account_id, agent_id = session.account_id, session.agent_id
                by_phone = session.channel in PHONE_CHANNELS
            else:
                return False
            async with self._database.account(account_id) as scope:
                agent, keys = await agents.find(scope, agent_id), await Keys.load(scope, self._settings)
        except VoiceAgentError:
            # The job meets the same error, and tells the caller.
            return False
        selection = (pipeline if by_phone else select)(agent.models, keys)
        return any(selection[stage][0].provider == LOCAL for stage in {Stage.STT, Stage.LLM} & set(selection))


def _is_true(lookup: asyncio.Task[bool]) -> bool:
    return lookup.done() and not lookup.cancelled() and not lookup.exception() and lookup.result()
