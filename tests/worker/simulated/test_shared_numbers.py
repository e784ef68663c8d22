"""Two contacts with one landline."""

import asyncio

import pytest

from knowledge import contacts, remembered
from policy.errors import RefusedError
from telephony import address_book, contact_files, outbound, people
from tests.rig.phone import ANN, phone_of

MOBILE = "+12025550177"
HOUSEHOLD = f"Name,Home,Mobile\nAnn Lee,{ANN},{MOBILE}\nBob Lee,{ANN},\n"


@pytest.fixture
async def phone(simulation):
    async with phone_of(simulation.home) as phone:
        yield phone


async def imported(phone, sheet=HOUSEHOLD):
    async with phone.scope() as scope:
        return await address_book.merge(scope, contact_files.read(sheet, None).cards)


async def stored(phone):
    async with phone.scope() as scope:
        return [(contact.name, contact.numbers) for contact in await contacts.every(scope)]


async def household(phone, pins=("482913", "771204")):
    await phone.add_line()
    await imported(phone)
    async with phone.scope() as scope:
        both = await contacts.every(scope)
        for contact, pin in zip(both, pins, strict=True):
            await contacts.set_pin(scope, contact, pin)
    return both


async def called(phone, keys=None):
    await phone.call()
    if keys:
        await phone.press(keys)
    return await phone.hang_up()


async def test_both_are_imported_once_and_the_owner_is_told(phone):
    first, second = await imported(phone), await imported(phone)

    assert await stored(phone) == [("Ann Lee", [ANN, MOBILE]), ("Bob Lee", [ANN])]
    assert (first[:3], second[:3]) == ((2, 0, 0), (0, 0, 2))
    assert first.remarks == [f"Line 3: Bob Lee shares {ANN} with Ann Lee."]


async def test_the_owner_is_told_whose_note_was_too_long(phone):
    cards = contact_files.read(
        f"Name,Phone,Notes\nAnn,{ANN},{'a' * 200}\nBob,{MOBILE},{'b' * 201}\n", None
    ).cards
    async with phone.scope() as scope:
        merged = await address_book.merge(scope, cards)

    assert merged.remarks == ["Line 3: Bob's note is longer than the 200 characters that are kept."]


async def test_a_longer_form_of_a_stored_name_is_the_same_contact(phone):
    await phone.add_contact("Ann")
    await imported(phone)

    assert await stored(phone) == [("Ann", [ANN, MOBILE]), ("Bob Lee", [ANN])]


async def test_two_imports_at_once_give_each_contact_once(phone):
    results = await asyncio.gather(imported(phone), imported(phone))

    assert sorted(one.added for one in results) == [0, 2]
    assert len(await stored(phone)) == 2


async def test_a_call_from_it_is_nobodys_until_a_pin_says_whose(phone):
    ann, bob = await household(phone)

    unknown, his = await called(phone), await called(phone, "771204#")

    assert (unknown.call.contact, unknown.channel) == ("Ann Lee / Bob Lee", "phone")
    assert (his.call.contact, his.channel) == ("Bob Lee", "phone_verified")
    async with phone.scope() as scope:
        shown = await scope.connection.fetch("SELECT contact FROM history_sessions ORDER BY started_at")
        assert [row["contact"] for row in shown] == ["Ann Lee / Bob Lee", "Bob Lee"]
        assert await remembered.own_calls(scope, bob) == {his.call.session_id}
        assert await remembered.own_calls(scope, ann) == set()
        of_ann, of_bob = [await people.find(scope, name) for name in ("Ann Lee", "Bob Lee")]
        with pytest.raises(RefusedError, match="Ann Lee and Bob Lee"):
            await people.find(scope, ANN)
    assert (of_ann.calls, of_ann.numbers, of_bob.calls) == ([], [MOBILE], [his.call.session_id])


async def test_a_pin_that_both_have_verifies_neither(phone):
    await household(phone, ("482913", "482913"))

    assert (await called(phone, "482913#")).channel == "phone"


async def test_the_number_is_blocked_while_either_is_and_stays_with_one_when_the_other_drops_it(phone):
    ann, bob = await household(phone)

    async with phone.scope() as scope:
        await address_book.set_blocked(scope, "Bob Lee", blocked=True)
        with pytest.raises(RefusedError, match="Bob Lee is blocked"):
            await outbound.check_route(scope, phone.line, ANN)
        await contacts.remove_number(scope, bob, ANN)
        await outbound.check_route(scope, phone.line, ANN)
        assert (await contacts.with_number(scope, ANN)).id == ann.id
