"""Keeping every contact's PIN from the model, at a cost that does not grow with their number."""

import hashlib
import secrets

import pytest

from knowledge import calls, contacts, notices
from knowledge.sessions import EndReason
from tests.rig.phone import ANN, phone_of
from voice_agent.conversation.join import open_recorder
from voice_agent.worker.phone.owner_pin import OwnerPin
from voice_agent.worker.phone.pin import Entry, PinCheck

STRANGER, PIN, OTHER = "+12025550166", "90817263", "5550199"


@pytest.fixture
async def phone(home):
    async with phone_of(home) as phone:
        yield phone


@pytest.fixture
def hashings(monkeypatch):
    """Each run of scrypt, which is made cheap."""
    runs, scrypt = [], hashlib.scrypt

    def counted(pin, **options):
        runs.append(pin)
        return scrypt(pin, **options | {"n": 2})

    monkeypatch.setattr(hashlib, "scrypt", counted)
    return runs


async def add_as_the_first_release_did(phone, name, pin, *numbers):
    salt = secrets.token_bytes(16)
    stored = salt + hashlib.scrypt(pin.encode(), salt=salt, n=2**14, r=8, p=1, dklen=32)
    async with phone.scope() as scope:
        await scope.run("contacts.set_pin", await contacts.create(scope, name, numbers), stored)


async def keyed(phone, number, *entries):
    async with phone.scope() as scope:
        session, _ = await calls.begin(scope, phone.line, calls.Direction.INBOUND, number)
        call = await calls.get(scope, session.id)
        known = await contacts.all_with_number(scope, number)
    recorder = open_recorder(phone.database, session, phone.settings)
    owner = OwnerPin(phone.database, session, call, phone.settings)
    check = PinCheck(phone.database, recorder, known, phone.settings, owner)
    outcomes = [(await check.check(f"{digits}#")).entry for digits in entries]
    await recorder.close(EndReason.HUNG_UP, wait_seconds=60)
    return outcomes


async def test_a_strangers_entry_is_hashed_once_however_many_pins_there_are(phone, hashings):
    for place in range(30):
        await phone.add_contact(f"Guest {place}", f"+120255502{place:02}", pin=f"7391{place:02}")
    hashings.clear()

    assert await keyed(phone, STRANGER, OTHER, "739129") == [Entry.NOT_A_PIN, Entry.WITHHELD]
    assert len(hashings) == 2


async def test_a_few_pins_of_the_first_release_are_still_told_from_other_digits(phone):
    await add_as_the_first_release_did(phone, "Ann", PIN, ANN)
    await phone.add_contact("Bob", "+12025550144", pin="739100")

    assert await keyed(phone, STRANGER, PIN, "739100", OTHER) == [*[Entry.WITHHELD] * 2, Entry.NOT_A_PIN]


async def test_with_many_of_them_whatever_could_be_one_is_withheld_unhashed_and_the_owner_is_told(
    phone, hashings
):
    await add_as_the_first_release_did(phone, "Ann", PIN, ANN)
    for place in range(30):
        await add_as_the_first_release_did(phone, f"Guest {place}", f"7391{place:02}")
    hashings.clear()

    assert await keyed(phone, STRANGER, PIN, OTHER, "12") == [*[Entry.WITHHELD] * 2, Entry.NOT_A_PIN]
    assert hashings == []
    assert await keyed(phone, ANN, OTHER, PIN) == [Entry.WRONG, Entry.ACCEPTED]
    async with phone.scope() as scope:
        [told] = [one.text for one in await notices.recent(scope) if one.kind == "old_pins"]
    assert "31 contacts" in told
    assert "Ann, Guest 0" in told


async def test_an_old_pin_that_is_used_costs_nothing_more_and_does_not_count_as_changed(phone, hashings):
    async def revocations():
        async with phone.database.operator() as scope:
            return await scope.connection.fetchval("SELECT count(*) FROM erasures WHERE kind = 'pin_revoked'")

    await add_as_the_first_release_did(phone, "Ann", PIN, ANN)
    await phone.add_contact("Bob", "+12025550144", pin="739100")
    assert [await keyed(phone, ANN, PIN) for _ in range(2)] == [[Entry.ACCEPTED]] * 2
    hashings.clear()

    assert await keyed(phone, STRANGER, OTHER, PIN) == [Entry.NOT_A_PIN, Entry.WITHHELD]
    assert (len(hashings), await revocations()) == (2, 0)
    async with phone.scope() as scope:
        await contacts.set_pin(scope, await contacts.find(scope, "Ann"), "926535")
    assert await revocations() == 1
