import asyncio

import pytest

from tests.rig.network import Network
from tests.rig.registered import WatchedLine
from tests.rig.registrar import Registrar
from voice_agent.devstack import sip_client
from voice_agent.runtime.settings import from_environment


@pytest.fixture(scope="session")
def built():
    return asyncio.run(sip_client.install(from_environment()))


@pytest.fixture
def network():
    with Network() as network:
        yield network


@pytest.fixture
def program(built, network, tmp_path):
    return network.program(built, tmp_path)


@pytest.fixture
async def registrar(network, tmp_path):
    async with Registrar(tmp_path, network) as registrar:
        yield registrar


@pytest.fixture
def line_at(program, registrar):
    def line(transport="udp", timing=None, user="agent", password=registrar.password, **changes):
        return WatchedLine(program, registrar.registration(user, transport, **changes), password, timing)

    return line


@pytest.fixture
async def line(line_at):
    async with line_at() as line:
        assert line.states == [None]
        yield line
