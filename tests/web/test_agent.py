import asyncio
import base64
import io
import json
import zipfile

import pytest

from knowledge import agents, notices, skills
from knowledge.model_choices import ModelChoice, Stage
from policy.errors import UnavailableError
from tests.rig.console import console_of
from tests.rig.fixtures import new_agent
from tests.rig.waiting import eventually
from tests.web.sample_data.tools import stocked
from voice_agent.models.local import catalog

SOUL, NOTE = "/agents/{agent}/documents/soul", "/agents/{agent}/documents/note"
MODELS = "/agents/{agent}/models"


async def stored_models(console):
    async with console.scope() as scope:
        return (await agents.find(scope, console.agent.id)).models


async def test_a_model_chosen_through_the_api_is_marked_and_names_no_file_or_other_address(console, internet):
    wanted = {"provider": "compatible", "model": "big", "url": "https://public.test/v1"}
    await console.ask("PUT", f"{MODELS}/learning", wanted)
    await console.ask("PUT", f"{MODELS}/learning", {"provider": "openai"}, fallback="true")
    chosen = (await stored_models(console))[Stage.LEARNING]
    assert chosen.primary.public_only
    assert chosen.fallback.public_only

    for body, code in (
        (wanted | {"public_only": False}, "invalid"),
        (wanted | {"options": {"base_url": "https://private.test"}}, "refused"),
        ({"provider": "local", "model": "/srv/own.gguf"}, "refused"),
        ({"provider": "no_such_plugin"}, "invalid"),
    ):
        assert (await console.fails("PUT", f"{MODELS}/learning", body))["code"] == code
    assert (await stored_models(console))[Stage.LEARNING] == chosen


async def test_the_operators_paths_and_addresses_are_in_no_answer(console):
    folder = str(console.settings.home.root.parent)
    own = ModelChoice(provider="local", model=f"{folder}/own.gguf", options={"file": folder})
    async with console.scope() as scope:
        await agents.choose_model(scope, console.agent, Stage.LEARNING, own)

    checks = await console.ask("POST", "/agents/{agent}/model-checks")
    said = json.dumps([checks, await console.ask("GET", MODELS), await console.ask("GET", "/system")])

    assert [one["stage"] for one in checks["checks"] if one["state"] != "ok"] == ["learning"]
    assert "own.gguf" in said
    assert folder not in said
    assert "127.0.0.1" not in said


async def test_a_local_model_is_downloaded_in_the_background_and_chosen_only_then(
    work, tmp_path, monkeypatch
):
    installing = pytest.importorskip("voice_agent.models.local.install")
    outcomes = asyncio.Queue()

    async def install(cache, stage, model):
        if not await outcomes.get():
            raise UnavailableError(f"Cannot write to {cache}.")
        catalog.location(cache, stage, model).mkdir(parents=True)

    async def is_(state):
        return (await console.ask("GET", "/model-downloads", **wanted))["state"] == state

    monkeypatch.setattr(installing, "install", install)
    settings = work.settings.model_copy(update={"cache": tmp_path / "cache"})
    wanted, choice = {"stage": "stt", "model": "whisper-tiny"}, {"provider": "local", "model": "whisper-tiny"}
    async with console_of(work.database.url, settings, work.agent) as console:
        for succeeds, state in ((False, "failed"), (True, "ready")):
            assert (await console.ask("POST", "/model-downloads", wanted))["state"] == "downloading"
            assert (await console.fails("PUT", f"{MODELS}/stt", choice))["code"] == "refused"
            outcomes.put_nowait(succeeds)
            await eventually(lambda state=state: is_(state))
        await console.ask("PUT", f"{MODELS}/stt", choice)
        assert (await stored_models(console))[Stage.STT].primary.model == "whisper-tiny"


async def test_a_stale_save_or_import_changes_nothing_and_an_undo_keeps_later_work(console):
    await console.ask("PUT", SOUL, {"text": "One.\n\nTwo.", "based_on": 0})
    exported = await (await console.send("GET", f"/api{SOUL}/export")).text()
    await console.ask("PUT", SOUL, {"text": "First.\n\nTwo.", "based_on": 1, "reason": "Clearer"})
    await console.ask("PUT", SOUL, {"text": "First.\n\nTwo.\n\nThree.", "based_on": 2})
    file = {"name": "soul.md", "content": base64.b64encode(exported.encode()).decode()}

    assert (await console.fails("PUT", SOUL, {"text": "Late.", "based_on": 1}))["code"] == "conflict"
    assert (await console.fails("POST", f"{SOUL}/import", file))["code"] == "conflict"
    assert (await console.ask("POST", f"{SOUL}/revisions/2/undo"))["text"] == "One.\n\nTwo.\n\nThree."

    first = await console.ask("GET", f"{SOUL}/revisions", limit=2)
    rest = await console.ask("GET", f"{SOUL}/revisions", cursor=first["next_cursor"])
    listed = [(one["revision"], one["undone"]) for one in first["items"] + rest["items"]]
    assert listed == [(4, False), (3, False), (2, True), (1, False)]
    assert (await console.ask("POST", f"{SOUL}/import", file | {"force": True}))["text"] == "One.\n\nTwo."


