"""What a restore knows of the time after its backup."""

import json
from datetime import UTC, datetime, timedelta

from knowledge.erasures import log
from tests.services.household import ANN, LINE, value
from voice_agent.services.backups.backup import back_up
from voice_agent.services.backups.restore import restore


async def test_whom_a_list_rang_after_the_backup_is_not_rung_again(household, elsewhere, agent, tmp_path):
    database = household.database
    async with database.account(agent.account_id) as scope:
        list_id = await scope.value(
            "call_lists.add", agent.id, None, LINE, {"objective": "Ask."}, None, 2, 60, "running"
        )
        people = [{"number": number, "variables": {}} for number in (ANN, "+12025550188")]
        await scope.run("call_lists.add_entries", list_id, people)
    await back_up(database, household.settings, tmp_path / "b.zip")
    mine = f"list_id = '{list_id}'"
    await value(database, f"UPDATE call_list_entries SET state = 'ringing' WHERE {mine} AND position = 1")
    copied = await log.copy(database, household.settings.home.erasures)

    done = await restore(elsewhere.settings, tmp_path / "b.zip", erasure_logs=[copied])

    states = f"SELECT array_agg(state ORDER BY position) FROM call_list_entries WHERE {mine}"
    assert await value(elsewhere.database, states) == ["done", "waiting"]
    assert done.erased_again == {}


async def test_a_restore_warns_of_an_old_copy_of_the_log_and_a_home_in_use_keeps_its_own_fresh(
    household, elsewhere, tmp_path
):
    database, folder = household.database, household.settings.home.erasures
    await back_up(database, household.settings, tmp_path / "b.zip")
    path, then = await log.copy(database, folder), datetime.now(UTC) - timedelta(days=3)
    heading, _, entries = path.read_text().partition("\n")
    path.write_text(f"{json.dumps(json.loads(heading) | {'at': then.isoformat()})}\n{entries}")

    old = await restore(elsewhere.settings, tmp_path / "b.zip", erasure_logs=[path])
    await log.copy(database, folder)

    assert any(f"{then:%Y-%m-%d %H:%M} UTC" in one for one in old.warnings)
    assert old.erasures_known_until == then < log.read(path).at
