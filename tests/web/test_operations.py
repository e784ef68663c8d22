from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from playwright.async_api import expect

from knowledge import memories, notices
from tests.rig.fixtures import new_agent
from tests.rig.models import Calls, Pauses
from tests.rig.past import said, talked
from tests.web.sample_data.operations import answered_call, populate, used

BERLIN = ZoneInfo("Europe/Berlin")


async def remembered(console):
    async with console.scope() as scope:
        return [one.text for one in await memories.of_agent(scope, console.agent.id)]


@pytest.mark.slow
async def test_a_chat_streams_its_reply_and_a_tool_that_is_approved_from_the_page_runs(console):
    slow = Pauses("Let me", " think.")
    console.models.replies.extend([slow, Calls("remember", {"text": "I take the 8:15."}), "Noted."])

    async with console.runner(), console.page("/operations/chat") as page:
        message, log = page.get_by_label("Message", exact=True), page.get_by_role("log")
        await message.fill("Hello.")
        await message.press("Enter")
        await expect(log).to_contain_text("Let me")
        slow.goes_on.set()
        await expect(log.get_by_text("Let me think.")).to_have_count(1)

        await message.fill("Remember my train.")
        await message.press("Enter")
        await expect(log).to_contain_text("I will remember this: I take the 8:15.")
        assert await remembered(console) == []
        await log.get_by_role("button", name="Approve").click()
        await expect(log).to_contain_text("Noted.")
        await expect(log.locator("summary")).to_contain_text("OK")

    assert await remembered(console) == ["I take the 8:15."]


@pytest.mark.slow
async def test_a_typed_yes_answers_only_the_read_back_that_its_sender_saw(console):
    console.models.replies.extend([Calls("remember", {"text": "Tea."}), "Done."])
    chat = await console.ask("POST", "/agents/{agent}/chats", {"text": "Remember tea."})
    path, [run] = f"/chats/{chat['id']}/messages", await console.runs()

    async with console.runner():
        question = (await console.until(run, lambda run: run.question)).question
        yes = {"text": "Yes.", "answers": {"run_id": str(run.id), "question": "Another question?"}}
        assert (await console.ask("POST", path, yes))["status"] == "queued"
        yes["answers"]["question"] = question
        assert (await console.ask("POST", path, yes))["id"] == str(run.id)
        await console.over(run)

    _, first = (await console.ask("GET", path))["items"]
    assert [step["text"] for step in first["steps"] if "text" in step] == [question, "Yes.", "Done."]
    assert (first["writing"], await remembered(console)) == ("", ["Tea."])


async def test_a_chat_takes_notices_stops_all_of_its_turns_and_is_deleted_with_them(console):
    path = f"/chats/{(await console.ask('POST', '/agents/{agent}/chats', {'text': 'One.'}))['id']}"
    await console.ask("POST", f"{path}/messages", {"text": "Two."})
    async with console.scope() as scope:
        await notices.post(scope, "message", "1", "Ruth rang.")
        spoken = await talked(scope, console.agent)

    await console.ask("POST", f"{path}/take-notices")
    await console.ask("POST", f"{path}/stop")

    assert [one["text"] for one in (await console.ask("GET", path))["notices"]] == ["Ruth rang."]
    assert [run.status for run in await console.runs()] == ["cancelled", "cancelled"]
    assert (await console.fails("DELETE", f"/chats/{spoken}"))["code"] == "not_found"
    await console.ask("DELETE", path)
    assert (await console.fails("POST", "/agents/{agent}/chats", {"text": " "}))["code"] == "invalid"
    assert (await console.ask("GET", "/agents/{agent}/chats"))["items"] == await console.runs() == []


