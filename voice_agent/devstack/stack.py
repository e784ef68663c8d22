"""The services of one home: starts those that are missing, keeps them running, and stops its own."""

import asyncio
import contextlib
import os
import signal
import subprocess
from collections.abc import AsyncIterator, Collection, Sequence
from pathlib import Path
from typing import NoReturn

from knowledge.model_choices import Stage
from policy.errors import RefusedError, UnavailableError, VoiceAgentError
from voice_agent.devstack import children, livekit_server, locks, postgres, service_specs
from voice_agent.devstack.provisions import install_models
from voice_agent.devstack.service_specs import Launch, Service
from voice_agent.models.local import catalog
from voice_agent.runtime import addresses, processes
from voice_agent.runtime.home import Home
from voice_agent.runtime.progress import last_line, say
from voice_agent.runtime.settings import Settings
from voice_agent.runtime.task_group import task_group

DEV = "dev"
# A command that started services for its own duration.
HOST = "host"
_READY_SECONDS = 300
_STOP_SECONDS = 20
_STARTS = 3
# They share their state, so they start together, in this order.
_LIVEKITS = (Service.VALKEY, Service.LIVEKIT, Service.SIP)
# In the order in which they stop. The worker's goodbyes pass through the gateway.
_CLIENTS = (Service.CONSOLE, Service.WORKER, Service.GATEWAY, Service.RUNNER)
_STOP_ORDER = (*_CLIENTS, Service.MODELS, *reversed(_LIVEKITS))

LocalModels = Sequence[tuple[Stage, str]]


class Stack:
    def __init__(self, settings: Settings, wanted: Collection[Service], models: LocalModels = ()) -> None:
        self._settings = settings
        self._home = settings.home
        self._models = models
        wanted = {*wanted, Service.VALKEY} if Service.LIVEKIT in wanted else wanted
        unneeded = set(_LIVEKITS) if settings.livekit_url else set()
        if not catalog.has_libraries(Stage.TTS):
            unneeded.add(Service.MODELS)
        self._wanted = [service for service in Service if service in wanted and service not in unneeded]
        self._children: dict[Service, subprocess.Popen[bytes]] = {}
        self._addresses: tuple[str, addresses.LiveKit | None] | None = None

    @property
    def started_any(self) -> bool:
        return bool(self._children)

    async def start(self, *, leave_to_dev: bool = False) -> None:
        """Returns when every wanted service is ready, whoever started it."""
        if leave_to_dev:
            await self._wait_for_dev()
        async with locks.held(self._home.run / "stack.lock", "another command that is starting services"):
            await install_models(self._settings, self._models)
            database_url = await postgres.database_url(self._settings)
            async with task_group() as group:
                # The models load while LiveKit starts, or is still being installed.
                if Service.MODELS in self._wanted:
                    group.create_task(self._ensure(Service.MODELS, database_url))
                first = [service for service in self._wanted if service in _LIVEKITS]
                if not all(processes.find(self._home, service) for service in first[:2]):
                    for service in reversed(first):
                        await self._stop(service)
                for service in first:
                    await self._ensure(service, database_url)
                await self._follow_addresses(database_url)
                for service in self._wanted:
                    if service not in (*first, Service.MODELS):
                        group.create_task(self._ensure(service, database_url))

    async def add(self, service: Service) -> None:
        """Starts one more, which nothing waits for. From now on it is supervised too."""
        self._wanted.append(service)
        async with locks.held(self._home.run / "stack.lock", "another command that is starting services"):
            await self._spawn_if_missing(service, await postgres.database_url(self._settings))

    async def supervise(self) -> NoReturn:
        pause = 1.0
        while True:
            await asyncio.sleep(pause)
            stopped = [str(service) for service in self._wanted if not processes.find(self._home, service)]
            if not self._settings.database_url and not postgres.running(self._home):
                stopped.append("postgres")
            if not stopped:
                continue
            say(
                f"Starting again what has stopped: {', '.join(stopped)}. Logs are in {self._home.folder('logs')}."
            )
            try:
                await self.start()
                pause = 1.0
            except VoiceAgentError as error:
                say(str(error))
                pause = min(2 * pause, 30)

    async def supervise_then_drain(self, asked: asyncio.Event) -> None:
        """Returns once it was asked to, and the calls and a backup in hand have finished."""
        async with task_group() as group:
            supervising = group.create_task(self.supervise())
            await asked.wait()
            supervising.cancel()
        say("Letting live calls finish.")
        seconds = self._settings.drain_seconds + _STOP_SECONDS
        async with task_group() as group:
            for service in (Service.WORKER, Service.GATEWAY):
                for record in processes.running(self._home, service):
                    own = service in self._children and self._children[service].pid == record.pid
                    if own and (process := record.process()):
                        group.create_task(children.end(process, signal.SIGTERM, seconds))
        async with locks.held(backup_lock(self._home), "a backup"):
            return

    async def stop(self) -> None:
        # The worker first: its sessions still need the others to store their last words.
        for service in _STOP_ORDER:
            await self._stop(service)

    async def _wait_for_dev(self) -> None:
        """A `dev` that is running starts whatever is missing, and its services outlive this command."""
        said = False
        while processes.find(self._home, DEV) and not all(
            processes.find(self._home, s) for s in self._wanted
        ):
            if not said:
                say("Waiting for `dev` to start its services.")
            said = True
            await asyncio.sleep(0.2)

    async def _ensure(self, service: Service, database_url: str) -> None:
        for _ in range(_STARTS):
            await self._spawn_if_missing(service, database_url)
            if await self._became_ready(service):
                return
        log = self._home.log(service)
        raise UnavailableError(f"The {service} service did not start ({last_line(log)}).", f"See {log}.")

    async def _spawn_if_missing(self, service: Service, database_url: str) -> None:
        if not processes.find(self._home, service):
            await self._stop(service)
            launch = await self._launch(service, database_url)
            child = children.spawn(launch.command, launch.environment, self._home.log(service))
            self._children[service] = child
            processes.announce(self._home, service, child.pid, launch.port)

    async def _became_ready(self, service: Service) -> bool:
        try:
            async with asyncio.timeout(_READY_SECONDS):
                while records := processes.running(self._home, service):
                    if any([await service_specs.is_ready(record, self._settings) for record in records]):
                        return True
                    await asyncio.sleep(0.1)
        except TimeoutError:
            log = self._home.log(service)
            raise UnavailableError(
                f"The {service} service is not ready ({last_line(log)}).", f"See {log}."
            ) from None
        return False

    async def _launch(self, service: Service, database_url: str) -> Launch:
        if service is Service.VALKEY:
            return service_specs.valkey(
                self._settings, await service_specs.install_valkey(self._settings.cache)
            )
        if service is Service.SIP:
            return service_specs.sip(self._settings)
        if service is Service.LIVEKIT:
            return service_specs.livekit(self._settings, await livekit_server.install(self._settings))
        if service is Service.MODELS:
            # One of each stage is loaded ahead; any other when it is first used.
            return service_specs.models(self._settings, list(dict(reversed(self._models)).items()))
        return service_specs.python_service(service, self._settings, database_url)

    async def _follow_addresses(self, database_url: str) -> None:
        """A server that came back on another port leaves its clients behind, so they start again too."""
        current = (database_url, addresses.livekit(self._settings))
        if self._addresses not in (None, current):
            for service in _CLIENTS:
                await self._stop(service)
        self._addresses = current

    async def _stop(self, service: Service) -> None:
        if (child := self._children.pop(service, None)) is None:
            return
        for record in processes.running(self._home, service):
            if record.pid == child.pid:
                await _end(record)
        # What a service that crashed had started is still in its process group.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()


