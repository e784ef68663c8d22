"""What a conversation may not find never takes the place of what it may."""

import contextlib
import random
from uuid import uuid4, uuid5
from zoneinfo import ZoneInfo

import pytest

from knowledge import memories
from knowledge.files.passages import Passage
from knowledge.migrate import migrations
from knowledge.recall import partitions, search
from knowledge.recall.question import asked
from knowledge.recall.search import Reach
from policy.channels import Audience, Channel
from tests.rig.answers import stored
from tests.rig.fixtures import new_agent
from tests.rig.recall import LONG_AGO, edit, recalled, remember, talked
from voice_agent.conversation.recall import Recall
from voice_agent.runs import embeddings

# More than any step of a search keeps.
CROWD = 150
# Each is closer to "gate code" than the one that may be told, in words and in meaning.
CLOSER = [f"Gate code {n}." for n in range(CROWD)]
WANTED = "The gate at the far end of the long drive opens with the code 4711."
# The second has no keyword of theirs.
QUESTIONS = pytest.mark.parametrize("question", ["gate code", "entrance"])


class Embedder:
    """Puts every text near one point, and those that start with "The" further from it."""

    name = "near"

    async def embed(self, texts):
        return [self._vector(text) for text in texts]

    async def aclose(self):
        pass

    def _vector(self, text):
        chance = random.Random(text)
        opposed = chance.sample(range(64), 16 if text.startswith("The") else 3 if text[0].isupper() else 0)
        return [-1.0 if place in opposed else 1.0 for place in range(64)]


@pytest.fixture
async def agent(database):
    return await new_agent(database)


async def remember_all(database, agent, drafts):
    async with database.account(agent.account_id) as scope:
        await memories.add_new(scope, agent, drafts)


async def found(database, reach, question):
    await embeddings.catch_up(database, reach.agent, Embedder())
    async with contextlib.aclosing(Recall(database, reach, Embedder(), "UTC")) as recall:
        return [one.text for one in await recall.within(question, 30)]


@QUESTIONS
@pytest.mark.parametrize("is_their_own", [True, False])
async def test_a_verified_caller_finds_a_memory_among_those_of_many_other_contacts(
    database, agent, question, is_their_own
):
    caller = uuid4()
    await remember(
        database, agent, WANTED, audience="verified", contacts=[uuid4(), caller] if is_their_own else []
    )
    await remember_all(
        database, agent, [memories.Draft(text=one, audience="verified", contacts=[uuid4()]) for one in CLOSER]
    )

    assert await found(database, Reach(agent, Channel.PHONE_VERIFIED, caller), question) == [WANTED]
    assert len(await found(database, Reach(agent, Channel.OWNER_VOICE), question)) == 10


@QUESTIONS
@pytest.mark.parametrize(
    ("channel", "for_a_call"), [(Channel.OWNER_PHONE, False), (Channel.OWNER_TEXT, True)]
)
async def test_sensitive_memories_crowd_out_nothing_where_they_are_not_told(
    database, agent, question, channel, for_a_call
):
    await remember(database, agent, WANTED)
    await remember_all(database, agent, [memories.Draft(text=one, sensitivity="sensitive") for one in CLOSER])

    assert await found(database, Reach(agent, channel, for_a_call=for_a_call), question) == [WANTED]


async def test_a_memory_is_found_by_those_to_whom_an_edit_has_opened_it(database, agent):
    caller = uuid4()
    one = await remember(database, agent, "Gate one.", sensitivity="sensitive")
    two = await remember(database, agent, "Gate two.", audience="verified", contacts=[uuid4()])
    await edit(database, agent, one, sensitivity="normal")
    await edit(database, agent, two, contacts=[])

    assert "Gate one." in await recalled(database, agent, "gate", Channel.OWNER_PHONE)
    assert await recalled(database, agent, "gate", Channel.PHONE_VERIFIED, contact_id=caller) == ["Gate two."]


