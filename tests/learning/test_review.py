import pytest

from knowledge import memories, skills
from knowledge.learning import proposals
from knowledge.learning.targets import ConflictError
from policy.errors import NotFoundError, RefusedError
from tests.rig.fixtures import new_agent
from tests.rig.past import said, talked
from tests.rig.tools import called, everything_stored

TEA = "I prefer green tea."
STEPS = "Boil water.\n\nWarm the pot.\n\nSteep.\n\nPour."


async def brewing(learner, **changes):
    async with learner.scope() as scope:
        skill = await skills.with_slug(scope, "brewing") or await skills.add(
            scope, skills.Document(slug="brewing", name="Brewing", description="Tea.", body=STEPS)
        )
        return await skills.save(scope, skill, skill.model_copy(update=changes)) if changes else skill


@pytest.mark.parametrize("steps", [["reject"], ["approve", "undo"]])
async def test_submitting_again_returns_the_same_proposal_and_never_revives_it(learner, steps):
    first = await learner.submit(await learner.heard(TEA), text=TEA)
    # Read while the memory stands, since a forgotten turn is no evidence.
    later = await learner.records(await learner.heard(TEA))
    for step in steps:
        await learner.review(step, first)
    await learner.automatic()

    async with learner.scope() as scope:
        again = await learner.submit_in(scope, later, text="The owner prefers green tea")
        shorter = await learner.submit_in(scope, later, text="I prefer tea.")
    shorter = await learner.assessed(shorter)

    assert (again.id, again.status) == (first.id, "rejected" if steps == ["reject"] else "undone")
    assert shorter.status == "pending"
    assert await learner.memories() == []
    with pytest.raises(RefusedError, match="cannot be approved"):
        await learner.review("approve", first)


async def test_a_review_binds_to_the_content_and_notices_an_edited_target(learner):
    async with learner.scope() as scope:
        old = await memories.add(scope, learner.agent, "I prefer coffee.")
    revision = await learner.submit(await learner.heard(TEA), kind="revision", target=str(old.id), text=TEA)

    with pytest.raises(ConflictError, match="digest"):
        await learner.review("approve", revision, "0" * 16)
    await learner.edit(old.id, audience="anyone")
    with pytest.raises(ConflictError, match="changed since"):
        await learner.review("approve", revision, revision.digest)
    await learner.edit(old.id, audience="owner")
    await learner.review("approve", revision, revision.digest)
    assert await learner.memories() == [TEA]
    await learner.review("undo", revision)
    assert await learner.memories() == ["I prefer coffee."]


async def test_undo_reports_a_conflict_with_a_later_edit(learner):
    proposal = await learner.review("approve", await learner.submit(await learner.heard(TEA), text=TEA))
    await learner.edit(proposal.made_id, text="I prefer white tea.")

    with pytest.raises(ConflictError):
        await learner.review("undo", proposal)

    assert await learner.memories() == ["I prefer white tea."]
    assert (await learner.now(proposal)).status == "approved"


async def test_a_skills_revision_waits_and_its_undo_keeps_the_owners_other_lines(learner):
    await learner.automatic()
    await brewing(learner)
    session = await learner.heard("Steep it longer.")
    revision = await learner.submit(
        session, kind="revision", target="Brewing", text=STEPS.replace("Steep", "Steep long")
    )
    async with learner.scope() as scope:
        [(_, draft)] = await proposals.pending_skills(scope, learner.agent.id)
    assert (draft.slug, draft.status, (await brewing(learner)).body) == ("brewing", "draft", STEPS)

    await learner.review("approve", revision)
    await brewing(learner, body="Boil water.\n\nWarm the pot.\n\nSteep very long.\n\nPour.")
    with pytest.raises(ConflictError):
        await learner.review("undo", revision)
    await brewing(learner, body="Filter water.\n\nWarm the pot.\n\nSteep long.\n\nPour.")
    await learner.review("undo", revision)

    assert (await brewing(learner)).body == STEPS.replace("Boil", "Filter")


async def test_an_invalidation_archives_only_once_approved_and_can_be_undone(learner):
    _, learned = await learner.learned("My car is a Volvo.")
    later = await learner.heard("I sold it.")
    revision = await learner.submit(later, kind="revision", target=str(learned.made_id), archive=True)
    assert await learner.memories() == ["My car is a Volvo."]

    await learner.review("approve", revision)
    assert await learner.memories() == []
    await learner.review("undo", revision)
    await learner.delete(later)

    assert await learner.memories() == ["My car is a Volvo."]


