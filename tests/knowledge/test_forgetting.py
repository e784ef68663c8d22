import pytest

from knowledge import forgetting, history, memories
from knowledge.approvals import Way
from knowledge.erasures.replay import stored_erasures
from knowledge.journal.entries import Turn
from knowledge.recall import vectors
from knowledge.recall.search import Meaning
from policy.errors import NotFoundError
from tests.rig.fixtures import new_agent
from tests.rig.recall import recalled, remember, talked
from tests.rig.tools import called
from voice_agent.tools.pending_approvals import Reply


async def done(database, agent, change, *arguments, **more):
    async with database.account(agent.account_id) as scope:
        return await change(scope, *arguments, **more)


async def spoken(tools, *turns):
    async with tools.gate() as gate, tools.scope() as scope:
        for turn in turns:
            await turn.write(scope, gate._recorder.session.id)


async def test_a_reply_that_was_made_from_a_memory_goes_and_returns_with_it(database, agent, tools):
    memory = await remember(database, agent, "I am diabetic.")
    reply = "Mind your blood sugar with that cake."
    await spoken(
        tools,
        Turn(role="user", text="Shall I have cake?"),
        Turn(role="agent", text=reply, recalled=(memory.id,)),
    )

    memory = await done(database, agent, memories.retire, memory)
    assert await recalled(database, agent, "cake") == ["Shall I have cake?"]
    await done(database, agent, memories.restore, memory)
    assert reply in await recalled(database, agent, "cake")


async def test_the_reply_to_a_turn_that_told_the_memory_goes_with_it(database, agent):
    await talked(
        database, agent, "a", "user: I am diabetic.", "agent: So mind your blood sugar.", "user: Buy sugar."
    )

    await done(database, agent, memories.delete, await remember(database, agent, "I am diabetic."))

    assert await recalled(database, agent, "sugar") == ["Buy sugar."]


async def test_the_agents_search_of_history_does_not_show_what_was_forgotten(database, agent, tools):
    await spoken(
        tools, Turn(role="user", text="The vault word is quetzal."), Turn(role="user", text="Oil the vault.")
    )
    await done(
        database, agent, memories.retire, await remember(database, agent, "The vault word is quetzal.")
    )

    async with tools.gate() as gate:
        found = (await called(gate, "search_agent_history", text="vault")).result
        citation = found[found.index("[transcript") + 1 :].partition("]")[0]
        around = (await called(gate, "read_agent_history", citation=citation)).result

    assert [("quetzal" in told, "Oil the vault" in told) for told in (found, around)] == [(False, True)] * 2


async def test_the_owner_hears_what_else_says_the_same_and_one_yes_forgets_that_too(database, agent, tools):
    await talked(database, agent, "a", "user: Yes, I booked the Kestrel.", "user: Water the roses.")
    await remember(database, agent, "I booked the Kestrel boat for our wedding anniversary in Oban harbour.")
    read = []

    async def agree(call, read_back):
        read.append(read_back.text)
        return Reply(True, Way.TYPED)

    async with tools.gate() as gate:
        await called(gate, "forget_memory", agree, memory="Kestrel")

    assert "Yes, I booked the Kestrel" in read[0]
    assert await recalled(database, agent, "Kestrel roses") == ["Water the roses."]


async def test_a_paraphrase_is_shown_and_stays_until_the_owner_forgets_it_too(database, agent):
    paraphrase = "I inject insulin twice a day."
    await talked(database, agent, "a", f"user: {paraphrase}")
    await talked(database, agent, "b", "user: Water the roses.")
    other = await remember(database, agent, "Sugar is bad for me.")
    memory = await remember(database, agent, "I am diabetic.")
    async with database.account(agent.account_id) as scope:
        waiting = await vectors.unembedded(scope, agent.id, "model", 10)
        await vectors.store(
            scope, "model", waiting, [[0, 1] if "roses" in one.text else [1, 0] for one in waiting]
        )

    await done(database, agent, forgetting.forget, agent, [str(memory.id)])
    alike = await done(database, agent, forgetting.alike, agent, memory.text, Meaning("model", [1, 0]))

    assert [one.text for one in alike] == [other.text, paraphrase]
    assert set(await recalled(database, agent, "insulin sugar")) == {other.text, paraphrase}
    await done(database, agent, forgetting.forget, agent, [one.reference for one in alike])
    assert await recalled(database, agent, "insulin sugar") == []
    reading = await done(database, agent, history.read, alike[1].reference, 0)
    assert [record.text for record in reading.records] == [paraphrase]
    with pytest.raises(NotFoundError):
        await done(database, await new_agent(database), forgetting.restore_turn, alike[1].reference)
    await done(database, agent, forgetting.restore_turn, alike[1].reference)
    assert await recalled(database, agent, "insulin sugar") == [paraphrase]


async def test_a_forgotten_turn_is_not_learned_from_and_a_restore_would_forget_it_again(database, agent):
    await talked(database, agent, "a", "user: I inject insulin daily.", "user: Water the roses.")
    [turn] = await done(database, agent, forgetting.alike, agent, "insulin injections", None)
    await done(database, agent, forgetting.forget, agent, [turn.reference])

    async with database.account(agent.account_id) as scope:
        shown = [row["text"] for row in await scope.records("evidence.latest", [turn.session_id], 10)]
        await forgetting.restore_turn(scope, turn.reference)
    async with database.operator() as scope:
        await scope.run("revocations.turn_forgotten", await stored_erasures(scope))

    assert [text for text in shown if text] == ["Water the roses."]
    assert await recalled(database, agent, "insulin") == []