@QUESTIONS
async def test_forgotten_turns_crowd_out_no_other_turn(database, agent, question):
    await talked(database, agent, "kept", f"user: {WANTED}")
    await talked(database, agent, "forgotten", *(f"user: {one}" for one in CLOSER))
    async with database.account(agent.account_id) as scope:
        await scope.connection.execute(
            "UPDATE passages SET outdated_by = ARRAY[gen_random_uuid()] WHERE turn_id LIKE 'forgotten%'"
        )

    assert await found(database, Reach(agent, Channel.OWNER_VOICE), question) == [WANTED]


@QUESTIONS
async def test_the_owners_documents_crowd_out_none_of_a_callers(database, agent, question):
    await stored(database, agent, "Public", [Passage(text=WANTED)])
    await stored(database, agent, "Private", [Passage(text=one) for one in CLOSER], Audience.OWNER)

    assert await found(database, Reach(agent, Channel.PHONE), question) == [WANTED]


async def test_a_document_that_a_conversation_has_not_seen_yet_crowds_out_none_that_it_has(database, agent):
    await stored(database, agent, "Old", [Passage(text=WANTED)])
    async with contextlib.aclosing(Recall(database, Reach(agent, Channel.PHONE), None, "UTC")) as recall:
        await recall.documents.refresh()
        await stored(database, agent, "New", [Passage(text=f"{one} Side.") for one in CLOSER])

        assert await recall.search_documents("side gate code", seconds=30)


async def test_an_account_loses_no_result_beside_a_far_larger_one(database, agent):
    large = await new_agent(database)
    await talked(database, large, "large", *["user: Gate"] * 1500)
    async with database.account(large.account_id) as scope:
        # Each differs from the question in fewer signs than the small account's turns do.
        await scope.connection.execute(
            "UPDATE passages SET embedding_model = 'near', sketch = (~id::bit(64))::bit(512)"
        )
    own = [f"The gate number {n}." for n in range(10)]
    for day, text in enumerate(own):
        await talked(database, agent, f"own{day}", f"user: {text}", days_later=day)
    question, vector = asked("entrance", [], LONG_AGO, ZoneInfo("UTC")), [1.0] * 64

    async with database.account(agent.account_id) as scope:
        await scope.connection.execute(
            "UPDATE passages SET embedding_model = 'near', embedding = embedding_of($1),"
            " sketch = (~(2047 + 2048 * id)::bit(64))::bit(512)",
            str(vector),
        )
        # To scale: it counts as 50,000 rows, and a shared index would be preferred and be read in part.
        await scope.connection.execute(
            "INSERT INTO term_counts (shelf, term, passages) SELECT DISTINCT shelf, 0, 50000 FROM passages;"
            " SET LOCAL enable_sort = off; SET LOCAL work_mem = '64kB'"
        )
        matches = await search.by_words(scope, Reach(agent, Channel.OWNER_VOICE), question)
        results = await search.finish(scope, matches, search.Meaning("near", vector), 10)

    assert {one.text for one in results} == set(own)


async def test_an_upgrade_moves_sensitive_memories_and_those_for_contacts_out_of_the_way(
    database, agent, monkeypatch
):
    caller = uuid4()
    with monkeypatch.context() as before:
        before.setattr(partitions, "of_memories", lambda holder, audience, **_: uuid5(holder, audience))
        await remember(database, agent, WANTED, audience="verified", contacts=[caller])
        await remember(database, agent, "The safe is behind the clock.", sensitivity="sensitive")
        crowd = [memories.Draft(text=one, audience="verified", contacts=[uuid4()]) for one in CLOSER]
        await remember_all(database, agent, crowd)
    [migration] = [one for one in migrations() if one.name.endswith("_recall_partitions.sql")]

    async with database.operator() as scope:
        await scope.connection.execute(migration.sql[migration.sql.index("WITH moved") :])

    assert await recalled(database, agent, "gate code", Channel.PHONE_VERIFIED, contact_id=caller) == [WANTED]
    assert await recalled(database, agent, "safe") == ["The safe is behind the clock."]
    assert await recalled(database, agent, "4711") == [WANTED]


async def test_what_a_named_speaker_said_is_found_among_the_closer_words_of_others(database, agent):
    await talked(database, agent, "ann", f"Ann: {WANTED}")
    await talked(database, agent, "bob", *(f"Bob: {one}" for one in CLOSER))

    assert WANTED in await recalled(database, agent, "Ann's gate code")
