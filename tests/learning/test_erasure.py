import asyncio
import random

import pytest

from knowledge import calls, memories, runs, skills
from knowledge.erasures import account, conversations
from knowledge.journal.batch import write_entries
from knowledge.journal.call_entries import ConsentGiven, Withdrawal
from knowledge.journal.entries import End
from knowledge.learning import evidence
from policy.errors import RefusedError
from tests.rig.learning import proposing, used
from tests.rig.models import Calls
from tests.rig.past import said
from tests.rig.tools import called, everything_stored
from tests.rig.waiting import eventually

QUOKKAS = "I like quokkas."


async def stored(learner):
    return (await everything_stored(learner.work.database)).lower()


@pytest.mark.parametrize("before", [None, "undo", "archive", "correct"])
async def test_unchanged_automatic_knowledge_is_scrubbed_with_every_copy(learner, before):
    session, proposal = await learner.learned(QUOKKAS, memory_kind="preference")
    async with learner.work.tools.gate() as gate:
        assert "quokkas" in (await called(gate, "list_memories")).result
    assert "quokkas" in learner.work.tools.stored.policy_snapshots[0].prompt
    other = await learner.heard("I like wombats more.")
    revision = await learner.submit(
        other, kind="revision", target=str(proposal.made_id), text="I like wombats."
    )
    async with learner.scope() as scope:
        memory = await memories.find(scope, learner.agent.id, proposal.made_id)
        if before == "archive":
            await memories.retire(scope, memory)
        if before == "correct":
            await memories.correct(scope, learner.agent, memory, "I like cats.")
    if before == "undo":
        await learner.review("undo", proposal)

    await learner.delete(session)

    assert "quokka" not in await stored(learner)
    assert [(await learner.now(one)).status for one in (proposal, revision)] == ["withdrawn"] * 2
    assert await learner.memories(["archived"]) == ["[erased]"]
    assert await learner.memories() == ["I like cats."] * (before == "correct")
    assert not await learner.sql("SELECT count(*) FROM passages WHERE memory_id = $1", proposal.made_id)
    with pytest.raises(RefusedError):
        async with learner.scope() as scope:
            await memories.restore(scope, await memories.find(scope, learner.agent.id, proposal.made_id))


@pytest.mark.parametrize("how", ["approve", "edit", "add again"])
async def test_what_the_owner_approved_or_edited_stays(learner, how):
    session, proposal = await learner.learned(QUOKKAS)
    if how == "approve":
        await learner.review("approve", proposal)
    elif how == "edit":
        await learner.edit(proposal.made_id, shared=True)
    else:
        async with learner.scope() as scope:
            await memories.add(scope, learner.agent, QUOKKAS)

    await learner.delete(session)

    assert await learner.memories() == [QUOKKAS]
    assert "quokka" not in (await learner.now(proposal)).model_dump_json()


async def test_a_learned_skill_goes_with_either_of_its_conversations(learner):
    await learner.automatic()
    sessions = [await learner.heard("Count the quokkas.", used("zoo__count")) for _ in range(2)]
    skill = {"name": "Quokkas", "description": "Count quokkas.", "text": "Use zoo count for quokkas."}
    assert (
        await learner.assessed(await learner.submit(*sessions, kind="skill", **skill))
    ).status == "applied"
    async with learner.work.tools.gate() as gate:
        for tool, arguments in (("load_skill", {"name": "quokkas"}), ("list_skills", {})):
            assert "quokkas" in (await called(gate, tool, **arguments)).result

    await learner.delete(sessions[0])
    async with learner.scope() as scope:
        assert [(one.status, one.body) for one in await skills.every(scope)] == [("archived", "")]
    await learner.delete(sessions[1])

    assert "quokka" not in await stored(learner)


async def test_deleting_a_memory_for_good_leaves_no_copy_and_it_is_not_learned_again(learner):
    session, proposal = await learner.learned(QUOKKAS)
    seen = await learner.records(session)
    async with learner.scope() as scope:
        await memories.delete(scope, await memories.find(scope, learner.agent.id, proposal.made_id))
        again = await learner.submit_in(scope, seen, text=QUOKKAS)

    assert await learner.records(session) == []
    assert (again.id, again.status, again.content.text) == (proposal.id, "withdrawn", "")


async def test_redacting_one_turn_of_a_chat_takes_only_what_came_from_it(learner, work, models):
    suggestion = {"kind": "memory", "text": QUOKKAS, "confidence": 1, "evidence": [{"quote": "like quokkas"}]}
    models.replies += ["Noted.", Calls("record_agent_improvement", suggestion), "Quokkas!"]
    models.replies += [proposing({"text": "I like tea.", "evidence": [{"quote": "I like tea"}]})]
    async with work.runner():
        chat = await work.chat()
        for text in ("I like tea.", QUOKKAS):
            await chat.say(text)
        await eventually(lambda: learner.sql("SELECT bool_and(status = 'ended') FROM sessions"))
        [_, second] = await work.runs()
        assert (await learner.consolidated(second.chat_id)).status == "succeeded"
    async with learner.scope() as scope:
        redacted = await conversations.redact(scope, second)
    await write_entries(
        work.database, second.account_id, second.session_id, [said("A late word on quokkas.")]
    )

    assert (redacted.status, redacted.brief) == ("succeeded", "[redacted]")
    assert [one.status for one in await learner.proposals()] == ["withdrawn", "pending"]
    assert "quokka" not in await stored(learner)


