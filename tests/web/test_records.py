"""Records say what is true now, on each screen and in the export."""

import io
import zipfile

import pytest
from playwright.async_api import expect

from knowledge import accounts, calls, chats, contacts, lines, memories
from knowledge.fleet import lifecycle
from knowledge.journal.call_entries import ConfirmedMessage
from knowledge.journal.entries import End
from policy.lifecycle import State
from telephony import outbound
from tests.rig.learning import Learner
from tests.rig.past import said
from tests.web.sample_data.calls import LUIGI, MAYA, called, number_of
from tests.web.test_transfers_browser import picture
from voice_agent.runtime import addresses
from voice_agent.services import export

HOURLY = {"brief": "Check the forecast.", "times": {"every": "1h"}}


@pytest.fixture
async def line(console):
    sealed = addresses.vault(console.settings).seal("{}")
    async with console.scope() as scope:
        return await lines.put(
            scope, console.agent.id, number_of(console, 0), lines.Options(consent="ask"), sealed
        )


async def paused(console):
    async with console.scope() as scope:
        await lifecycle.request(scope, console.agent, State.PAUSING)


async def exported(console, tmp_path):
    async with console.scope() as scope:
        account = await accounts.current(scope)
    with zipfile.ZipFile(io.BytesIO(await export.zipped(console.database, account, tmp_path))) as archive:
        return [archive.read(name).decode() for name in archive.namelist() if "/conversations/2" in name]


async def test_the_export_has_each_chat_as_one_file_in_order(console, tmp_path):
    console.models.replies += ["Reply one.", "Reply two."]
    chat = await console.chat()
    async with console.runner():
        await chat.say("Message one.")
        await chat.say("Message two.")
    async with console.scope() as scope:
        await chats.send(scope, console.agent, chat.id, "Unanswered.", 60)

    [page] = await exported(console, tmp_path)

    spoken = [part.partition("): ")[2].strip() for part in page.split("\n\n") if part.startswith("**")]
    assert spoken == ["Message one.", "Reply one.", "Message two.", "Reply two.", "Unanswered."]


async def test_a_later_contact_names_earlier_calls_and_their_messages(console, line, tmp_path):
    async with console.scope() as scope:
        call = await called(scope, line, MAYA, 1, ConfirmedMessage(text="Ring me."))
        await contacts.create(scope, "Maya", [MAYA])
        assert [one.contact for one in await calls.messages(scope)] == ["Maya"]
        assert (await calls.get(scope, call.id)).contact == "Maya"

    assert [one["contact"] for one in (await console.ask("GET", "/messages"))["items"]] == ["Maya"]
    assert (await exported(console, tmp_path))[0].startswith("# Call from Maya")


async def test_a_paused_agents_task_waits_and_its_reminder_does_not(console):
    for reminder in (False, True):
        await console.ask("POST", "/agents/{agent}/schedules", HOURLY | {"reminder": reminder})

    async def statuses():
        listed = (await console.ask("GET", "/schedules"))["items"]
        return {one["schedule"]["reminder"]: one["schedule"]["status"] for one in listed}

    await paused(console)
    assert await statuses() == {False: "waiting", True: "active"}
    async with console.scope() as scope:
        await lifecycle.request(scope, console.agent, State.RESUMING)
    assert await statuses() == {False: "active", True: "active"}


@pytest.mark.slow
@pytest.mark.timeout(300)
async def test_each_screen_says_what_is_true_now(console, line):
    async with console.scope() as scope:
        agreed = await called(scope, line, MAYA, 1, said("Hello."))
        refused = await called(scope, line, MAYA, 2, said("Hello."), consent=False)
        await calls.erase(scope, session_id=refused.id)
        await contacts.create(scope, "Maya Lindqvist", [MAYA])
        rung, _ = await calls.begin(
            scope, line, calls.Direction.OUTBOUND, LUIGI, brief=outbound.brief("Ask.", (), ())
        )
        await scope.connection.execute("UPDATE sessions SET status = 'active' WHERE id = $1", rung.id)
        await calls.set_cancelled(scope, rung.id, True)
        await End(reason="no_answer").write(scope, rung.id)
    learner, tea = Learner(console), "I prefer green tea."
    approved = await learner.review("approve", await learner.submit(await learner.heard(tea), text=tea))
    async with console.scope() as scope:
        await memories.retire(scope, await memories.find(scope, console.agent.id, approved.made_id))
    schedule = (await console.ask("POST", "/agents/{agent}/schedules", HOURLY))["schedule"]

    async with console.page(f"/calls/conversations/{agreed.id}") as page:
        main, dialog = page.get_by_role("main"), page.get_by_role("dialog")
        await page.get_by_role("button", name="Erase", exact=True).click()
        await page.get_by_role("button", name="Erase call").click()
        await expect(main).to_contain_text("You erased this call.")
        await expect(main).to_contain_text("Agreed. By voice")
        await picture(page, "erased-call")
        await page.goto(f"/calls/conversations/{refused.id}")
        await expect(main).to_contain_text("Did not agree. By voice")

        await page.goto("/calls/conversations")
        await page.get_by_role("button", name="Place a call").click()
        await dialog.get_by_label("Contact or number").fill("555")
        await dialog.get_by_label("What the call is for").fill("Ask.")
        await dialog.get_by_role("button", name="Call", exact=True).click()
        await expect(dialog).to_contain_text("not a whole telephone number")
        await expect(main.get_by_role("link", name="Call from Maya Lindqvist")).to_have_count(2)
        await expect(main.get_by_role("row").filter(has_text="Call to")).to_contain_text("Cancelled")
        async with console.scope() as scope:
            assert len(await calls.recent(scope)) == 3

        await page.goto(f"/knowledge/improvements/{approved.id}")
        await expect(main.get_by_text("Undone", exact=True)).to_be_visible()

        await paused(console)
        for path in ("/operations/schedules", f"/operations/schedules/{schedule['id']}"):
            await page.goto(path)
            await expect(main).to_contain_text("is paused, so its tasks wait")
            await expect(main.get_by_text("Waiting", exact=True)).to_be_visible()
            await picture(page, f"waiting-{path.count('/')}")
        await page.goto("/calls/lines")
        await expect(main).to_contain_text("is paused, so callers are turned away")
