import logging

import pytest

from tests.rig.carriers import Telnyx, Tunnel, Twilio
from tests.rig.carriers.running_line import NUMBER, RunningLine, serving


@pytest.fixture(params=["twilio", "telnyx"])
def name(request):
    """A test for one carrier alone has its own parameter of this name."""
    return request.param


@pytest.fixture
async def carrier(name, tmp_path, caplog):
    async with (
        Tunnel(tmp_path, "/phone") as tunnel,
        {"twilio": Twilio, "telnyx": Telnyx}[name](tunnel) as carrier,
    ):
        yield carrier
    # An exception in a handler or a task is only logged.
    assert not [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR]


@pytest.fixture
async def server(carrier):
    async with serving(carrier) as server:
        yield server


@pytest.fixture
async def line(carrier, server):
    async with RunningLine(carrier, server, await carrier.set_up(NUMBER)) as line:
        assert line.states == [None]
        yield line
