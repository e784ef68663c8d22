import asyncio

import pytest

from knowledge import delegation, history, notices, runs
from knowledge.accounts import current
from knowledge.database import Database
from knowledge.sessions import EndReason
from policy.channels import Channel
from policy.delegation import Caps
from policy.errors import NotFoundError, RefusedError
from policy.history import Limits
from tests.rig.fixtures import new_agent
from tests.rig.models import Calls, Pauses, ScriptedModels
from tests.rig.recall import remember
from tests.rig.tools import called
from tests.rig.waiting import eventually
from voice_agent.conversation.join import open_recorder
from voice_agent.runs import runner, tasks

SCHEDULED, SUBAGENT = [Channel.SCHEDULED], [Channel.SUBAGENT]


async def told(work):
    async with work.scope() as scope:
        return [notice.text for notice in await notices.recent(scope)][::-1]


async def statuses(work, run):
    async with work.scope() as scope:
        return [event.status for event in await runs.events(scope, run.id)]


async def test_a_run_has_its_events_policy_usage_notice_and_place_in_history(work, models):
    await work.tools.allow("get_time", SCHEDULED)
    models.replies.extend([Calls("get_time"), Calls("read_soul"), "It is noon."])

    async with work.runner():
        run = await work.over(await work.start())

    stored = await work.stored(run.session_id)
    assert (run.output, run.acted, await statuses(work, run)) == (
        "It is noon.",
        False,
        ["queued", "running", "succeeded"],
    )
    assert [tool.name for tool in stored.policy_snapshots[0].policy.tools] == ["get_time"]
    assert ([event.status for event in stored.tool_events], stored.usage[0].input_tokens) == (
        ["ok", "denied"],
        300,
    )
    assert await told(work) == [f"The manual run {str(run.id)[:8]} of Assistant has answered: It is noon."]
    async with work.scope() as scope:
        page = await history.search(
            scope, await current(scope), history.Search(category="run", limit=10), Limits(7, 31, 100)
        )
    assert [(record.id, record.status) for record in page.records] == [(str(run.id), "succeeded")]


async def test_a_timeout_a_failing_model_and_an_endless_loop_each_fail_with_their_cause(work, models):
    async def error(*replies, **more):
        models.replies.extend(replies)
        run = await work.over(await work.start(**more))
        assert run.status == "failed"
        return run.error

    async with work.runner(run_steps=2):
        assert "after 2 requests" in await error(Calls("get_time"), Calls("get_time"))
        models.answering.clear()
        assert "within its 0.5 seconds" in await error(timeout_seconds=0.5)
        models.failing = {"llm": 401}
        assert "answered 401: it refuses the key" in await error()


async def test_a_run_waits_for_an_approval_and_fails_clearly_without_one(work, models, desk, desk_url):
    await work.tools.add("desk", desk_url)
    await work.tools.allow("desk/write", SCHEDULED, approval=True)
    models.replies.extend(
        [Calls("desk__write", {"text": "one"}), "Written.", Calls("desk__write", {"text": "two"})]
    )

    async with work.runner():
        waiting = await work.until(await work.start(), lambda run: run.question)
        assert (desk.effects, "approval list" in (await told(work))[0]) == ([], True)
        await work.tools.decide(True)
        approved = await work.over(waiting)
    async with work.runner(run_approval_seconds=0.3):
        unapproved = await work.over(await work.start())

    assert (approved.status, approved.acted, approved.question, len(desk.effects)) == (
        "succeeded",
        True,
        None,
        1,
    )
    assert (unapproved.status, "needed your approval" in unapproved.error) == ("failed", True)


async def test_a_killed_runners_run_is_done_again_unless_it_had_acted(work, models, home):
    await work.tools.allow("create_plan", SCHEDULED)
    models.replies.extend(
        [Calls("create_plan", {"objective": "Paint."}), Pauses("So", "."), Pauses("Well", "."), "Again."]
    )
    dying = home.start("runner")
    acted = await work.until(await work.start(), lambda run: run.output)
    harmless = await work.until(await work.start(), lambda run: run.output)

    dying.kill()
    dying.wait()
    async with work.runner():
        acted, harmless = await work.over(acted), await work.over(harmless)

    assert (acted.status, acted.attempts, "not run again" in acted.error) == ("lost", 1, True)
    assert (harmless.output, await statuses(work, harmless)) == (
        "Again.",
        ["queued", "running", "queued", "running", "succeeded"],
    )
    assert len(await told(work)) == 2


async def test_a_subagent_has_its_own_knowledge_and_only_tools_that_both_still_have(work, models):
    async with ScriptedModels() as theirs, work.runner(local_recall_deadline_ms=10_000):
        scout = await work.colleague("Scout", theirs)
        await remember(work.database, work.agent, "The parent's ferry is secret.")
        await remember(work.database, scout.agent, "The scout's ferry is red.")
        for tool in ("delegate", "get_time", "search_docs", "read_note"):
            await work.tools.allow(tool, SCHEDULED)
        for tool in ("get_time", "search_docs", "read_plans"):
            await scout.tools.allow(tool, SUBAGENT)
        asking = Calls("delegate", {"agent": "scout", "brief": "Which ferry?"})
        models.replies.extend([asking, asking, "Waiting.", "Scout says red."])
        theirs.replies.extend([Calls("get_time"), Calls("search_docs", {"query": "ferry"}), "Red."])
        theirs.answering.clear()

        parent = await work.start()
        await eventually(lambda: theirs.chats and len(models.chats) == 3)
        await work.tools.deny("search_docs")
        theirs.answering.set()
        parent = await work.over(parent)

    [child] = await work.runs(kind="subagent")
    stored = await work.stored(child.session_id)
    assert [tool.name for tool in stored.policy_snapshots[0].policy.tools] == ["get_time", "search_docs"]
    assert [event.status for event in stored.tool_events] == ["ok", "denied"]
    assert ["scout's ferry" in str(theirs.chats), "parent's ferry" in str(theirs.chats)] == [True, False]
    assert (child.parent_run_id, child.root_run_id, child.root_session_id, child.depth) == (
        parent.id,
        parent.id,
        parent.session_id,
        1,
    )
    assert "Scout has answered: Red." in models.chats[-1]["messages"][-1]["content"]
    assert (parent.output, len(await told(work))) == ("Scout says red.", 1)


