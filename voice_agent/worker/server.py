"""The worker: it registers with LiveKit, takes jobs, and drains."""

import asyncio
import contextlib
import logging
import math
import signal
import sys
from collections.abc import Iterable
from functools import partial
from typing import NoReturn

from aiohttp import web
from livekit.agents import NOT_GIVEN, AgentServer, JobRequest

from knowledge.database import Database
from knowledge.erasures.log import keep_copying
from knowledge.journal.recovery import keep_recovering
from policy.errors import UnavailableError
from telephony.livekit_client import livekit_client
from voice_agent.conversation.invitation import dispatch_name
from voice_agent.models import livekit_internals
from voice_agent.runtime import environment, loopback, processes
from voice_agent.runtime.addresses import LiveKit
from voice_agent.runtime.settings import Settings
from voice_agent.worker import job
from voice_agent.worker.capacity import Capacity
from voice_agent.worker.declined import Declined
from voice_agent.worker.usage import SAMPLE_SECONDS

logger = logging.getLogger(__name__)

HEALTH_PORT = 8081
# LiveKit prefers workers that report less. It offers no job once all report 0.7 or more, and then nobody would tell
# the caller. For the same reason a worker never says that it is unavailable, as `AgentServer.drain` would.
_MOST_LOAD_WITH_ROOM, _LOAD_WHEN_FULL = 0.4, 0.69
_DRAIN_LOOK_SECONDS = 0.1


class Worker:
    def __init__(
        self, settings: Settings, database: Database, livekit: LiveKit, plugins: Iterable[str]
    ) -> None:
        """`plugins` are those that agents have chosen. No call is to wait for their import."""
        self._settings = settings
        self._database = database
        self._registered = asyncio.Event()
        self._livekit = livekit
        self._load = 0.0
        self._capacity = Capacity(
            settings, database, lambda: {one.job.id for one in self._server.active_jobs}
        )
        self._drain = asyncio.Event()
        self._quit = asyncio.Event()
        environment.configure_livekit_agents(audio_turn_detector=settings.turn_detector == "audio")
        local = livekit.url.startswith((f"ws://{loopback.HOST}", "ws://localhost"))
        self._server = AgentServer(
            ws_url=livekit.url,
            api_key=livekit.key,
            api_secret=livekit.secret,
            http_proxy=None if local else NOT_GIVEN,
            # Its own health server says 200 before it has registered; nobody is told this port.
            host=loopback.HOST,
            port=0,
            load_fnc=lambda: self._load,
            # `_on_request` decides.
            load_threshold=math.inf,
            num_idle_processes=1,
            initialize_process_timeout=120,
            shutdown_process_timeout=30,
            # The only bound on what a provider's native library reads, such as Azure's recogniser.
            job_memory_limit_mb=settings.session_memory_mb,
            max_retry=sys.maxsize,
            setup_fnc=partial(job.prepare, settings.with_database(database.url)),
            preload_modules=[*(f"livekit.plugins.{name}" for name in plugins), "voice_agent.worker.preload"],
            log_level=settings.log_level,
        )
        self._server.on("worker_registered", lambda *_: self._registered.set())

    async def run(self) -> None:
        """SIGTERM lets sessions finish. SIGINT, or a second signal, ends them now."""
        async with livekit_client(self._livekit.url, self._livekit.key, self._livekit.secret) as livekit:
            self._declined = Declined(self._settings, self._database, livekit)
            async with contextlib.aclosing(self._declined):
                await self._serve()

    async def _serve(self) -> None:
        loop = asyncio.get_running_loop()
        loop.add_signal_handler(signal.SIGTERM, self._on_terminate)
        loop.add_signal_handler(signal.SIGINT, self._on_interrupt)
        name = await dispatch_name(self._database)
        self._server.rtc_session(
            job.enter, agent_name=name, on_request=self._on_request, on_session_end=job.finish
        )
        health = await self._serve_health()
        settings = self._settings
        recovering = asyncio.create_task(
            keep_recovering(self._database, settings.home.spool, settings.lost_seconds)
        )
        copying = asyncio.create_task(keep_copying(self._database, settings.home.erasures))
        measuring = asyncio.create_task(self._keep_measuring())
        serving, leaving = asyncio.create_task(self._server.run()), asyncio.create_task(self._leave())
        try:
            await asyncio.wait([serving, leaving], return_when=asyncio.FIRST_COMPLETED)
            if serving.done():
                serving.result()
        finally:
            await self._server.aclose()
            for task in (recovering, copying, measuring, serving, leaving):
                task.cancel()
            await health.cleanup()

    @property
    def state(self) -> str:
        if self._drain.is_set():
            return "draining"
        return (
            "registered"
            if self._registered.is_set() and not livekit_internals.is_connecting(self._server)
            else "connecting"
        )

    async def _leave(self) -> None:
        await self._drain.wait()
        self._capacity.draining = True
        logger.info("Draining %d sessions", self._capacity.sessions.total)
        if self._registered.is_set():
            await self._report_load()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(self._settings.drain_seconds):
                while self._capacity.sessions.total and not self._quit.is_set():
                    await asyncio.sleep(_DRAIN_LOOK_SECONDS)

    async def _keep_measuring(self) -> NoReturn:
        await self._registered.wait()
        while True:
            await asyncio.sleep(SAMPLE_SECONDS)
            self._capacity.sample(livekit_internals.job_processes(self._server))
            await self._report_load()

    async def _report_load(self) -> None:
        """Of several LiveKit servers, only the one whose workers report the most room is asked for a job."""
        taken = self._capacity.sessions.total / self._settings.worker_sessions
        load = _LOAD_WHEN_FULL if self._capacity.why_full() else _MOST_LOAD_WITH_ROOM * taken
        if load != self._load:
            self._load = load
            await livekit_internals.report_load(self._server)

    async def _serve_health(self) -> web.AppRunner:
        async def answer(_: web.Request) -> web.Response:
            body = {
                "state": self.state,
                "sessions": self._capacity.sessions.total,
                "full": self._capacity.why_full(),
                "turned_away": self._declined.turned_away,
            }
            return web.json_response(body, status=200 if self.state == "registered" else 503)

        app = web.Application()
        app.add_routes([web.get("/", answer), web.get("/healthz", answer)])
        runner = web.AppRunner(app, access_log=None)
        await runner.setup()
        host, port = self._settings.worker_host, self._settings.worker_port
        try:
            try:
                await web.TCPSite(runner, host, HEALTH_PORT if port is None else port).start()
            except OSError:
                if port is not None:
                    raise
                await web.TCPSite(runner, host, 0).start()
        except OSError as error:
            raise UnavailableError(
                f"The health check cannot listen on {host}:{port or 0} ({error.strerror}).",
                "Change VOICE_AGENT_WORKER_HOST or VOICE_AGENT_WORKER_PORT.",
            ) from error
        port = runner.addresses[0][1]
        processes.announce(self._settings.home, "worker", port=port)
        logger.info("The health check is at http://%s:%d/healthz", host, port)
        return runner

    async def _on_request(self, request: JobRequest) -> None:
        room, metadata = request.room.name, request.job.metadata
        if full := await self._capacity.reserve(request.id, metadata, room):
            # LiveKit then asks another worker.
            await request.reject(terminate=False)
            self._declined.follow(room, metadata, full)
            return
        with self._capacity.launching(request.id):
            await request.accept()
        await self._report_load()

    def _on_terminate(self) -> None:
        if self._drain.is_set():
            self._quit.set()
        self._drain.set()

    def _on_interrupt(self) -> None:
        self._drain.set()
        self._quit.set()
