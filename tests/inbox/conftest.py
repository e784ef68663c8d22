import pytest

from tests.rig.inbox import Practice


@pytest.fixture
async def practice(database, home, agent):
    practice = Practice(database, home.settings, agent)
    await practice.add_line(consent="ask")
    return practice
