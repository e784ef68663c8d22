"""A restore erases again what was read out of a call."""

from knowledge import calls
from knowledge.erasures import log
from knowledge.journal.entries import End
from knowledge.journal.reading_entries import Read
from tests.rig.past import said, talked
from tests.rig.tools import everything_stored
from voice_agent.services.backups.restore import restore


async def test_what_was_read_out_of_a_call_that_was_erased_since_does_not_come_back(household, elsewhere):
    async with household.scope() as scope:
        entries = said("Any news of the opera?"), Read(sources=[household.call]), said("A quokka.", "agent")
        await talked(scope, household.agent, *entries, End(reason="hung_up"))
    path = await household.backup(with_keys=True)
    async with household.scope() as scope:
        await calls.erase(scope, session_id=household.call)
    copied = await log.copy(household.database, household.settings.home.erasures)

    await restore(elsewhere.settings, path, erasure_logs=[copied])

    restored = await everything_stored(elsewhere.database)
    assert ("quokka" in restored, "Any news of the opera?" in restored) == (False, True)
