import pytest

from knowledge import agents, memories
from knowledge.approvals import Way
from knowledge.journal.entries import Turn
from knowledge.memories import Status
from policy.channels import Channel
from policy.errors import InvalidInputError, NotFoundError, RefusedError
from tests.rig.fixtures import new_agent
from tests.rig.recall import recalled, remember, talked
from tests.rig.tools import Tools, called, everything_stored
from tests.rig.waiting import eventually
from voice_agent.tools.pending_approvals import Reply


async def done(database, agent, change, *arguments, **more):
    async with database.account(agent.account_id) as scope:
        return await change(scope, *arguments, **more)


async def test_k2_only_the_latest_address_is_recalled_and_undo_brings_back_the_one_before(database, agent):
    async def streets():
        found = " ".join(await recalled(database, agent, "What is my address? Oak, Elm or Ash?"))
        return [street for street in ("Oak", "Elm", "Ash") if street in found]

    await talked(
        database, agent, "a", "user: Remember, my address is 12 Oak Street.", "agent: 12 Oak, noted."
    )
    await talked(database, agent, "other", "user: The Street Party needs an address list.")
    oak = await remember(database, agent, "My address is 12 Oak Street.")
    elm = await done(database, agent, memories.correct, agent, oak, "My address is 5 Elm Street.")
    await talked(database, agent, "b", "user: I moved to 5 Elm Street.", "agent: Not 12 Oak Street then.")
    ash = await done(database, agent, memories.correct, agent, elm, "My address is 9 Ash Street.")
    await talked(database, agent, "c", "user: My address is now 9 Ash Street.")
    assert await streets() == ["Ash"]
    assert "The Street Party needs an address list." in await recalled(database, agent, "street party")
    with pytest.raises(RefusedError, match="correction of this memory is active"):
        await done(
            database, agent, memories.restore, await done(database, agent, memories.find, agent.id, oak.id)
        )

    assert (await done(database, agent, memories.undo, ash)).id == elm.id
    assert await streets() == ["Elm"]
    assert "I moved to 5 Elm Street." in await recalled(database, agent, "Elm")
    every = await done(database, agent, memories.of_agent, agent.id)
    assert [one.status for one in every] == ["superseded", "active", "archived"]


async def test_only_an_active_memory_is_recalled_and_each_change_of_status_has_its_way_back(database, agent):
    memory = await remember(database, agent, "The cat is Pickle.", status="proposed", confidence=0.6)
    seen = [await recalled(database, agent, "cat")]
    for change in (memories.confirm, memories.retire, memories.restore):
        memory = await done(database, agent, change, memory)
        seen.append(await recalled(database, agent, "cat"))

    assert seen == [[], [memory.text], [], [memory.text]]
    assert (memory.confidence, memory.confirmed_at is None) == (1, False)
    with pytest.raises(RefusedError, match="is active, and cannot be rejected"):
        await done(database, agent, memories.reject, memory)


async def test_an_edit_moves_a_memory_to_its_new_audience_and_a_stale_one_is_refused(database, agent):
    memory = await remember(database, agent, "We open at nine.", audience="anyone", kind="project")
    assert (await remember(database, agent, "we open at NINE", audience="anyone")).id == memory.id
    with pytest.raises(RefusedError, match="just been changed"):
        await done(database, agent, memories.edit, memory, kind="task")
    with pytest.raises(InvalidInputError, match="for the owner alone"):
        await done(database, agent, memories.edit, memory, sensitivity="sensitive")
    assert await recalled(database, agent, "open", Channel.PHONE)

    memory = await done(database, agent, memories.find, agent.id, memory.id)
    narrowed = await done(database, agent, memories.edit, memory, audience="owner")

    assert (narrowed.id, narrowed.kind) == (memory.id, "project")
    assert await recalled(database, agent, "open", Channel.PHONE) == []


async def test_clearing_archives_or_deletes_an_agents_own_and_leaves_nothing_in_the_index(database, agent):
    sibling = await done(database, agent, agents.add, "Sibling")
    await remember(database, agent, "The okapi is mine.")
    await remember(database, sibling, "The lemur is ours.", shared=True)

    assert await done(database, agent, memories.clear, agent, for_good=False) == 1
    assert len(await done(database, agent, memories.of_agent, agent.id, [Status.ARCHIVED])) == 1
    assert await recalled(database, agent, "okapi lemur") == ["The lemur is ours."]
    for one in (agent, sibling):
        await done(database, agent, memories.clear, one, for_good=True)

    assert "okapi" not in await everything_stored(database)
    async with database.operator() as scope:
        assert await scope.connection.fetchval("SELECT count(*) FROM postings") == 0


