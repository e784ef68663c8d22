"""Who may have a line with which number."""

import pytest

from knowledge import assigned_numbers, lines
from knowledge.database import Database
from knowledge.migrate import migrate
from policy.errors import InvalidInputError, RefusedError, UnavailableError
from tests.rig.first_release import as_the_first_release_left_it
from tests.rig.fixtures import new_agent
from voice_agent.services import line_connections, line_numbers, lines_public
from voice_agent.services.lines import Change, PhoneLines, take_back

NUMBER, FREE = "+12025550100", "+12025550101"
ADD = "/agents/{agent}/lines"
TRUNK = {"trunk": {"allowed_addresses": ["192.0.2.0/24"]}}


def registration(host="public.test", password="right", **more):
    return {"registration": {"address": f"sip:ann@{host}", "password": password, **more}}


@pytest.fixture
async def other(console):
    """An account that is not the operator's own."""
    return await console.of(await new_agent(console.database, console.models))


@pytest.fixture(autouse=True)
def tried(monkeypatch, internet):
    """The registrations that were tried. Nothing is sent: a real registrar is in test_line_commands.py."""
    registrations = []

    async def try_registration(_, registration, password, **__):
        registrations.append(registration)
        if password != "right":
            raise UnavailableError("The registrar refuses the password.")

    monkeypatch.setattr(line_connections, "try_registration", try_registration)
    return registrations


async def holders(console):
    return {
        (one.number, one.account_id, one.assigned) for one in await assigned_numbers.every(console.database)
    }


@pytest.mark.parametrize("way", [{}, TRUNK, registration(password="wrong")])
async def test_an_unproved_number_is_refused_in_the_same_words_whether_or_not_another_has_it(
    console, other, way
):
    while_free = await other.fails("POST", ADD, {"number": NUMBER} | way)
    await console.ask("POST", ADD, {"number": NUMBER})

    assert await other.fails("POST", ADD, {"number": NUMBER} | way) == while_free
    assert "not assigned to this account" in while_free["message"]
    assert (await other.ask("GET", "/lines"))["items"] == []


async def test_a_registrar_of_ones_own_neither_squats_a_number_nor_leads_to_the_bridge(console, other):
    line = (await other.ask("POST", ADD, {"number": NUMBER} | registration()))["line"]
    path = f"/lines/{line['id']}"

    assert (await other.fails("PATCH", path, TRUNK))["code"] == "refused"
    await console.ask("POST", ADD, {"number": NUMBER} | TRUNK)
    await other.ask("PATCH", path, {"greeting": "Hello."})
    await other.ask("PATCH", path, {"trunk": "none"})
    assert (await other.fails("PATCH", path, TRUNK))["code"] == "refused"
    assert await holders(console) == {
        (NUMBER, console.agent.account_id, True),
        (NUMBER, other.agent.account_id, False),
    }


async def test_an_assigned_number_is_its_accounts_until_it_is_taken_back_with_its_line(console, other):
    await line_numbers.assign(console.database, other.agent.account_id, NUMBER)
    assert (await console.fails("POST", ADD, {"number": NUMBER}))["code"] == "refused"
    with pytest.raises(InvalidInputError, match="another account"):
        await line_numbers.assign(console.database, console.agent.account_id, NUMBER)
    line = (await other.ask("POST", ADD, {"number": NUMBER}))["line"]
    await other.ask("DELETE", f"/lines/{line['id']}")
    await other.ask("POST", ADD, {"number": NUMBER} | TRUNK)

    with pytest.raises(RefusedError, match="--yes"):
        await take_back(console.database, console.settings, NUMBER, with_line=False)
    assert await holders(console) == {(NUMBER, other.agent.account_id, True)}
    await take_back(console.database, console.settings, NUMBER, with_line=True)
    assert await holders(console) == set()
    assert (await other.fails("POST", ADD, {"number": NUMBER}))["code"] == "refused"


async def test_a_number_that_came_with_a_line_is_free_again_without_it(console, other):
    theirs = PhoneLines(console.database, console.settings, other.agent)
    await theirs.save(NUMBER, Change({}))
    with pytest.raises(InvalidInputError, match="another account"):
        await PhoneLines(console.database, console.settings, console.agent).save(NUMBER, Change({}))

    await theirs.remove(NUMBER)
    await console.ask("POST", ADD, {"number": NUMBER})
    assert await holders(console) == {(NUMBER, console.agent.account_id, True)}


