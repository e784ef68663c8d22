"""Conversations on a virtual clock, in rooms that exist only in memory."""

import contextlib
import logging
from urllib.parse import urlsplit

import pytest
from pydantic import SecretStr

from tests.rig.fake_livekit.server import FakeLiveKit
from tests.rig.fixtures import owner_of
from tests.rig.home import UsedHome
from tests.rig.proxy import Proxy
from voice_agent.conversation import invitation
from voice_agent.runtime import logs, processes


class Simulation:
    """It stands where `site` does, with the default times."""

    def __init__(self, home, clock, livekit, stack):
        self.home, self.clock, self.livekit, self._stack = home, clock, livekit, stack
        self.configure()

    def configure(self, **settings):
        """For the sessions that begin from now on."""
        self.home.variables |= {f"VOICE_AGENT_{name.upper()}": str(value) for name, value in settings.items()}
        self.livekit.settings = self.home.settings

    def serve_local_models(self, models):
        """These scripted models stand in for the local model server."""
        processes.announce(self.home.settings.home, "models", port=urlsplit(models.url).port)

    def proxy(self):
        """It stands between Postgres and the sessions that begin from now on."""
        proxy = self._stack.enter_context(contextlib.closing(Proxy(self.home.variables["DATABASE_URL"])))
        self.livekit.settings = self.home.settings.model_copy(update={"database_url": SecretStr(proxy.url)})
        return proxy


@contextlib.contextmanager
def _logged_as_a_worker_does(file):
    with contextlib.closing(logging.FileHandler(file)) as handler:
        handler.addFilter(logs.WithoutSpeech())
        logging.root.addHandler(handler)
        yield
        logging.root.removeHandler(handler)


@pytest.fixture
async def simulation(tmp_path, database, clock, caplog):
    caplog.set_level(logging.DEBUG, "voice_agent")
    with contextlib.ExitStack() as stack:
        stack.enter_context(_logged_as_a_worker_does(tmp_path / "worker.out"))
        async with FakeLiveKit(await invitation.dispatch_name(database)) as livekit:
            home = UsedHome(
                tmp_path,
                DATABASE_URL=database.url,
                LIVEKIT_URL=livekit.url,
                LIVEKIT_API_KEY=livekit.key,
                LIVEKIT_API_SECRET=livekit.secret,
                VOICE_AGENT_QUIET_HOURS="off",
            )
            yield Simulation(home, clock, livekit, stack)
    # A job and an event emitter both catch what goes wrong in them, so a fault may show nowhere else.
    ours = [
        one
        for one in caplog.get_records("call")
        if one.name.startswith("voice_agent.") or one.name == "livekit"
    ]
    assert not [one.getMessage() for one in ours if one.levelno >= logging.ERROR]


@pytest.fixture
async def owner(simulation, models):
    async with owner_of(simulation.home, models) as owner:
        yield owner