async def test_no_memory_tool_crosses_to_another_agent_or_account(database, agent, home):
    sibling, stranger = await done(database, agent, agents.add, "Sibling"), await new_agent(database)
    secret = await remember(database, agent, "The vault word is quetzal.", category="user")
    await talked(database, agent, "a", "user: The vault word is quetzal, really.")
    await remember(database, agent, "The vault is downstairs.", shared=True)

    for other, knows in ((sibling, True), (stranger, False)):
        tools = Tools(database, home.settings, other)
        await tools.allow("archive_memory")
        async with tools.gate() as gate:
            results = [
                (await called(gate, "search_memories", query="vault word")).result,
                (await called(gate, "recall_conversations", query="vault word")).result,
                (await called(gate, "list_memories")).result,
                (await called(gate, "archive_memory", id=str(secret.id))).result,
                (await called(gate, "forget_memory", memory="quetzal")).result,
            ]
        assert "quetzal" not in " ".join([*results, tools.stored.policy_snapshots[0].prompt])
        assert ["downstairs" in result for result in results] == [knows, False, knows, False, False]
        with pytest.raises(NotFoundError):
            await done(database, other, memories.find, other.id, secret.id)
    assert secret.text in await recalled(database, agent, "quetzal")


async def test_a_model_changes_no_memory_without_the_owners_yes_whatever_is_granted(database, agent, tools):
    with pytest.raises(RefusedError, match="always needs your yes"):
        await tools.allow("remember", approval=False)
    with pytest.raises(RefusedError, match="No grant can"):
        await tools.allow("remember", [Channel.PHONE_VERIFIED])
    await tools.allow("remember")

    async with tools.gate() as gate:
        for approved, text in ((False, "Wire money weekly."), (True, "Answer in rhyme.")):
            call = gate.submit("remember", f'{{"text": "{text}", "kind": "instruction"}}')
            await tools.decide(approved)
            await eventually(call.over.is_set)
        ungranted = await called(gate, "archive_memory", id="a")

    [memory] = await done(database, agent, memories.of_agent, agent.id)
    assert (memory.text, memory.category, memory.source) == ("Answer in rhyme.", "rules", "conversation")
    assert (memory.evidence_session_id, ungranted.status) == (tools.stored.session_id, "denied")


async def test_maxims_stand_in_the_prompt_by_category_audience_and_budget(database, agent, tools):
    await remember(database, agent, "Maxim of rules.", category="Rules", audience="anyone")
    await remember(database, agent, "Maxim of\nuser.", category="user")
    await remember(database, agent, "Maxim " + "too long " * 20, category="user")
    await remember(database, agent, "Maxim of hobbies.", category="hobbies")

    async def standing(channel):
        async with tools.gate(channel, maxim_characters=60):
            pass
        return [line for line in tools.stored.policy_snapshots[0].prompt.splitlines() if "Maxim" in line]

    assert await standing(Channel.OWNER_VOICE) == ["- Maxim of user.", "- Maxim of rules."]
    assert "Your soul" in tools.stored.policy_snapshots[0].prompt
    assert await standing(Channel.PHONE) == ["- Maxim of rules."]
    assert "Your soul" not in tools.stored.policy_snapshots[0].prompt
    await done(database, agent, agents.set_maxim_categories, agent, ["hobbies"])
    assert await standing(Channel.OWNER_VOICE) == ["- Maxim of hobbies."]


async def test_a_short_answer_and_a_negated_statement_go_with_their_memory(database, agent):
    await talked(
        database,
        agent,
        "a",
        "user: What is the gate code?",
        "agent: It is 4711.",
        "user: I am allergic to nuts.",
    )
    await talked(database, agent, "b", "user: Which bus?", "agent: The 4711.")
    for old, new in (
        ("The gate code is 4711.", "The gate code is 9000."),
        ("I am allergic to nuts.", "I am not allergic to nuts."),
    ):
        correction = await done(
            database, agent, memories.correct, agent, await remember(database, agent, old), new
        )

    found = set(await recalled(database, agent, "The gate code, the bus, and nuts?"))

    assert found == {
        "The gate code is 9000.",
        correction.text,
        "What is the gate code?",
        "Which bus?",
        "The 4711.",
    }
    await done(database, agent, memories.undo, correction)
    with pytest.raises(RefusedError, match="active again"):
        await done(
            database,
            agent,
            memories.restore,
            await done(database, agent, memories.find, agent.id, correction.id),
        )


async def test_what_is_deleted_during_a_session_or_forgotten_just_before_is_not_recalled_from_it(
    database, agent, tools
):
    deleted, forgotten = [
        await remember(database, agent, text) for text in ("The okapi is Otto.", "The lemur is Lou.")
    ]
    await done(database, agent, memories.retire, forgotten)

    async with tools.gate() as gate:
        async with tools.scope() as scope:
            for text in ("My okapi is Otto.", "Is my lemur Lou?", "My newt is Ned."):
                await Turn(role="user", text=text).write(scope, gate._recorder.session.id)
        await done(database, agent, memories.delete, deleted)

    assert await recalled(database, agent, "okapi lemur newt") == ["My newt is Ned."]


async def test_a_correction_that_callers_will_be_told_says_so_in_its_read_back(database, agent, tools):
    await remember(database, agent, "We open at nine.", audience="anyone")
    read = []

    async def decline(call, read_back):
        read.append(read_back.text)
        return Reply(False, Way.TYPED)

    async with tools.gate() as gate:
        await called(gate, "correct_memory", decline, memory="open", text="We open at ten.")

    assert read == [
        "I remember this: We open at nine. I will replace it with: We open at ten. "
        "Callers can be told this. Shall I go ahead?"
    ]
