import contextlib

import pytest

from knowledge.database import Database
from tests.rig.home import UsedHome
from tests.services.household import Household


@pytest.fixture
async def household(database, home, agent):
    return await Household(database, home, agent).populated()


@pytest.fixture
async def elsewhere(cluster, tmp_path):
    """Another home, with an empty database of its own."""
    url = await cluster.create()
    async with contextlib.AsyncExitStack() as stack:
        used = UsedHome(tmp_path / "elsewhere", DATABASE_URL=url)
        used.database = await stack.enter_async_context(Database(url))
        yield used