@contextlib.asynccontextmanager
async def as_dev(settings: Settings) -> AsyncIterator[None]:
    """Be this home's one `dev`, which takes the embedded Postgres with it when it ends.

    LiveKit takes the longest to install, so that begins now, and goes on beside Postgres and the models.
    """
    async with locks.held(settings.home.run / "dev.lock", "another `dev`"):
        if other := processes.find(settings.home, DEV):
            raise RefusedError(
                f"`dev` is already running for this home, as process {other.pid}.",
                "Use that one, end it with `voice-agent stop`, or set another VOICE_AGENT_HOME.",
            )
        processes.announce(settings.home, DEV)
    try:
        async with task_group() as group:
            if not settings.livekit_url:
                group.create_task(livekit_server.install(settings))
                group.create_task(service_specs.install_valkey(settings.cache))
            yield
    finally:
        await postgres.stop(settings.home)


@contextlib.asynccontextmanager
async def all_services(settings: Settings, models: LocalModels, *, sip: bool = False) -> AsyncIterator[Stack]:
    stack = Stack(settings, [*service_specs.USUAL, Service.CONSOLE, *([Service.SIP] if sip else [])], models)
    try:
        await stack.start()
        await stack.add(Service.GATEWAY)
        yield stack
    finally:
        await stack.stop()


def backup_lock(home: Home) -> Path:
    return home.run / "backup.lock"


async def start_postgres_between_backups(settings: Settings) -> None:
    """One that a daily backup started would end with that backup's unit, in the middle of a call."""
    async with locks.held(backup_lock(settings.home), "a backup"):
        await postgres.database_url(settings)


@contextlib.asynccontextmanager
async def postgres_left_as_found(settings: Settings) -> AsyncIterator[None]:
    home = settings.home
    was_running = postgres.running(home) is not None
    try:
        yield
    finally:
        others = [record for service in (DEV, HOST, *Service) for record in processes.running(home, service)]
        if not was_running and all(record.pid == os.getpid() for record in others):
            await postgres.stop(home)


@contextlib.asynccontextmanager
async def ensure_running(
    settings: Settings, wanted: Collection[Service], models: LocalModels, *, supervised: bool = False
) -> AsyncIterator[None]:
    """The home's running services. Those that are missing are started, and stopped when nobody uses them."""
    home = settings.home
    users = home.run / "users.lock"
    stack = Stack(settings, wanted, models)
    processes.announce(home, HOST)
    try:
        async with locks.held(users, "another command that is stopping services", shared=True):
            await stack.start(leave_to_dev=True)
            supervising = asyncio.create_task(stack.supervise()) if supervised and stack.started_any else None
            try:
                yield
            finally:
                if supervising:
                    supervising.cancel()
        if stack.started_any:
            async with locks.held(users, "other commands that use this one's services"):
                await stack.stop()
    finally:
        await stack.stop()


async def stop_everything(settings: Settings) -> list[str]:
    """End what this home has running, and return the names. Supervisors go first, or they would restart it."""
    order = (DEV, HOST, *_STOP_ORDER)
    records = [record for service in order for record in processes.running(settings.home, service)]
    names = [record.service for record in records if record.service != HOST]
    if postgres.running(settings.home):
        names.append("postgres")
    for record in records:
        await _end(record)
    await postgres.stop(settings.home)
    return names


async def _end(record: processes.Running) -> None:
    if not (process := record.process()):
        return
    if record.service in _LIVEKITS:
        # They hold nothing on disk, and if asked politely wait for every room to empty.
        await children.end(process, signal.SIGKILL, _STOP_SECONDS)
    elif record.service in (DEV, HOST):
        await children.end(process, signal.SIGINT, 4 * _STOP_SECONDS)
    else:
        await children.end(process, signal.SIGINT, _STOP_SECONDS)