async def test_deleting_a_chat_takes_its_subagents_words_too(learner, work, models):
    await work.tools.allow("delegate")
    models.replies += [Calls("delegate", {"agent": work.agent.name, "brief": "Count quokkas."})]
    async with work.runner():
        await (await work.chat()).say("Ask about quokkas.")
        [turn, child] = await work.runs()
        await work.over(child)
        await learner.delete(turn.chat_id)

    assert await work.runs() == []
    assert "quokka" not in await stored(learner)


@pytest.mark.parametrize("how", ["withdraw", "erase"])
async def test_a_calls_consent_takes_its_proposals_even_from_a_run_in_flight(learner, work, models, how):
    call = await learner.rung(QUOKKAS)
    proposal = await learner.submit(call, text="Ann likes quokkas.")
    models.replies += [proposing({"text": "A caller likes quokkas."})] * 2
    async with work.runner():
        assert "quokkas" in (await learner.consolidated(call, dry_run=True)).output
        models.answering.clear()
        run = await learner.start(call)
        await eventually(lambda: models.chats[1:])
        async with learner.scope() as scope:
            if how == "erase":
                await calls.erase(scope, session_id=call)
            else:
                given = ConsentGiven(status="granted", wording="May I?", method="keypad")
                await Withdrawal(of=given, method="keypad").write(scope, call)
        models.answering.set()
        run = await work.over(run)

    assert (run.status, run.error) == (runs.Status.FAILED, "What it was drawn from has been erased.")
    assert [(one.id, one.status) for one in await learner.proposals()] == [(proposal.id, "withdrawn")]
    assert "quokka" not in await stored(learner)


async def a_lock_is_awaited(learner):
    waiting = "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()"

    async def found():
        async with learner.work.database.operator() as scope:
            return await scope.connection.fetchval(waiting)

    await eventually(found)


async def test_a_deletion_waits_for_a_submission_and_a_submission_for_a_deletion(learner):
    first, second = await learner.heard(QUOKKAS), await learner.heard("I love quokkas.")
    seen = await learner.records(first)
    async with learner.scope() as scope:
        await learner.submit_in(scope, seen, text=QUOKKAS)
        deleting = asyncio.create_task(learner.delete(first))
        await a_lock_is_awaited(learner)
    await deleting
    async with learner.scope() as scope:
        await conversations.delete(scope, second)
        submitting = asyncio.create_task(learner.submit(second, text="I love quokkas."))
        await a_lock_is_awaited(learner)

    with pytest.raises(evidence.SourceErasedError):
        await submitting
    assert "quokka" not in await stored(learner)


async def test_a_deletion_gives_way_to_a_journal_that_is_ending_its_run(learner, work):
    async with learner.scope() as scope:
        chat_id = await learner.heard("Hello.")
        run = await runs.create(
            scope, learner.agent, runs.Kind.CHAT, QUOKKAS, timeout_seconds=9, chat_id=chat_id
        )
    async with learner.scope() as scope:
        _, session = await runs.claim(scope, run.id)

    async with learner.scope() as scope:
        await said(QUOKKAS).write(scope, session.id)
        deleting = asyncio.create_task(learner.delete(chat_id))
        await a_lock_is_awaited(learner)
        await End(reason="error").write(scope, session.id)
    await deleting

    assert "quokka" not in await stored(learner)


async def test_deleting_a_memory_waits_for_a_revision_of_it_and_leaves_no_copy_there(learner):
    async with learner.scope() as scope:
        memory = await memories.add(scope, learner.agent, QUOKKAS)
    seen = await learner.records(await learner.heard("I like cats."))

    async def delete():
        async with learner.scope() as scope:
            await memories.delete(scope, memory)

    async with learner.scope() as scope:
        await learner.submit_in(scope, seen, kind="revision", target=str(memory.id), text="I like cats.")
        deleting = asyncio.create_task(delete())
        await a_lock_is_awaited(learner)
    await deleting

    assert "quokka" not in await stored(learner)


