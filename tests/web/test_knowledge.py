import base64
import io
import zipfile

import pytest
from playwright.async_api import expect

from knowledge import memories
from tests.rig.learning import Learner, proposing

MEMORIES, SKILLS, PLANS = (f"/agents/{{agent}}/{name}" for name in ("memories", "skills", "plans"))
TEA = "I prefer green tea."


def upload(name, text):
    return {"name": name, "content": base64.b64encode(text.encode()).decode()}


async def texts(console, **query):
    return [one["text"] for one in (await console.ask("GET", MEMORIES, **query))["items"]]


async def test_pages_of_memories_neither_skip_nor_repeat_and_a_search_takes_its_words_literally(console):
    said = [*(f"Shelf {number} holds jam." for number in range(7)), "The jam is 50% fruit."]
    async with console.scope() as scope:
        await memories.add_new(scope, console.agent, [memories.Draft(text=text) for text in said])
    seen, cursor = [], ""
    while cursor is not None:
        page = await console.ask("GET", MEMORIES, limit=3, cursor=cursor, search="JAM")
        await console.ask("POST", MEMORIES, {"text": f"More jam, jar {len(seen)}."})
        seen, cursor = [*seen, *(one["text"] for one in page["items"])], page["next_cursor"]
    assert sorted(seen) == sorted(said)
    assert await texts(console, search="% jam") == [said[-1]]
    assert await texts(console, search="\\") == await texts(console, status="archived") == []


async def test_an_edit_from_a_stale_view_overwrites_nothing(console):
    memory = await console.ask("POST", MEMORIES, {"text": TEA})
    skill = await console.ask("POST", SKILLS, {"name": "Tea", "description": "Brew it.", "body": "Boil."})
    plan = await console.ask("POST", PLANS, {"objective": "Buy tea"})
    for path, seen, field in (
        (f"{MEMORIES}/{memory['id']}", memory, "text"),
        (f"{SKILLS}/tea", skill, "body"),
        (f"{PLANS}/1", plan, "text"),
    ):
        newer = await console.ask("PATCH", path, {field: "Newer", "updated_at": seen["updated_at"]})
        error = await console.fails("PATCH", path, {field: "Older", "updated_at": seen["updated_at"]})
        assert (error["code"], await console.ask("GET", path)) == ("conflict", newer)


async def test_an_import_names_its_bad_lines_and_a_csv_export_holds_no_formula(console):
    file = upload("mine.csv", "text,kind\n=1+1 is on the board,fact\nI like figs,whim\n")
    report = await console.ask("POST", f"{MEMORIES}/import", {"file": file})
    assert (report["imported"], [one["line"] for one in report["problems"]]) == (1, [3])
    exported = await (await console.send("GET", f"/api{MEMORIES}/export?format=csv")).text()
    assert '\n"\'=1+1 is on the board",' in exported
    again = await console.ask("POST", f"{MEMORIES}/import", {"file": upload("again.csv", exported)})
    assert (again["imported"], again["known"]) == (0, 1)


async def test_recall_as_a_caller_finds_only_what_callers_may_be_told(console):
    await console.ask("POST", MEMORIES, {"text": "The shed key is under the pot."})
    await console.ask("POST", MEMORIES, {"text": "Parcels go in the shed.", "audience": "anyone"})
    found = await console.ask(
        "POST", "/agents/{agent}/recall", {"text": "Where is the shed?", "channel": "phone"}
    )
    assert [one["text"] for one in found["items"]] == ["Parcels go in the shed."]


async def test_an_uploaded_skill_replaces_another_only_when_asked_and_no_answer_names_a_server_path(console):
    def file(body):
        return upload("SKILL.md", f"---\nname: tea\ndescription: Brew it.\n---\n{body}\n")

    answers = [
        await console.ask("POST", f"{SKILLS}/import", {"file": file("Boil.")}),
        await console.fails("POST", f"{SKILLS}/import", {"file": file("Steep.")}),
        await console.fails("POST", f"{SKILLS}/import", {"file": upload("SKILL.md", "")}),
        await console.ask("POST", f"{SKILLS}/import", {"file": file("Steep."), "replace": True}),
        await console.fails("DELETE", f"{SKILLS}/reading-aloud"),
        (await console.ask("GET", f"{SKILLS}/reading-aloud")) | {"body": ""},
    ]
    assert "/" not in str(answers)
    packed = await console.http.get(
        f"{console.url}/api/agents/{console.agent.id}/skill-folders",
        headers={"Authorization": f"Bearer {console.token}"},
    )
    with zipfile.ZipFile(io.BytesIO(await packed.read())) as archive:
        assert archive.namelist() == ["tea/SKILL.md"]
        assert archive.read("tea/SKILL.md").endswith(b"Steep.\n")


async def test_a_revision_says_who_hears_its_target_and_needs_its_digest_and_an_unchanged_target(console):
    learner = Learner(console)
    memory = await console.ask("POST", MEMORIES, {"text": "Parcels go in the porch.", "audience": "anyone"})
    said = "Parcels go in the shed."
    proposal = await learner.submit(
        await learner.heard(said), kind="revision", target=memory["id"], text=said
    )
    path = f"/improvements/{proposal.id}"
    [case] = (await console.ask("GET", "/improvements"))["items"]
    assert (case["stale"], case["target_audience"]) == (False, "anyone")
    assert (await console.fails("POST", f"{path}/approve", {}))["code"] == "invalid"
    assert (await console.fails("POST", f"{path}/approve", {"digest": "0" * 16}))["code"] == "conflict"
    await learner.edit(memory["id"], text="Parcels go next door.")
    assert (await console.ask("GET", path))["stale"]
    assert (await console.fails("POST", f"{path}/approve", {"digest": proposal.digest}))["code"] == "conflict"
    assert await learner.memories() == ["Parcels go next door."]


@pytest.mark.slow
async def test_in_the_browser_approving_makes_a_memory_that_cites_its_source_and_undoing_takes_it_away(
    console,
):
    learner = Learner(console)
    session = await learner.heard(TEA)
    [cited] = (await learner.submit(session, text=TEA)).evidence
    async with console.page("/knowledge/improvements") as page:
        await expect(page.get_by_role("link", name="Open the source")).to_have_attribute(
            "href", f"/calls/conversations/{session}#{cited.id}"
        )
        await page.get_by_role("button", name="Approve").click()
        await expect(page.get_by_role("button", name="Undo")).to_be_visible()
        await page.get_by_role("link", name="Memories").click()
        await expect(page.get_by_role("link", name=TEA)).to_be_visible()
        assert await learner.memories() == [TEA]

        await page.get_by_role("link", name="Improvements").click()
        await page.get_by_role("button", name="Undo").click()
        await page.get_by_role("dialog").get_by_role("button", name="Undo").click()
        await expect(page.locator(".badge", has_text="Undone")).to_be_visible()
        await page.get_by_role("link", name="Memories").click()
        await expect(page.get_by_text("No memories yet")).to_be_visible()
    assert await learner.memories() == []


@pytest.mark.slow
async def test_in_the_browser_a_dry_run_shows_each_conversations_result_and_proposes_nothing(console):
    learner = Learner(console)
    for said in (TEA, "I keep bees."):
        await learner.heard(said)
        console.models.replies.append(proposing({"text": said}))
    async with console.runner(), console.page("/knowledge/consolidation") as page:
        await page.get_by_role("button", name="Dry run").click()
        await expect(page.get_by_text("Done, in 2 runs. Nothing was changed.")).to_be_visible()
        await expect(page.get_by_text("It would propose a memory")).to_have_count(2)
    assert await learner.proposals() == []