async def test_delegation_stops_at_its_depth_and_cancelling_the_root_cancels_all_below(work, models):
    await work.tools.allow("delegate", SCHEDULED + SUBAGENT)
    async with ScriptedModels() as second, ScriptedModels() as third, work.runner(subagent_depth=2):
        for name, own in (("Second", second), ("Third", third)):
            await (await work.colleague(name, own)).tools.allow("delegate", SUBAGENT)
        for own, name in ((models, "Second"), (second, "Third"), (third, "Second")):
            own.replies.extend([Calls("delegate", {"agent": name, "brief": "Dig."}), Pauses("Digging", ".")])
        root = await work.start()
        await eventually(lambda: len(third.chats) == 2)

        async with work.scope() as scope:
            await runs.cancel(scope, root)
        every = await work.runs()

        async def stopped():
            return [(await work.stored(run.session_id)).end_reason for run in every] == ["cancelled"] * 3

        await eventually(stopped)

    assert "2 deep at most" in third.tool_results()[0]
    assert [(run.status, run.depth, run.root_run_id) for run in every] == [
        ("cancelled", 0, None),
        ("cancelled", 1, root.id),
        ("cancelled", 2, root.id),
    ]
    assert await told(work) == []


@pytest.mark.parametrize(("caps", "started"), [(Caps(3, 8, 100), 16), (Caps(3, 100, 11), 11)])
async def test_fifty_racing_delegations_never_pass_a_cap(work, caps, started):
    async def delegate(session_id, number):
        async with work.scope() as scope:
            return await delegation.start(scope, session_id, "Assistant", f"Task {number}.", caps, 60)

    async with work.tools.gate() as one, work.tools.gate() as other:
        sessions = [gate._recorder.session.id for gate in (one, other)]
        outcomes = await asyncio.gather(
            *(delegate(sessions[n % 2], n) for n in range(50)), return_exceptions=True
        )

    assert len(await work.runs()) == started == 50 - sum(isinstance(one, RefusedError) for one in outcomes)
    with pytest.raises(RefusedError, match="no longer running"):
        await delegate(sessions[0], 99)


async def test_nothing_is_delegated_to_or_read_from_another_account_or_without_a_grant(work, database):
    stranger = await new_agent(database)
    async with work.tools.gate() as gate:
        ungranted = await called(gate, "delegate", agent="Assistant", brief="Go.")
    await work.tools.allow("delegate")
    async with work.tools.gate() as gate:
        foreign = await called(gate, "delegate", agent=str(stranger.id), brief="Go.")
    own = await work.start()

    assert (ungranted.status, foreign.status, await work.runs()) == ("denied", "failed", [own])
    with pytest.raises(NotFoundError):
        async with database.account(stranger.account_id) as scope:
            await runs.get(scope, own.id)


async def test_a_runner_whose_connections_were_cut_takes_new_runs_beside_those_in_hand(work, models):
    models.replies.extend([slow := Pauses("One", "."), "Two."])
    async with work.runner():
        first = await work.until(await work.start(), lambda run: run.output)
        async with work.database.operator() as scope:
            await scope.connection.execute(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
                " WHERE datname = current_database() AND application_name = '' AND backend_type = 'client backend'"
            )
        assert (await work.over(await work.start())).output == "Two."
        slow.goes_on.set()
        assert ((await work.over(first)).output, len(models.chats)) == ("One.", 2)


async def test_a_run_that_loses_postgres_before_it_has_begun_waits_for_it(work, models, proxy):
    run = await work.start()
    async with work.scope() as scope:
        run, session = await runs.claim(scope, run.id)
    async with Database(proxy.url) as away:
        recorder = open_recorder(away, session, work.settings)
        with proxy.down():
            performing = asyncio.create_task(tasks.perform(away, work.settings, run, recorder))
            await asyncio.wait([performing], timeout=0.5)
        assert await performing == "All right."
        await recorder.close(EndReason.DONE)


async def test_a_runner_that_is_told_to_stop_still_runs_the_children_of_its_runs(work, models):
    await work.tools.allow("delegate", SCHEDULED)
    models.replies.append(Calls("delegate", {"agent": "Assistant", "brief": "Dig."}))
    models.answering.clear()
    stop = asyncio.Event()
    working = asyncio.create_task(runner.work(work.database, work.settings, stop))
    await work.start()
    await eventually(lambda: models.chats)

    stop.set()
    models.answering.set()
    await working

    assert [run.status for run in await work.runs()] == ["succeeded", "succeeded"]


async def test_a_run_may_repeat_a_call_whose_result_it_has_seen(work, models, desk, desk_url):
    await work.tools.add("desk", desk_url)
    await work.tools.allow("desk/write", SCHEDULED, approval=False)
    models.replies.extend([Calls("desk__write", {"text": "again"})] * 2)

    async with work.runner():
        await work.over(await work.start())

    assert desk.effects == ["again", "again"]
