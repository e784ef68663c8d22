"""The functions of knowledge/sql/functions, which change without a migration."""

import asyncio
import contextlib
import shutil

import pytest

from knowledge import functions, queries
from knowledge.database import Database
from knowledge.migrate import migrate
from policy.errors import UnavailableError
from tests.rig.fixtures import new_agent
from tests.rig.home import UsedHome
from tests.rig.recall import recalled, remember
from tests.services.household import value
from voice_agent.services.backups import backup, restore

FACT = "The shop opens at nine."


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    """Within it, this process is of a release in which `search_texts` has been edited."""

    def use(folder):
        monkeypatch.setattr(functions, "FOLDER", folder)
        functions.every.cache_clear()
        queries.queries_in.cache_clear()

    @contextlib.contextmanager
    def edited(memory_text="upper(m.text)"):
        ours, theirs = functions.FOLDER, tmp_path / "functions"
        file = shutil.copytree(ours, theirs, dirs_exist_ok=True) / "search_texts.sql"
        file.write_text(file.read_text().replace("m.text", memory_text))
        use(theirs)
        try:
            yield
        finally:
            use(ours)

    return edited


@pytest.fixture
async def agent(database):
    made = await new_agent(database)
    await remember(database, made, FACT)
    return made


async def installed(database):
    count = "SELECT count(*) FROM pg_proc WHERE proname ~ $1"
    return await value(database, count, functions.INSTALLED_NAME)


async def test_an_edit_needs_no_migration_and_each_release_keeps_its_own_search(
    database, agent, next_release
):
    with next_release():
        assert await migrate(database) == []
        assert await recalled(database, agent, "shop") == [FACT.upper()]

    assert await recalled(database, agent, "shop") == [FACT]
    # A process of the older release restarts.
    await migrate(database)
    with next_release():
        assert await recalled(database, agent, "shop") == [FACT.upper()]


async def test_processes_that_start_at_once_install_an_edit_once(database, next_release):
    async with contextlib.AsyncExitStack() as stack:
        others = [await stack.enter_async_context(Database(database.url)) for _ in range(4)]
        with next_release():
            await asyncio.gather(*map(migrate, others))

    assert await installed(database) == len(functions.every()) + 1


async def test_an_edit_that_is_no_sql_stops_its_own_release_alone(database, agent, next_release):
    with next_release("upper(m.text"), pytest.raises(UnavailableError, match="unchanged"):
        await migrate(database)

    assert await recalled(database, agent, "shop") == [FACT]


async def test_a_restore_leaves_the_functions_of_the_release_that_restores(
    database, agent, next_release, tmp_path
):
    settings = UsedHome(tmp_path, DATABASE_URL=database.url).settings
    await backup.back_up(database, settings, tmp_path / "backup.zip")

    with next_release():
        await restore.restore(settings, tmp_path / "backup.zip", replace=True)

        assert await recalled(database, agent, "shop") == [FACT.upper()]
    assert await installed(database) == len(functions.every())
