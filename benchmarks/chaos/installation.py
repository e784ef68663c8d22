"""One Postgres, one LiveKit, the scripted servers, an agent with its lines, and the machines that serve it."""

import asyncio
import contextlib
import logging
import secrets

from benchmarks.chaos import programs
from benchmarks.chaos.disk import SmallDisk
from benchmarks.chaos.gateway import Gateway
from benchmarks.chaos.machine import Machine
from knowledge import accounts, agents, lines
from knowledge.database import Database
from knowledge.migrate import migrate
from knowledge.model_choices import ModelChoice, Stage
from policy import hours_text
from policy.channels import Channel
from policy.errors import UnavailableError
from policy.hours import Hours
from policy.slots import BookingRules, Service
from tests.rig.carriers.stand_in import NOWHERE
from tests.rig.home import UsedHome
from tests.rig.mcp_server import TOOLS, Desk
from tests.rig.notifications import mail_server
from tests.rig.radicale import Radicale
from tests.rig.tools import Tools
from voice_agent.conversation.sip_api import sip_api
from voice_agent.devstack import postgres
from voice_agent.runtime import addresses
from voice_agent.services import destinations

AT_ONCE = 25
LOST_SECONDS = 15
_SETTINGS = {
    "WORKER_PORT": 0,
    "WORKER_SESSIONS": AT_ONCE,
    "LOG_LEVEL": "DEBUG",
    # Shorter than the defaults, so that a run need not wait for them.
    "LOST_SECONDS": LOST_SECONDS,
    "RECONNECT_SECONDS": 8,
    # Callers who only hold the line are not to be hung up on.
    "SILENCE_SECONDS": 600,
    "DAILY_CALL_MINUTES": 100_000,
    "DAILY_TRANSFER_DIALS": 10_000,
    "QUIET_HOURS": "off",
    "CONSOLE_PORT": 0,
    # Until the gateway's stand-ins take their place.
    "TWILIO_API_URL": NOWHERE,
    "TELNYX_API_URL": NOWHERE,
}
_LINE = {
    "max_calls": AT_ONCE + 1,
    "hours": Hours(weekly=hours_text.weekly("24/7"), time_zone="UTC"),
    "booking": BookingRules(services=(Service(name="Haircut", days_ahead=365),)),
}