async def test_another_accounts_words_can_neither_be_cited_nor_reviewed(learner, database):
    other = await new_agent(database)
    async with database.account(other.account_id) as scope:
        theirs = await talked(scope, other, said(TEA))
        citation = await scope.connection.fetchval(
            "SELECT citation FROM evidence WHERE category = 'transcript'"
        )
    session = await learner.heard(TEA)
    assert theirs != session

    with pytest.raises(RefusedError, match="not in this account's history"):
        await learner.submit(session, text=TEA, evidence=[{"citation": citation}])
    mine = await learner.submit(session, text=TEA)
    with pytest.raises(NotFoundError):
        async with database.account(other.account_id) as scope:
            await proposals.find(scope, mine.id)


async def test_pages_neither_skip_nor_repeat_and_the_queue_has_a_limit(learner):
    learner.work.settings = learner.work.settings.model_copy(update={"pending_improvements": 5})
    session = await learner.heard("I like apples.")
    made = [await learner.submit(session, text=f"I like apples of sort {n}.") for n in range(5)]
    async with learner.scope() as scope:
        first = await proposals.page(scope, limit=3)
        second = await proposals.page(scope, before=first.older, limit=3)

    assert ([*first.proposals, *second.proposals], second.older) == (made[::-1], None)
    with pytest.raises(RefusedError, match="5 improvements await review"):
        await learner.submit(session, text="I like red apples.")
    await learner.review("reject", made[0])
    with pytest.raises(RefusedError, match="2 improvements await review"):
        await learner.submit(await learner.rung("I like pears."), text="Ann likes pears.")


async def test_the_tools_only_propose_and_leave_no_copy_in_the_journal(learner):
    tools = learner.work.tools
    for name in ("suggest_memory", "suggest_skill", "revise_skill"):
        await tools.allow(name)
    await brewing(learner)
    [earlier] = await learner.records(await learner.heard("My passport password is xyzzy123."))
    proof = {"confidence": 1, "evidence": [{"quote": "prefer green tea"}]}
    async with tools.gate() as gate:
        gate._recorder.record(said(TEA))
        calls = [
            await called(gate, "suggest_memory", text=TEA, **proof),
            await called(gate, "record_agent_improvement", kind="memory", text=TEA, **proof),
            await called(gate, "suggest_skill", name="Green", description="Tea.", text="Cool it.", **proof),
            await called(gate, "revise_skill", target="brewing", text="Cool it.", **proof),
            await called(gate, "suggest_memory", text="I like quokkas.", confirmed_by_owner=True, **proof),
            await called(gate, "record_agent_improvement", kind="skill", text="quokkas", **proof),
            await called(
                gate,
                "suggest_memory",
                text="My password is xyzzy123",
                confidence=1,
                evidence=[{"citation": earlier.citation}],
            ),
        ]

    assert [call.status for call in calls] == ["ok"] * 4 + ["invalid", "failed", "ok"]
    assert all("awaits review" in call.result for call in calls[:4])
    assert [one.status for one in await learner.proposals()] == ["pending"] * 3 + ["rejected"]
    assert "xyzzy" not in (await learner.proposals())[-1].model_dump_json()
    assert "quokkas" not in await everything_stored(tools.database)
    assert (await learner.memories(), (await brewing(learner)).body) == ([], STEPS)


async def test_learning_never_takes_over_a_memory_that_the_owner_has_just_added(learner):
    async with learner.scope() as scope:
        await memories.add(scope, learner.agent, TEA)
        with pytest.raises(RefusedError):
            await memories.add(scope, learner.agent, TEA, source=memories.Source.LEARNED)


async def test_an_improvement_is_undone_for_as_long_as_what_it_made_is_taken_back(learner):
    async def shown():
        async with learner.scope() as scope:
            listed = (await proposals.page(scope, status=proposals.Status.UNDONE)).proposals
        return (await learner.now(revision)).status, [one.id for one in listed] == [revision.id]

    async with learner.scope() as scope:
        old = await memories.add(scope, learner.agent, "I prefer coffee.")
    revision = await learner.submit(await learner.heard(TEA), kind="revision", target=str(old.id), text=TEA)
    made_id = (await learner.review("approve", revision)).made_id
    async with learner.scope() as scope:
        old = await memories.undo(scope, await memories.find(scope, learner.agent.id, made_id))
    assert await shown() == ("undone", True)

    async with learner.scope() as scope:
        await memories.retire(scope, old)
        await memories.restore(scope, await memories.find(scope, learner.agent.id, made_id))
    assert await shown() == ("approved", False)


async def test_a_skills_revision_is_undone_once_the_owner_has_put_the_old_text_back(learner):
    await brewing(learner)
    session = await learner.heard("Steep it longer.")
    revision = await learner.submit(session, kind="revision", target="Brewing", text=f"{STEPS} Wait.")
    assert (await learner.review("approve", revision)).status == "approved"

    await brewing(learner, body=STEPS)

    assert (await learner.now(revision)).status == "undone"
