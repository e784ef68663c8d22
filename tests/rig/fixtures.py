import asyncio
import contextlib
import os
import signal
import uuid
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import aiohttp
import asyncpg
import pytest

from knowledge import accounts, agents, key_grants
from knowledge.database import Database
from knowledge.migrate import migrate
from knowledge.model_choices import Stage
from tests.rig.home import UsedHome
from tests.rig.internet import Internet
from tests.rig.learning import Learner
from tests.rig.mcp_http import served
from tests.rig.mcp_server import Desk
from tests.rig.models import ScriptedModels
from tests.rig.owner import Owner
from tests.rig.providers.server import isolate
from tests.rig.proxy import Proxy
from tests.rig.runs import Work
from tests.rig.tools import Tools
from tests.rig.waiting import eventually
from voice_agent.devstack import postgres, service_specs
from voice_agent.devstack.service_specs import Service
from voice_agent.devstack.stack import Stack
from voice_agent.runtime import addresses, processes


def run(coroutine):
    """For fixtures that outlive a test's loop. It leaves that loop the current one."""
    with contextlib.closing(asyncio.new_event_loop()) as loop:
        return loop.run_until_complete(coroutine)


class Cluster:
    def __init__(self, home):
        self.home = home
        self.url = run(postgres.database_url(home.settings))

    async def execute(self, statement, url=None):
        connection = await asyncpg.connect(url or self.url)
        await connection.execute(statement)
        await connection.close()

    async def relax(self):
        # Its data need not outlast a power cut, nor its password an attack.
        for setting in ("fsync = off", "full_page_writes = off", "scram_iterations = 1"):
            await self.execute(f"ALTER SYSTEM SET {setting}")
        await self.execute(
            "SELECT pg_reload_conf(); SET scram_iterations = 1;"
            f"ALTER ROLE CURRENT_USER PASSWORD '{urlsplit(self.url).password}'"
        )

    async def create(self, template="migrated", name=None):
        name = name or f"test_{uuid.uuid4().hex}"
        await self.execute(f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY file_copy")
        url = self.url.replace("/postgres?", f"/{name}?")
        if template == "migrated":
            # Each copy is an installation of its own, or one's worker would get another's jobs.
            await self.execute("UPDATE installation SET id = gen_random_uuid()", url)
        return url


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    async def make_template():
        await made.relax()
        async with Database(await made.create("template0", "migrated")) as database:
            await migrate(database)

    made = Cluster(UsedHome(tmp_path_factory.mktemp("cluster")))
    run(make_template())
    yield made
    run(postgres.stop(made.home.settings.home))


@pytest.fixture
async def database(cluster):
    url = await cluster.create()
    async with Database(url, connections=4) as database:
        yield database
    await cluster.execute(f"DROP DATABASE {url.rpartition('/')[2].partition('?')[0]} WITH (FORCE)")


async def new_agent(database, models=None, granted=True):
    """The default agent of a new account, with every stage on these scripted models.

    A database's first account is the operator's. A later one is `granted` the environment's keys.
    """
    account = await accounts.add(database, uuid.uuid4().hex, "Europe/Berlin")
    if granted and not account.is_operator:
        await key_grants.grant(database, account.id)
    async with database.account(account.id) as scope:
        agent = await agents.find(scope)
        for stage in (Stage.STT, Stage.LLM, Stage.TTS, Stage.EMBEDDINGS) if models else ():
            agent = await agents.choose_model(scope, agent, stage, models.choice())
    return agent


@pytest.fixture
async def agent(database):
    return await new_agent(database)


@pytest.fixture
def proxy(database):
    with contextlib.closing(Proxy(database.url)) as proxy:
        yield proxy


@pytest.fixture
async def models():
    async with ScriptedModels() as models:
        yield models


@pytest.fixture
def home(tmp_path, database):
    """A home on the tests' Postgres."""
    used = UsedHome(tmp_path, DATABASE_URL=database.url)
    yield used
    if any((used.root / "run").glob("*.json")):
        used.stop()


@pytest.fixture
def empty_home(tmp_path):
    used = UsedHome(tmp_path)
    yield used
    used.stop()


@pytest.fixture(scope="session")
def livekit(cluster):
    """The variables that lead to one real LiveKit server."""
    settings = cluster.home.settings
    stack = Stack(settings, [Service.LIVEKIT])
    run(stack.start())
    server = addresses.running_livekit(settings)
    yield {"LIVEKIT_URL": server.url, "LIVEKIT_API_KEY": server.key, "LIVEKIT_API_SECRET": server.secret}
    run(stack.stop())


async def registered(home):
    record = processes.find(home.settings.home, Service.WORKER)
    return record is not None and await service_specs.is_ready(record, home.settings)


async def health(home):
    """The status and the body of its worker's health check."""
    record = processes.find(home.settings.home, Service.WORKER)
    async with aiohttp.request("GET", f"http://127.0.0.1:{record.port}/healthz") as answer:
        return answer.status, await answer.json()


@contextlib.contextmanager
def _site(folder, cluster, **variables):
    """A worker that logs at DEBUG and is traced, with a proxy between it and Postgres."""
    url = run(cluster.create())
    home = UsedHome(
        folder,
        DATABASE_URL=url,
        VOICE_AGENT_LOG_LEVEL="DEBUG",
        VOICE_AGENT_WORKER_PORT="0",
        VOICE_AGENT_WORKER_SESSIONS="30",
        # Long enough for a busy machine, so that no test depends on how fast recall is.
        VOICE_AGENT_RECALL_DEADLINE_MS="1000",
        **variables,
    )
    with contextlib.closing(Proxy(url)) as proxy:
        (temporary := home.folder / "tmp").mkdir()
        traced = {
            "PYTHONPATH": f"{Path(__file__).with_name('traced')}:{Path(__file__).parents[2]}",
            "SPAN_FILE": str(home.folder / "spans"),
        }
        worker = home.start("worker", "--no-start", DATABASE_URL=proxy.url, TMPDIR=str(temporary), **traced)
        try:
            run(eventually(lambda: registered(home), 120))
            yield SimpleNamespace(home=home, proxy=proxy, worker=worker)
        finally:
            worker.send_signal(signal.SIGINT)
            worker.wait(60)


@pytest.fixture(scope="session")
def site(tmp_path_factory, cluster, livekit):
    """One worker for nearly all tests of rooms."""
    with _site(
        tmp_path_factory.mktemp("site"),
        cluster,
        VOICE_AGENT_RECONNECT_SECONDS="6",
        VOICE_AGENT_QUIET_HOURS="off",
        VOICE_AGENT_ANSWER_SECONDS="6",
        VOICE_AGENT_SILENCE_SECONDS="14",
        VOICE_AGENT_RING_SECONDS="20",
        VOICE_AGENT_TRANSFER_SECONDS="3",
        VOICE_AGENT_TOOL_DEADLINE_SECONDS="30",
        # So that a busy machine puts no holding phrase into a transcript, and a test may hold a model up.
        VOICE_AGENT_HOLDING_PHRASE_SECONDS="300",
        VOICE_AGENT_MODEL_DEADLINE_SECONDS="60",
        **livekit,
    ) as running:
        yield running


@contextlib.asynccontextmanager
async def owner_of(home, models):
    async with Database(home.variables["DATABASE_URL"]) as database:
        agent = await new_agent(database, models)
        async with contextlib.aclosing(Owner(database, home.settings, agent, models)) as owner:
            yield owner


@pytest.fixture
async def owner(site, models):
    async with owner_of(site.home, models) as owner:
        yield owner


@pytest.fixture(scope="session", autouse=True)
def _no_real_provider(tmp_path_factory):
    """No test may reach a developer's own model, database or LiveKit by accident."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            ours = name.startswith(("OPENAI_", "LIVEKIT_", "VOICE_AGENT_", "DATABASE_URL", "OTEL_"))
            if ours and name != "VOICE_AGENT_CACHE":
                patch.delenv(name)
        isolate(patch, tmp_path_factory.mktemp("cloud"))
        patch.setenv("no_proxy", "127.0.0.1,localhost")
        yield


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path / "desk")


@pytest.fixture
async def desk_url(desk):
    async with served(desk) as url:
        yield url


@pytest.fixture
def tools(database, home, agent):
    return Tools(database, home.settings, agent)


@pytest.fixture
async def work(database, home, models):
    return Work(database, home.settings, await new_agent(database, models))


@pytest.fixture
def learner(work):
    return Learner(work)


@pytest.fixture
def internet(monkeypatch):
    return Internet(monkeypatch)