async def test_runs_of_one_instant_are_paged_once_each_and_one_is_retried_until_it_is_redacted(console):
    made = [
        (await console.ask("POST", "/agents/{agent}/runs", {"brief": f"Task {n}."}))["id"] for n in range(3)
    ]
    async with console.scope() as scope:
        await scope.connection.execute("UPDATE runs SET created_at = now()")
    first = await console.ask("GET", "/runs", limit=2)
    rest = await console.ask("GET", "/runs", limit=2, cursor=first["next_cursor"])
    assert [run["id"] for run in first["items"] + rest["items"]] == sorted(made, reverse=True)

    path = f"/runs/{made[0]}"
    assert (await console.fails("POST", f"{path}/retry"))["code"] == "refused"
    await console.ask("POST", f"{path}/cancel")
    assert (await console.ask("POST", f"{path}/retry"))["brief"] == "Task 0."
    await console.ask("POST", f"{path}/redact")
    assert (await console.fails("POST", f"{path}/retry"))["code"] == "refused"
    assert [run["brief"] for run in (await console.ask("GET", "/runs", status="cancelled"))["items"]] == [
        "[redacted]"
    ]


async def test_a_subagents_lineage_is_its_whole_family_and_another_account_sees_none_of_it(console):
    ids, _ = await populate(console)
    report = await console.ask("GET", f"/runs/{ids['run_id']}")
    root, child, grandchild, sibling = report["lineage"]
    parents = [one["parent_run_id"] for one in (root, child, grandchild, sibling)]
    assert parents == [None, root["id"], child["id"], root["id"]]

    other = await console.of(await new_agent(console.database))
    for path in ("/runs/{run_id}", "/chats/{chat_id}/messages", "/schedules/{schedule_id}"):
        assert (await other.fails("GET", path.format(**ids)))["code"] == "not_found"
    activity = await other.ask("GET", "/activity")
    assert (activity["latency"], set(activity["today"].values())) == ([], {0})


async def test_use_and_latency_are_counted_by_the_days_of_the_accounts_zone(console):
    day = datetime.now(BERLIN).date() - timedelta(days=2)
    midnight, minute = datetime.combine(day, time(), BERLIN), timedelta(minutes=1)
    async with console.scope() as scope:
        turns = [
            said("Hi.", "agent", at=midnight + minute, latency_ms={"reply": ms}) for ms in (100, 200, 1200)
        ]
        await talked(scope, console.agent, *turns, used(700), at=midnight + minute)
        await answered_call(scope, console.agent, midnight - 2 * minute, midnight + 3 * minute)

    report = await console.ask("GET", "/activity", days=30)

    days = {one["day"]: one for one in report["days"]}
    keys = ("input_tokens", "voice_sessions", "phone_sessions", "inbound_minutes")
    assert len(days) == 30
    assert [days[str(day - timedelta(days=1))][key] for key in keys] == [0, 0, 1, 2]
    assert [days[str(day)][key] for key in keys] == [700, 1, 0, 3]
    measured = [(one["day"], one["p50_ms"], round(one["p95_ms"])) for one in report["latency"]]
    assert measured == [(str(day), 200, 1100), (None, 200, 1100)]


async def test_a_schedule_keeps_its_previewed_times_and_an_edit_keeps_what_it_leaves_out(console):
    times = {"cron": "0 7 29 2 *", "time_zone": "tokyo"}
    preview = await console.ask("GET", "/schedules/preview", **times)
    body = {"brief": "News.", "name": "news", "timeout_seconds": 30, "times": times}
    made = await console.ask("POST", "/agents/{agent}/schedules", body)
    path = f"/schedules/{made['schedule']['id']}"
    assert (made["next_times"], made["time_zone"]) == (preview["next_times"], "Asia/Tokyo")

    changed = await console.ask("PATCH", path, {"name": None})
    assert changed == made | {"schedule": made["schedule"] | {"name": None}}
    await console.ask("PATCH", path, {"times": {"every": "2h"}})
    once = await console.ask("PATCH", path, {"times": {"at": "in 3 days"}})
    assert (once["repeats"], once["time_zone"]) == ("Once", "Asia/Tokyo")
    assert (await console.fails("PATCH", path, {"call": {"to": "me"}}))["code"] == "invalid"
    assert "shortest interval" in (await console.fails("GET", "/schedules/preview", every="5s"))["message"]

    assert (await console.ask("POST", f"{path}/pause"))["next_times"] == []
    run = await console.ask("POST", f"{path}/run")
    assert (await console.ask("POST", f"{path}/resume"))["next_times"] == once["next_times"]
    await console.ask("DELETE", path)
    assert (await console.ask("GET", f"/runs/{run['id']}"))["run"]["status"] == "cancelled"
