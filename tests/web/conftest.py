import pytest

from tests.rig import firefox
from tests.rig.console import console_of


@pytest.fixture(scope="session", autouse=True)
def _firefox_is_ended():
    with firefox.running:
        yield


@pytest.fixture
async def console(work, models):
    async with console_of(work.database.url, work.settings, work.agent) as console:
        console.models = models
        yield console
