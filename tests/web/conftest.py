import pytest

from tests.rig.console import console_of


@pytest.fixture
async def console(work, models):
    async with console_of(work.database.url, work.settings, work.agent) as console:
        console.models = models
        yield console