async def test_a_number_that_is_taken_back_during_a_save_gets_no_line(console, other, monkeypatch):
    await line_numbers.assign(console.database, other.agent.account_id, NUMBER)

    async def check(*_):
        await take_back(console.database, console.settings, NUMBER, with_line=False)

    monkeypatch.setattr(lines_public, "check", check)
    assert (await other.fails("POST", ADD, {"number": NUMBER} | TRUNK))["code"] == "conflict"
    assert await lines.of_all_accounts(console.database) == []


async def test_only_the_operator_lets_an_assigned_number_ring_what_costs_more(console, other):
    theirs = PhoneLines(console.database, console.settings, other.agent)
    path = f"/lines/{(await theirs.save(NUMBER, Change({'countries': [44, 49]}))).line.id}"

    for more in ({"premium": True}, {"countries": [44, 33]}):
        assert (await other.fails("PATCH", path, more))["code"] == "refused"
    assert (await other.ask("PATCH", path, {"countries": [44]}))["line"]["options"]["countries"] == [44]
    assert (await console.ask("POST", ADD, {"number": FREE, "premium": True}))["line"]["options"]["premium"]


async def test_only_the_operators_own_account_reaches_the_home_network_and_none_the_machine_itself(
    console, other, internet, tried
):
    internet.names["router.test"] = ["192.168.178.1"]
    for asker, way in (
        (other, registration("router.test")),
        (other, registration(proxy="router.test:5060")),
        (console, registration("private.test")),
        (console, registration("both.test")),
        (console, registration(proxy="[::1]")),
    ):
        assert "only public ones" in (await asker.fails("POST", ADD, {"number": NUMBER} | way))["message"]
    assert tried == []

    await console.ask("POST", ADD, {"number": NUMBER} | registration("router.test"))
    await other.ask("POST", ADD, {"number": FREE} | registration())
    assert [(one.public_only, one.home_network) for one in tried] == [(True, True), (True, False)]


async def test_an_operators_registration_stays_as_it_is_and_its_password_does_not_move(console, tried):
    change = Change({}, registration={"address": "ann@private.test"}, passwords={"password": "right"})
    saved = await PhoneLines(console.database, console.settings, console.agent).save(NUMBER, change)
    path = f"/lines/{saved.line.id}"

    kept = await console.ask("PATCH", path, registration("private.test", None, dial_prefix="9"))
    assert kept["line"]["options"]["registration"]["public_only"] is False
    for moved in (registration(password=None), {"registration": {"proxy": "public.test"}}):
        assert "needs its password" in (await console.fails("PATCH", path, moved))["message"]
    to_trunk = {"trunk": TRUNK["trunk"] | {"address": "public.test", "username": "ann"}}
    assert "needs its password" in (await console.fails("PATCH", path, to_trunk))["message"]
    assert len(tried) == 1


async def test_only_the_operators_own_account_transfers_to_an_extension_of_its_router(console, other):
    change = Change({}, registration={"address": "ann@private.test"}, passwords={"password": "right"})
    for asker, number, status in ((console, NUMBER, 200), (other, FREE, 409)):
        saved = await PhoneLines(console.database, console.settings, asker.agent).save(number, change)
        transfers = [{"name": "Kitchen", "target": "sip:**610@private.test"}]

        assert (
            await asker.send("PATCH", f"/api/lines/{saved.line.id}", {"transfers": transfers})
        ).status == status


async def test_a_line_of_the_first_release_has_its_number_assigned(cluster):
    async with Database(await cluster.create("template0")) as database:
        await as_the_first_release_left_it(database)
        await migrate(database)

        [line] = await lines.of_all_accounts(database)
        assert await assigned_numbers.holder(database, line.number) == line.account_id


async def test_an_account_cannot_put_a_prefix_before_the_dials_of_the_operators_sip_account(console, other):
    change = Change({}, registration={"address": "ann@public.test"}, passwords={"password": "right"})
    saved = await PhoneLines(console.database, console.settings, other.agent).save(NUMBER, change)
    path = f"/lines/{saved.line.id}"

    assert (await other.fails("PATCH", path, {"registration": {"dial_prefix": "00882"}}))["code"] == "refused"
    changed = await other.ask("PATCH", path, registration(dial_prefix="9"))
    assert changed["line"]["options"]["registration"]["dial_prefix"] == "9"
