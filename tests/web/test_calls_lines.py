"""Lines through the API, whose caller is not the operator."""

import json

import pytest

from knowledge import agents, lines
from knowledge.model_choices import ModelChoice, Stage
from policy.errors import UnavailableError
from tests.rig.console import console_of
from tests.rig.fixtures import new_agent
from tests.rig.internet import PRIVATE
from voice_agent.models.local import catalog
from voice_agent.runtime import addresses
from voice_agent.services import lines_public
from voice_agent.services.lines import Change, PhoneLines

NUMBER = "+12025550100"
ADD = "/agents/{agent}/lines"
TRUNK = {
    "address": "public.test",
    "username": "sam",
    "password": "hunter2",
    "allowed_addresses": ["192.0.2.0/24"],
}


async def stored(console):
    async with console.scope() as scope:
        return (await lines.find(scope, NUMBER)).opened(addresses.vault(console.settings))


async def test_a_webhooks_secret_is_shown_once_and_a_password_never(console, internet):
    new = {"number": NUMBER, "webhook": "https://public.test/t0ken", "trunk": TRUNK, "consent": "ask"}
    added = await console.ask("POST", ADD, new)
    path, secret = f"/lines/{added['line']['id']}", added.pop("webhook_secret")
    changed = await console.ask("PATCH", path, {"greeting": "Hello."})
    shown = json.dumps([added, changed, await console.ask("GET", "/lines")])
    assert not [word for word in (secret, "hunter2", "t0ken") if word in shown]
    assert changed["line"]["options"] == added["line"]["options"] | {"greeting": "Hello."}
    kept = await stored(console)
    assert (kept.webhook_secret, kept.password, kept.webhook_public_only) == (secret, "hunter2", True)
    await console.ask("PATCH", path, {"trunk": "none", "webhook": ""})
    assert await stored(console) == lines.Credentials()


async def test_nothing_of_a_line_may_lead_to_a_private_address(console, internet):
    for private in (
        {"webhook": "http://private.test/calls"},
        {"trunk": TRUNK | {"address": "private.test:5060"}},
        {"transfers": [{"name": "Desk", "target": "sip:desk@private.test"}]},
        {"transfers": [{"name": "Desk", "target": f"sip:desk@public.test;MADDR={PRIVATE}"}]},
    ):
        assert (
            "only public ones" in (await console.fails("POST", ADD, {"number": NUMBER} | private))["message"]
        )
    assert (await console.ask("GET", "/lines"))["items"] == []


async def test_an_operators_trunk_stays_but_is_not_probed_and_its_password_does_not_move(console, internet):
    trunk = {"address": PRIVATE, "username": "pbx", "allowed_addresses": [PRIVATE]}
    operators = PhoneLines(console.database, console.settings, console.agent)
    path = f"/lines/{(await operators.save(NUMBER, Change({}, trunk, {'password': 'hunter2'}))).line.id}"
    await console.ask("PATCH", path, {"greeting": "Hello.", "trunk": trunk})
    checks = {one["part"]: one["state"] for one in (await console.ask("POST", f"{path}/check"))["checks"]}
    assert checks["carrier"] == "todo"
    moved = await console.fails("PATCH", path, {"trunk": {"address": "public.test"}})
    assert "needs its password" in moved["message"]
    assert (await console.fails("PATCH", path, {"trunk": {"sip_trunk_id": "ST_1"}}))["code"] == "invalid"


async def test_another_accounts_line_cannot_be_taken_changed_or_dialled_from(console):
    line = (await console.ask("POST", ADD, {"number": NUMBER}))["line"]
    other, path = await console.of(await new_agent(console.database, console.models)), f"/lines/{line['id']}"
    assert (await other.fails("POST", ADD, {"number": NUMBER}))["code"] == "refused"
    for asker, *request in (
        (other, "PATCH", path, {"greeting": "Mine."}),
        (other, "DELETE", path),
        (other, "POST", "/agents/{agent}/calls", {"to": "+12025550143", "objective": "Hi.", "line": NUMBER}),
        (console, "PATCH", path, {"agent_id": str(other.agent.id)}),
    ):
        assert (await asker.fails(*request))["code"] == "not_found"
    assert (await console.ask("GET", "/lines"))["items"] == [line]


async def test_a_slow_change_to_a_line_neither_undoes_a_newer_one_nor_brings_it_back(console, monkeypatch):
    path = f"/lines/{(await console.ask('POST', ADD, {'number': NUMBER, 'consent': 'notice'}))['line']['id']}"
    meanwhile = []

    async def check(*_):
        if meanwhile:
            await console.ask(*meanwhile.pop())

    monkeypatch.setattr(lines_public, "check", check)
    for newer, left in ((("PATCH", path, {"consent": "off"}), ["off"]), (("DELETE", path), [])):
        meanwhile.append(newer)
        assert (await console.fails("PATCH", path, {"greeting": "Hello."}))["code"] == "conflict"
        assert [one["options"]["consent"] for one in (await console.ask("GET", "/lines"))["items"]] == left


async def test_a_line_waits_for_its_voice_and_a_failed_download_names_no_folder(work, tmp_path, monkeypatch):
    installing = pytest.importorskip("voice_agent.models.local.install")
    outcomes = [True, False, True, False]

    async def install(cache, stage, model):
        if not outcomes.pop():
            raise UnavailableError(f"Cannot write to {cache}.")
        catalog.location(cache, stage, model).mkdir(parents=True)

    monkeypatch.setattr(installing, "install", install)
    settings = work.settings.model_copy(update={"cache": tmp_path / "cache"})
    async with console_of(work.database.url, settings, work.agent) as console:
        async with console.scope() as scope:
            await agents.choose_model(scope, console.agent, Stage.TTS, ModelChoice(provider="local"))
            await agents.choose_model(scope, console.agent, Stage.EMBEDDINGS, ModelChoice(provider="local"))
        error = await console.fails("POST", ADD, {"number": NUMBER, "language": "de"})
        assert "could not be downloaded" in error["message"]
        assert str(tmp_path) not in json.dumps(error)
        assert (await console.ask("GET", "/lines"))["items"] == []

        added = await console.ask("POST", ADD, {"number": NUMBER, "language": "de"})
        path, more = f"/lines/{added['line']['id']}", {"other_languages": ["es-MX", "de"]}
        assert "its Spanish voice is missing" in (await console.fails("PATCH", path, more))["message"]
        assert (await console.ask("GET", "/lines"))["items"] == [added["line"]]
        assert (await console.ask("PATCH", path, more))["line"]["options"]["other_languages"] == ["es"]

        unknown = await console.fails("PATCH", path, {"other_languages": ["xx"]})
        assert "no phrases in 'xx'" in unknown["message"]
        assert (await console.ask("GET", "/languages"))["names"]["nl"] == "Dutch"
    assert outcomes == []
