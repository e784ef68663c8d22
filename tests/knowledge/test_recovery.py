"""What is left of a process that died, when some of it cannot be used."""

import os
from datetime import UTC, datetime, timedelta

import pytest

from knowledge import calls, notices
from knowledge.erasures import account, conversations
from knowledge.journal import recovery
from knowledge.journal.call_entries import ConfirmedMessage, Withdrawal
from knowledge.journal.entries import ENTRY, Turn
from knowledge.journal.recovery import recover
from knowledge.journal.spool import Spool
from tests.rig.past import said, talked
from tests.services.household import ANN, GIVEN, Household
from voice_agent.services import people


@pytest.fixture
async def household(database, home, agent):
    return await Household(database, home, agent).populated()


def spooled(household, session_id, *entries):
    spool = Spool.create(folder := household.settings.home.spool, household.agent.account_id, session_id)
    spool.append([ENTRY.dump_json(entry) for entry in entries])
    spool.release()
    return folder / f"{household.agent.account_id}_{session_id}.jsonl"


async def recovered(household, lost_seconds=0):
    await recover(household.database, household.settings.home.spool, lost_seconds)


def left(household):
    return list(household.settings.home.spool.iterdir())


def forbidden(path, monkeypatch):
    """By a stand-in, since root may open anything."""
    opened = os.open

    def refusing(name, *more, **named):
        if name == path:
            raise PermissionError(13, "Permission denied")
        return opened(name, *more, **named)

    monkeypatch.setattr(os, "open", refusing)


def a_folder(path, monkeypatch):
    path.unlink()
    path.mkdir()


def garbled(path, monkeypatch):
    path.write_bytes(b"\xff\xfe my gate code")


def refused_by_postgres(path, monkeypatch):
    write = recovery.write_entries

    async def refusing(database, account_id, session_id, entries):
        if str(session_id) in path.name:
            async with database.account(account_id) as scope:
                await scope.connection.execute("DELETE FROM audit_log")
        await write(database, account_id, session_id, entries)

    monkeypatch.setattr(recovery, "write_entries", refusing)


@pytest.mark.parametrize("spoil", [forbidden, a_folder, garbled, refused_by_postgres])
async def test_an_unreadable_spool_is_set_aside_the_others_land_and_the_owner_is_told(
    household, monkeypatch, spoil
):
    bad, good = sorted([await household.called(ended=False) for _ in range(2)], key=str)
    spoil(spooled(household, bad, Turn(role="user", text="Lost.")), monkeypatch)
    spooled(household, good, ConfirmedMessage(text="The boiler leaks."))

    for _ in range(2):
        await recovered(household)

    assert await household.sql("SELECT session_id FROM call_messages WHERE text LIKE '%boiler%'") == good
    assert await household.sql("SELECT count(*) FROM sessions WHERE end_reason = 'lost'") == 2
    [aside] = left(household)
    async with household.scope() as scope:
        [notice] = [one for one in await notices.recent(scope) if one.kind == "spool_set_aside"]
    assert (aside.suffix, aside.name in notice.text, notice.session_id) == (".unreadable", True, bad)


async def test_a_live_sessions_spool_that_this_process_may_not_open_is_left_alone(household, monkeypatch):
    path = spooled(household, await household.called(ended=False))
    forbidden(path, monkeypatch)

    await recovered(household, lost_seconds=60)

    assert left(household) == [path]


async def call_erase(household, call):
    await household.home.json("call", "erase", str(call))


async def withdrawal(household, call):
    async with household.scope() as scope:
        await Withdrawal(of=GIVEN, method="keypad").write(scope, call)
    await recovered(household)


async def retention(household, call):
    await household.sql("UPDATE calls SET retention_days = 1")
    await household.sql("UPDATE sessions SET ended_at = now() - interval '2 days'")
    await recovered(household)


async def person_erase(household, call):
    await people.erase(
        household.database, household.settings, people.Request(household.agent.account_id, ANN)
    )


async def account_delete(household, call):
    await account.delete(household.database, household.agent.account_id, household.settings.home.spool, 0)


@pytest.mark.parametrize("erase", [call_erase, withdrawal, retention, person_erase, account_delete])
async def test_an_erasure_reaches_a_spool_that_was_set_aside(household, erase):
    call = await household.called(ended=False)
    garbled(spooled(household, call), None)
    await recovered(household)
    assert len(left(household)) == 1

    await erase(household, call)

    assert left(household) == []


async def test_the_owner_still_learns_of_a_spool_that_went_with_another_persons_erasure(household):
    call = await household.called(ended=False)
    await household.sql(
        "UPDATE calls SET number = '+12025550199', contact_id = NULL WHERE session_id = $1", call
    )
    garbled(spooled(household, call), None)

    await person_erase(household, None)

    async with household.scope() as scope:
        [notice] = [one for one in await notices.recent(scope) if one.kind == "spool_set_aside"]
    assert (left(household), notice.session_id) == ([], call)
    assert "has been deleted" in notice.text


@pytest.mark.parametrize("erased", ["the conversation", "a call", "a person"])
async def test_the_owners_own_spool_goes_with_whatever_it_may_tell_of(household, erased):
    async with household.scope() as scope:
        await talked(scope, household.agent, said("Any news?"))
    talk = await household.sql("SELECT id FROM sessions WHERE channel LIKE 'owner%'")
    garbled(spooled(household, talk), None)
    await recovered(household)
    assert len(left(household)) == 1

    if erased == "a person":
        await person_erase(household, None)
    async with household.scope() as scope:
        if erased == "a call":
            await calls.erase(scope, session_id=household.call)
        if erased == "the conversation":
            await conversations.delete(scope, talk)
    await recovered(household)

    assert left(household) == []


@pytest.mark.parametrize("way", ["from the spool", "from the spool after it was lost", "before the crash"])
async def test_a_lost_call_ends_no_sooner_than_its_last_message(household, way):
    call = await household.called(ended=False)
    message = ConfirmedMessage(text="The boiler leaks.", at=datetime.now(UTC) + timedelta(seconds=30))
    if way == "before the crash":
        async with household.scope() as scope:
            await message.write(scope, call)
    if way != "from the spool":
        await recovered(household)
    if way != "before the crash":
        spooled(household, call, message)
        await recovered(household)

    assert await household.sql("SELECT ended_at FROM sessions WHERE id = $1", call) == message.at


async def test_a_session_that_never_sent_a_heartbeat_can_be_lost(household):
    call = await household.called(ended=False)
    await household.sql("DELETE FROM turns")
    await household.sql("UPDATE sessions SET heartbeat_at = NULL")

    await recovered(household)

    assert await household.sql("SELECT end_reason FROM sessions WHERE id = $1", call) == "lost"