@pytest.mark.parametrize("what", ["chat", "agent", "account"])
async def test_a_deletion_succeeds_when_a_later_turns_prompt_holds_what_an_earlier_one_taught(
    learner, work, tmp_path, what
):
    await learner.automatic()
    texts = [QUOKKAS, "I play chess."]
    chat_id = await learner.heard(*texts)
    for text in texts:
        assert (await learner.assessed(await learner.submit(chat_id, text=text))).status == "applied"
    later = await learner.heard("Hello.")
    await learner.sql("UPDATE sessions SET chat_id = $1 WHERE id = $2", chat_id, later)
    await learner.sql(
        "INSERT INTO policy_snapshots (session_id, channel, policy, prompt) VALUES ($1, 'owner_text', '{}', $2)",
        *(later, " ".join(texts)),
    )

    if what == "chat":
        await learner.delete(chat_id)
    elif what == "agent":
        await learner.sql("DELETE FROM agents WHERE id = $1", learner.agent.id)
    else:
        await account.delete(work.database, learner.agent.account_id, tmp_path, 60)

    assert "quokka" not in await stored(learner)


@pytest.mark.parametrize("in_flight", [False, True])
async def test_a_proposal_that_repeats_learned_knowledge_goes_with_that_knowledges_source(
    learner, work, models, in_flight
):
    source, _ = await learner.learned(QUOKKAS)
    await learner.automatic(False)
    models.replies += [
        proposing(
            {"text": "I like cats.", "reason": "The owner also likes quokkas."}, {"text": "I own bees."}
        )
    ]
    models.answering.clear()
    async with work.runner():
        run = await learner.start(await learner.heard("I like cats.", "I own bees."))
        await eventually(lambda: models.chats)
        if in_flight:
            await learner.delete(source)
        models.answering.set()
        await work.over(run)
    if not in_flight:
        await learner.delete(source)
        assert [one.status for one in await learner.proposals()] == ["withdrawn", "withdrawn", "pending"]

    assert "quokka" not in await stored(learner)


@pytest.mark.parametrize("seed", range(4))
async def test_in_any_order_no_edit_is_lost_and_no_erased_word_survives_outside_the_owners_knowledge(
    learner, seed
):
    chance, done = random.Random(seed), set()
    # Each conversation's marker; the text of each memory that the owner approved or edited; which they edited.
    live, erased, owned, edited = {}, [], {}, set()
    await learner.automatic()

    async def submit():
        marker = "zq" + "".join(chance.choices("bcdfghjklmnp", k=8))
        live[session := await learner.heard(f"I like {marker}.")] = marker
        targets = await learner.sql(
            "SELECT array_agg(id ORDER BY created_at) FROM memories WHERE status = 'active'"
        )
        revising = (
            {"kind": "revision", "target": str(chance.choice(targets))}
            if targets and chance.random() < 0.35
            else {}
        )
        proposal = await learner.submit(session, text=f"I like {marker}.", reason=marker, **revising)
        if not revising:
            await learner.assessed(proposal, score=chance.choice([0.5, 1.0, 1.0]))

    async def approve():
        if waiting := [one for one in await learner.proposals() if one.status in ("pending", "applied")]:
            proposal = await learner.review("approve", chance.choice(waiting))
            owned.setdefault(proposal.made_id, proposal.content.text)
            edited.discard(proposal.target_id)

    async def edit():
        if ids := await learner.sql(
            "SELECT array_agg(id ORDER BY created_at) FROM memories WHERE status = 'active'"
        ):
            text = await learner.sql(
                "SELECT text FROM memories WHERE id = $1", memory_id := chance.choice(ids)
            )
            owned[memory_id] = (await learner.edit(memory_id, text=f"{text} Really.")).text
            edited.add(memory_id)

    async def undo():
        if made := [one for one in await learner.proposals() if one.status in ("applied", "approved")]:
            await learner.review("undo", chance.choice(made))

    async def delete():
        if live:
            await learner.delete(session := chance.choice(list(live)))
            erased.append(live.pop(session))

    for step in [submit] * 3 + chance.choices([submit, approve, edit, undo, delete], [4, 2, 2, 3, 2], k=40):
        try:
            await step()
            done.add(step)
        except RefusedError:
            pass
        async with learner.scope() as scope:
            now = {one.id: one for one in await memories.of_agent(scope, learner.agent.id)}
        assert {memory_id: now[memory_id].text for memory_id in owned} == owned
        assert all(now[memory_id].status == "active" for memory_id in edited)
        if step is delete:
            everything = await stored(learner)
            for marker in erased:
                assert marker not in everything or any(marker in text for text in owned.values())
                assert all(marker not in one.text for one in now.values() if one.id not in owned)
                assert all(
                    marker not in f"{one.content}{one.evidence}{one.rationale}"
                    for one in await learner.proposals()
                )

    assert len(done) >= 4


async def test_redacting_a_scheduled_calls_run_takes_its_wording_from_the_call_too(learner, work):
    run, call = await work.start(QUOKKAS), await learner.rung("Hello.")
    brief = calls.Brief(objective="Pass it on.", wording=QUOKKAS)
    await learner.sql("UPDATE calls SET brief = $1, request_key = $2", brief, f"run {run.id}")

    async with learner.scope() as scope:
        await conversations.redact(scope, run)
        assert (await calls.get(scope, call)).brief.wording == "[redacted]"

    assert "quokka" not in await stored(learner)
