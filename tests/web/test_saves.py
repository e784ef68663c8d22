"""A save changes what was shown, and nothing else."""

import socket

import pytest
from playwright.async_api import expect

from knowledge import agents, memories
from knowledge.model_choices import ModelChoice, Stage
from policy.channels import Channel
from policy.errors import RefusedError
from tests.rig.internet import PUBLIC, listening
from tests.rig.recall import remember
from tests.web.sample_data import answers
from tests.web.sample_data.tools import CALENDAR, stocked
from tests.web.test_knowledge import MEMORIES, SKILLS, upload
from voice_agent.runtime import loopback, processes
from voice_agent.web import server

CODE = "The gate code is 4711."
TEA = "---\nname: tea\ndescription: Brew it.\n---\nBoil.\n"
DOCUMENTS, LINES = "/agents/{agent}/reference-documents", "/agents/{agent}/lines"
EITHER_WAY = pytest.mark.parametrize(("first", "second"), [("anyone", "owner"), ("owner", "anyone")])


async def refusal(console, *request):
    return (await console.fails(*request))["message"]


async def audiences(console, path):
    return [one["audience"] for one in (await console.ask("GET", path))["items"]]


async def a_line(console):
    return "/lines/" + (await console.ask("POST", LINES, {"number": "+12025550100"}))["line"]["id"]


@EITHER_WAY
@pytest.mark.slow
async def test_a_memory_or_a_document_that_is_added_for_others_is_refused(console, first, second):
    for path, body in ((MEMORIES, {"text": CODE}), (DOCUMENTS, {"file": upload("gate.txt", CODE)})):
        await console.ask("POST", path, body | {"audience": first})
        assert "exists already" in await refusal(console, "POST", path, body | {"audience": second})
        assert await audiences(console, path) == [first]


async def test_a_memory_that_callers_hear_is_not_taken_for_a_private_one_also_if_another_agent_shares_it(
    console,
):
    await remember(console.database, console.agent, CODE, audience="anyone", shared=True)
    async with console.scope() as scope:
        other = await agents.add(scope, "Other")
    for agent in (console.agent, other):
        with pytest.raises(RefusedError, match="for any caller"):
            await remember(console.database, agent, CODE.upper())


@EITHER_WAY
async def test_the_same_answer_for_others_is_refused_and_its_question_stays_open(console, first, second):
    await answers.populate(console)
    questions = "/agents/{agent}/questions"
    one, two = (f"{questions}/{it['id']}/answer" for it in (await console.ask("GET", questions))["items"])
    body = {"text": CODE, "question": "What is the code?"}
    await console.ask("POST", one, body | {"audience": first})
    assert "exists already" in await refusal(console, "POST", two, body | {"audience": second})
    await console.ask("POST", two, body | {"audience": first})


async def test_a_skill_is_not_emptied_by_blank_instructions_or_a_file_without_any(console):
    await console.ask("POST", f"{SKILLS}/import", {"file": upload("SKILL.md", TEA)})
    skill = await console.ask("GET", f"{SKILLS}/tea")
    blank = {"body": " \n\t ", "updated_at": skill["updated_at"]}
    assert "empty" in await refusal(console, "PATCH", f"{SKILLS}/tea", blank)
    emptied = {"file": upload("SKILL.md", TEA.replace("Boil.", " ")), "replace": True}
    await console.fails("POST", f"{SKILLS}/import", emptied)
    assert await console.ask("GET", f"{SKILLS}/tea") == skill


async def test_two_things_of_one_name_are_refused(console, internet):
    line = await a_line(console)
    transfers = [{"name": name, "target": "+12025550111"} for name in ("Desk", "desk ")]
    assert "Two transfers" in await refusal(console, "PATCH", line, {"transfers": transfers})
    headers = [{"name": name, "value": "1"} for name in ("X-Team", "x-team")]
    async with listening(PUBLIC) as (port, _):
        wanted = {"name": "desk", "url": (url := f"https://public.test:{port}/"), "headers": headers}
        assert "Two headers" in await refusal(console, "POST", "/mcp-servers", wanted)
    await console.ask("POST", "/calendars", {"name": "chair"})
    for name in ("Chair ", "main"):
        assert "already" in await refusal(console, "POST", "/calendars", {"name": name})
    tool = {"name": "find", "description": "Finds.", "method": "GET", "url": url}
    for path, body in (
        (f"{line}/services", {"name": "Cut"}),
        ("/http-tools", {"service": "shop", "tool": tool}),
    ):
        await console.ask("POST", path, body | {"replace": False})
        assert "already" in await refusal(console, "POST", path, body | {"replace": False})
        await console.ask("POST", path, body)


@pytest.mark.parametrize(
    ("stage", "provider", "options", "said"),
    [
        ("llm", "local", {"temperature": 3}, "from 0 to 2"),
        ("learning", "openai", {"temperature": "hot"}, "from 0 to 2"),
        ("llm", "anthropic", {"temperature": 1.5}, "from 0 to 1"),
        ("llm", "openai", {"reasoning_effort": "lots"}, "minimal, low"),
        ("llm", "local", {"max_completion_tokens": 2.5}, "whole number"),
        ("tts", "local", {"speed": 9}, "from 0.25 to 4"),
        ("tts", "local", {"speech_region": "westeurope"}, "no option"),
    ],
)
async def test_an_option_that_the_provider_does_not_take_is_refused(console, stage, provider, options, said):
    wanted = {"provider": provider, "options": options}
    assert said in await refusal(console, "PUT", f"/agents/{{agent}}/models/{stage}", wanted)


