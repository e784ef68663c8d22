"""Every way in which a remembered caller is forgotten, and that it lasts."""

from uuid import uuid4

import pytest

from knowledge import calls, contacts, remembered
from knowledge.erasures import log
from knowledge.journal.caller_entries import CallClaimed, IntakeGiven, NotRemembered, Remembered
from policy.intake import IntakeAnswer
from tests.rig.tools import everything_stored
from tests.services.household import ANN
from voice_agent.services.backups.restore import restore


def agreed():
    return Remembered(
        caller_id=uuid4(), name="Walburga", greet_by_name=True, wording="May I?", method="spoken"
    )


async def written(household, session_id, *entries):
    async with household.scope() as scope:
        for entry in entries:
            await entry.write(scope, session_id)


async def erase_by_number(household):
    async with household.scope() as scope:
        await calls.erase(scope, number=ANN)


async def remove_contact(household):
    async with household.scope() as scope:
        await contacts.remove(scope, household.contact)


async def retention(household):
    await household.sql("UPDATE calls SET retention_days = 1")
    await household.sql("UPDATE sessions SET ended_at = now() - interval '2 days'")
    async with household.database.operator() as scope:
        await scope.run("calls.expire")


async def by_the_caller(household):
    await written(household, await household.called(), NotRemembered(forgotten=True))


@pytest.mark.parametrize("forget", [erase_by_number, remove_contact, retention, by_the_caller])
async def test_a_forgotten_caller_stays_forgotten_through_a_restore(household, elsewhere, forget):
    born = IntakeGiven(
        answers=[IntakeAnswer(name="born", kind="birth_date", value="1980-05-03")], confirmed=True
    )
    entry = agreed()
    await written(
        household, household.call, born, entry, CallClaimed(caller_id=entry.caller_id, pin_hash="ab")
    )
    assert "Walburga" in await everything_stored(household.database)
    path = await household.backup(with_keys=True)

    await forget(household)
    copied = await log.copy(household.database, household.settings.home.erasures)
    await restore(elsewhere.settings, path, erasure_logs=[copied])

    for database in (household.database, elsewhere.database):
        stored = await everything_stored(database)
        assert ("Walburga" in stored, str(entry.caller_id) in stored) == (False, False)
        assert ("1980-05-03" in stored) == (forget in (remove_contact, by_the_caller))


async def test_an_entry_that_lands_late_undoes_nothing(household):
    late, other = agreed(), await household.called()
    await written(household, household.call, late, CallClaimed(caller_id=late.caller_id, pin_hash="ab"))
    await written(household, other, agreed(), CallClaimed(caller_id=late.caller_id, pin_hash="cd"))
    async with household.scope() as scope:
        [caller] = await remembered.page(scope)
        assert (caller.pin_hash, await remembered.own_calls(scope, caller)) == (b"\xab", {household.call})

    await by_the_caller(household)
    await written(household, household.call, late)

    assert "Walburga" not in await everything_stored(household.database)