async def test_typing_is_one_revision_without_a_notice_and_what_it_deletes_stays_in_the_history(console):
    async def autosave(text, based_on):
        body = {"text": text, "based_on": based_on, "continues": True}
        return await console.send("POST", "/api/agents/{agent}/note/autosave", body)

    long = "Milk and " + "eggs " * 40 + "too"
    for revision, text in enumerate(("Mikl", "Milk", long, "")):
        assert (await autosave(text, revision)).ok
        # A second editor that read the text before is stale, though no revision was added.
        assert (await autosave("Something else", revision)).status == 409

    numbers = [one["revision"] for one in (await console.ask("GET", f"{NOTE}/revisions"))["items"]]
    changes = [await console.ask("GET", f"{NOTE}/revisions/{number}") for number in numbers]
    assert [(one["before"], one["after"]) for one in changes] == [(long, ""), ("", long)]
    async with console.scope() as scope:
        assert await notices.recent(scope) == []


async def test_a_paused_agent_does_not_reflect_until_it_is_resumed(console):
    paused = await console.ask("POST", "/agents/{agent}/pause")
    assert (paused["agent"]["state"], paused["possible"]) == ("paused", ["resume", "stop"])
    assert (await console.fails("POST", "/agents/{agent}/reflect"))["code"] == "refused"

    await console.ask("POST", "/agents/{agent}/resume", {})
    run = await console.ask("POST", "/agents/{agent}/reflect")

    assert (await console.ask("GET", "/agents/{agent}/reflection"))["latest_runs"] == [run]
    entries = (await console.ask("GET", "/agents/{agent}/ledger"))["items"]
    assert [one["facts"]["to"] for one in entries] == ["active", "resuming", "paused", "pausing"]


async def test_the_export_holds_this_account_alone_and_no_key_comes_back(console):
    other = await console.of(await new_agent(console.database))
    await other.ask("PUT", NOTE, {"text": "Of the neighbour", "based_on": 0})
    await console.ask("PUT", NOTE, {"text": "Oat milk", "based_on": 0})
    await console.ask("POST", "/keys", {"name": "Groq", "key": "very-secret"})

    async with console.http.get(
        f"{console.url}/api/account/export", headers={"Authorization": f"Bearer {console.token}"}
    ) as response:
        archive = zipfile.ZipFile(io.BytesIO(await response.read()))

    everything = b"".join(map(archive.read, archive.namelist()))
    assert archive.read("agents/assistant/note.md") == b"Oat milk\n"
    assert b"very-secret" not in everything
    assert b"neighbour" not in everything
    [key] = (await console.ask("GET", "/keys"))["items"]
    assert key.pop("updated_at")
    assert key == {"name": "groq", "source": "stored"}
    assert list(console.settings.home.folder("uploads").iterdir()) == []


async def test_the_export_holds_none_of_the_operators_commands_addresses_and_paths(console):
    server = await stocked(console, "files", {}, command=("/nonexistent/files", "hunter2"))
    await console.ask("POST", f"/mcp-servers/{server.id}/test")
    inner = ModelChoice(provider="compatible", model="big", url="http://inner.invalid/v1")
    async with console.scope() as scope:
        await agents.choose_model(scope, console.agent, Stage.LEARNING, inner)
        tea = skills.Document(slug="tea", name="Tea", description="Brew.", body="Boil.", copy_of="/srv/tea")
        await skills.add(scope, tea)

    async with console.http.get(
        f"{console.url}/api/account/export", headers={"Authorization": f"Bearer {console.token}"}
    ) as response:
        archive = zipfile.ZipFile(io.BytesIO(await response.read()))

    everything = b"".join(map(archive.read, archive.namelist())).decode()
    assert [one["name"] for one in json.loads(archive.read("data/mcp_servers.json"))] == ["files"]
    assert not [word for word in ("nonexistent", "hunter2", "inner.invalid", "/srv") if word in everything]