class Installation:
    def __init__(self, folder):
        self.folder = folder
        self.desk = Desk(folder / "desk")
        self.machines = []
        self.gateway = None
        # The first machine's spool is on it. Where there can be none, `no_disk` says why.
        self.disk = self.no_disk = None
        self._servers = UsedHome(folder / "servers").settings
        self._cleanup = contextlib.AsyncExitStack()

    @contextlib.asynccontextmanager
    async def running(self):
        async with self._cleanup:
            await self._start_servers()
            await self._populate()
            yield self

    def scope(self):
        return self.database.account(self.agent.account_id)

    async def start_postgres(self):
        return await postgres.database_url(self._servers)

    def postgres(self):
        return postgres.running(self._servers.home)

    async def stop_postgres(self):
        await postgres.stop(self._servers.home)

    async def have_machines(self, count, *, pooled=False):
        """Those that are there stay if they fit."""
        url = await self._pooled_url() if pooled else self.database.url
        if any(machine.home.variables["DATABASE_URL"] != url for machine in self.machines):
            await self._retire(0)
        await self._retire(count)
        new = [self._new_machine(url) for _ in range(count - len(self.machines))]
        await asyncio.gather(*(start() for one in new for start in (one.start_worker, one.start_runner)))

    async def open_gateway(self):
        if not self.gateway:
            gateway = Gateway(self, self._variables | {"DATABASE_URL": self.database.url})
            self.gateway = await self._cleanup.enter_async_context(gateway.running(_LINE))

    async def _retire(self, keep):
        leaving, self.machines = self.machines[keep:], self.machines[:keep]
        await asyncio.gather(*(one.drain(service) for one in leaving for service in (one.worker, one.runner)))

    def _new_machine(self, url):
        machine = Machine(
            self.folder / f"machine-{secrets.token_hex(3)}", self._variables | {"DATABASE_URL": url}
        )
        if self.disk and not self.machines:
            machine.home.root.mkdir()
            machine.spool.symlink_to(self.disk.path)
        self._cleanup.callback(machine.kill)
        self.machines.append(machine)
        return machine

    async def _pooled_url(self):
        self.pooler, url = programs.pgbouncer(self.database.url, self.folder / "servers")
        await self.start(self.pooler)
        return url

    async def start(self, program):
        self._cleanup.callback(program.kill_family)
        return await program.start()

    async def _start_servers(self):
        home = self._servers.home
        try:
            self.disk = SmallDisk(self.folder / "disk")
            self._cleanup.callback(self.disk.close)
        except UnavailableError as error:
            self.no_disk = error
        self._cleanup.push_async_callback(self.stop_postgres)
        self._cleanup.callback((await programs.valkey(self._servers)).kill_family)
        self.desk.offer({"write": TOOLS["write"]})
        self.livekit = await programs.livekit(self._servers)
        self.models = programs.scripted("models", home.log("models"))
        # What it prints is the other side's business, and is not searched for speech.
        self.mcp = programs.scripted("mcp_server", self.desk.folder / "mcp.log", self.desk.folder)
        url, *_ = await asyncio.gather(
            self.start_postgres(), *map(self.start, (self.livekit, self.models, self.mcp))
        )
        self.database = await self._cleanup.enter_async_context(Database(url, connections=3))
        self._variables = {f"VOICE_AGENT_{name}": str(value) for name, value in _SETTINGS.items()} | {
            "VOICE_AGENT_SECRET_KEY": secrets.token_hex(32),
            "LIVEKIT_URL": f"ws://127.0.0.1:{self.livekit.port}",
            "LIVEKIT_API_KEY": addresses.LOCAL_LIVEKIT_KEY,
            "LIVEKIT_API_SECRET": addresses.livekit_secret(home),
        }
        self.settings = UsedHome(self.folder / "clients", DATABASE_URL=url, **self._variables).settings

    async def _populate(self):
        await migrate(self.database)
        account = await accounts.add(self.database, "chaos", "UTC")
        choice = ModelChoice(
            provider="compatible", model="scripted", url=f"http://127.0.0.1:{self.models.port}/v1"
        )
        async with self.database.account(account.id) as scope:
            self.agent = await agents.find(scope)
            for stage in (Stage.STT, Stage.LLM, Stage.TTS, Stage.EMBEDDINGS):
                self.agent = await agents.choose_model(scope, self.agent, stage, choice)
            sealed = addresses.vault(self.settings).seal(lines.Credentials().model_dump_json())
            self.lines = {
                mode: await lines.put(
                    scope, self.agent.id, number, lines.Options(consent=mode, **_LINE), sealed
                )
                for mode, number in (("off", "+12025550100"), ("ask", "+12025550101"))
            }
        self.sip_api = await self._cleanup.enter_async_context(sip_api(self.database, self.settings))
        logging.getLogger("radicale").setLevel(logging.ERROR)
        self.mail = await self._cleanup.enter_async_context(mail_server())
        await destinations.add(self.database, self.settings, account.id, self.mail.form, operator=True)
        (folder := self.folder / "calendar").mkdir()
        self.calendar = self._cleanup.enter_context(Radicale(folder))
        await self.calendar.connect(self.database, self.settings, account.id)
        tools = Tools(self.database, self.settings, self.agent)
        await tools.add("desk", f"http://127.0.0.1:{self.mcp.port}/mcp")
        await tools.allow(
            "desk/write", [Channel.OWNER_VOICE, Channel.PHONE, Channel.SCHEDULED], approval=False
        )
