import asyncio

import pytest

from knowledge import plans
from knowledge.authors import Author, Source
from policy.errors import InvalidInputError, NotFoundError, RefusedError
from policy.plans import Change, Priority, Status


async def test_a_plan_logs_what_happens_to_it_and_a_refused_change_leaves_no_trace(database, agent):
    async with database.account(agent.account_id) as scope:

        async def change(**wanted):
            return await plans.change(scope, agent.id, 1, Change(**wanted))

        await plans.add(scope, agent.id, "Move\nhouse", steps=["Van", "Pack", " "], criteria=["Keys\0 back"])
        await change(step=2, status="blocked", note="No boxes", move_to=1)
        unblocked = await change(step=1, status="in_progress", add_steps=["van", "Clean"])
        assert await change(step=1, status="in_progress") == unblocked
        repeated = Change(add_steps=["Clean"])
        assert await plans.change(scope, agent.id, 1, repeated, Author(Source.AGENT)) == unblocked
        for error, wanted in (
            (NotFoundError, {"step": 9, "add_steps": ["Lost"]}),
            (InvalidInputError, {"text": " "}),
            (InvalidInputError, {"add_steps": ["clean"]}),
            (InvalidInputError, {"note": "x" * 501}),
            (RefusedError, {"add_steps": [str(n) for n in range(48)]}),
        ):
            with pytest.raises(error):
                await change(**wanted)
        with pytest.raises(RefusedError, match="Plan 1 is open"):
            await plans.add(scope, agent.id, "move house")
        with pytest.raises(NotFoundError):
            await plans.find(scope, agent.id, 10**30)
        await change(status="completed")
        with pytest.raises(RefusedError, match="takes no more work"):
            await change(add_steps=["More"])
        [plan] = await plans.every(scope, agent.id)

    assert [(step.text, step.note) for step in plan.steps] == [
        ("Pack", "No boxes"),
        ("Van", ""),
        ("Clean", ""),
    ]
    assert [event.text for event in plan.events] == [
        "The plan was made.",
        "Step 2 (Pack) is blocked.",
        "Step 2 (Pack): No boxes",
        "Step 2 (Pack) is now step 1.",
        "Step 3 was added: Clean",
        "Step 1 (Pack) is in progress.",
        "The plan is in progress.",
        "The plan is completed, with 3 of its steps still open.",
    ]


async def test_the_brief_has_the_most_urgent_open_plans_and_counts_the_rest(database, agent):
    async with database.account(agent.account_id) as scope:
        assert await plans.in_brief(scope, agent.id) == []
        for number in range(1, 7):
            await plans.add(scope, agent.id, f"{number} " + "long\n" * 90, steps=["step " * 90])
        await plans.add(scope, agent.id, "Over", priority=Priority.URGENT, status=Status.CANCELLED)
        await plans.add(scope, agent.id, "Leak", priority=Priority.URGENT, steps=["Valve", "Plumber"])
        await plans.change(scope, agent.id, 8, Change(step=1, status="completed"))
        brief = await plans.in_brief(scope, agent.id)

    assert (
        brief[0] == "Plan 8: Leak (urgent priority, in progress, 1 of 2 steps done); step 2 is next: Plumber"
    )
    assert [line[:6] for line in brief[1:]] == ["Plan 1", "Plan 2", "Plan 3", "Plan 4", "And 2 "]
    assert all(len(line) < 200 and "\n" not in line for line in brief)


async def test_plans_and_steps_that_are_added_at_once_are_all_kept(database, agent):
    async def work(name):
        async with database.account(agent.account_id) as scope:
            await plans.add(scope, agent.id, name)
        async with database.account(agent.account_id) as scope:
            await plans.change(scope, agent.id, 1, Change(add_steps=[name]))

    await asyncio.gather(*map(work, "abcd"))

    async with database.account(agent.account_id) as scope:
        made = await plans.every(scope, agent.id)
    assert [plan.number for plan in made] == [1, 2, 3, 4]
    assert sorted(step.text for step in made[0].steps) == list("abcd")