async def test_the_check_finds_a_stored_option_that_the_model_does_not_take(console):
    async with console.scope() as scope:
        choice = ModelChoice(provider="local", options={"temperature": 3})
        await agents.choose_model(scope, console.agent, Stage.LLM, choice, fallback=False)
    checks = (await console.ask("POST", "/agents/{agent}/model-checks"))["checks"]
    [chat] = [one for one in checks if one["stage"] == "llm"]
    assert (chat["state"], "from 0 to 2" in chat["problem"]) == ("failed", True)


async def test_a_restart_keeps_the_consoles_port_until_something_else_takes_it(console, monkeypatch):
    ports, settings = [], console.settings.model_copy(update={"console_port": None})
    monkeypatch.setattr(processes, "announce", lambda *_, port: ports.append(port))

    async def start():
        async with server.as_a_service(console.database, settings):
            return ports[-1]

    with socket.create_server((loopback.HOST, 0)) as usual:
        monkeypatch.setattr(server, "_USUAL_PORT", usual.getsockname()[1])
        first = await start()
        assert await start() == first
    assert await start() == first
    with socket.create_server((loopback.HOST, first)):
        assert await start() != first


@pytest.mark.slow
async def test_adding_or_importing_what_exists_says_so_and_leaves_who_hears_it(console):
    await remember(console.database, console.agent, CODE, audience="anyone")
    await console.ask("POST", DOCUMENTS, {"file": upload("gate.txt", CODE), "audience": "anyone"})
    placed = {"audience": "anyone", "scope": "agent"}
    await console.ask("POST", f"{SKILLS}/import", {"file": upload("SKILL.md", TEA)} | placed)

    async def choose(name, text):
        file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
        await page.locator("input[type=file]").set_input_files(file)

    async def refused(button):
        await dialog.get_by_role("button", name=button, exact=True).click()
        await expect(dialog.get_by_role("alert")).to_contain_text("for any caller")

    async with console.page("/knowledge/memories") as page:
        dialog = page.get_by_role("dialog")
        await page.get_by_role("button", name="Add memory").click()
        await dialog.get_by_label("Text").fill(CODE)
        await refused("Add")

        await page.goto("/knowledge/documents")
        await choose("gate.txt", CODE)
        await dialog.get_by_label("Who may be told").select_option("owner")
        await refused("Add")

        await page.goto("/knowledge/skills")
        await choose("SKILL.md", TEA)
        await refused("Import")
        assert (await console.ask("GET", f"{SKILLS}/tea")).items() >= placed.items()
        await dialog.get_by_role("switch", name="Replace").check()
        await dialog.get_by_role("button", name="Import", exact=True).click()
        await expect(page.get_by_text("Updated tea")).to_be_visible()

    assert (await console.ask("GET", f"{SKILLS}/tea"))["audience"] == "owner"
    assert await audiences(console, DOCUMENTS) == ["anyone"]
    async with console.scope() as scope:
        assert [one.audience for one in await memories.own(scope, console.agent.id)] == ["anyone"]


@pytest.mark.slow
async def test_forms_show_what_is_stored_and_save_what_they_show(console):
    await stocked(console, "calendar", CALENDAR)
    line = await a_line(console)
    allowed = {"tool": "calendar/list_events", "setting": "allow_without_approval"}
    channels = ["owner_text", "owner_voice", "phone", "phone_verified"]
    await console.ask("PATCH", "/agents/{agent}/grants", allowed | {"channels": channels})

    async def save():
        await dialog.get_by_role("button", name="Save").click()
        await expect(dialog).to_have_count(0)

    async def offered():
        policies = {one: await console.tools.policy(Channel(one)) for one in channels}
        return [one for one, policy in policies.items() if policy.offered("calendar__list_events")]

    async with console.page("/tools/grants?server=calendar&channel=owner_text") as page:
        dialog = page.get_by_role("dialog")
        chat = page.get_by_role("button", name="calendar/list_events, Chat with you")
        await chat.click()
        await dialog.get_by_role("checkbox", name="Verified caller").uncheck()
        await save()
        assert await offered() == channels[:3]
        # The dialog closes before the cells have been read again.
        await page.reload()
        await chat.click()
        await dialog.get_by_role("radio", name="Deny").check()
        await expect(dialog.get_by_role("checkbox", name="Any caller Becomes: Deny")).to_be_checked()
        await dialog.get_by_role("checkbox", name="Voice with you").uncheck()
        await save()
        assert await offered() == ["owner_voice"]

        await page.goto("/settings/account")
        await page.get_by_label("Time zone").fill("GMT+1")
        await page.get_by_role("button", name="Save").click()
        await expect(page.get_by_label("Time zone")).to_have_value("UTC+1")

        await page.goto("/tools/variables")
        names = page.get_by_label("Variable", exact=True)
        for place in range(2):
            await page.get_by_role("button", name="Add a variable").click()
            await names.nth(place).fill("Öffnungszeit")
        await expect(names.last).to_have_js_property("validationMessage", "Two variables have this name.")
        await names.last.fill("Is it booked?")
        await page.get_by_role("button", name="Save").click()
        await expect(page.get_by_text("Saved", exact=True)).to_be_visible()

    assert (await console.ask("GET", "/me"))["account"]["time_zone"] == "Etc/GMT-1"
    assert set((await console.ask("GET", f"{line}/variables"))["defaults"]) == {
        "Öffnungszeit",
        "Is it booked?",
    }
