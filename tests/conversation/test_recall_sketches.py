"""A long history's sketches are held in memory, and change nothing about what is found."""

import asyncio
import contextlib
import random

import pytest

from knowledge.recall import partitions, sketches
from knowledge.recall.search import Reach
from policy.channels import Channel
from tests.rig.fixtures import new_agent
from tests.rig.recall import talked
from voice_agent.conversation.recall import Recall
from voice_agent.runs import embeddings

# Each pair means the same, and shares no keyword.
SAME = {"entrance": "The gate is green.", "automobile": "The car is red."}


class Embedder:
    name = "random"

    async def embed(self, texts):
        chances = [random.Random(SAME.get(text, text)) for text in texts]
        return [[chance.gauss() for _ in range(100)] for chance in chances]

    async def aclose(self):
        pass


async def sql(database, agent, statement, *arguments):
    async with database.account(agent.account_id) as scope:
        return await scope.connection.fetch(statement, *arguments)


async def held(database, agent):
    async with database.account(agent.account_id) as scope:
        return await sketches.of_turns(scope, agent.id, Embedder.name)


@pytest.fixture
async def agent(database):
    agent = await new_agent(database)
    await talked(database, agent, "filler", *(f"user: Filler {n}." for n in range(500)))
    await talked(database, agent, "gate", "user: The gate is green.")
    await embeddings.catch_up(database, agent, Embedder())
    # So that it counts as long.
    counted = "INSERT INTO term_counts (shelf, term, passages) VALUES ($1, 0, 501)"
    await sql(database, agent, counted, partitions.of_turns(agent.id))
    return agent


@pytest.fixture
async def find(database, agent):
    """In a conversation that has read the sketches."""
    reach = Reach(agent, Channel.OWNER_VOICE)
    async with contextlib.aclosing(Recall(database, reach, Embedder(), "UTC")) as recall:

        async def find(question):
            return [one.text for one in await recall.within(question, 30)]

        await find("filler")
        assert not recall._running
        assert recall._sketches is None
        await find("filler")
        await asyncio.gather(*recall._running)
        assert len(recall._sketches.ids) == 501
        yield find


async def test_the_nearest_in_memory_are_as_near_as_postgres_finds_them(database, agent):
    [vector] = await Embedder().embed(["anything"])
    measure = "SELECT id, hamming_distance(sketch, sketch_of(embedding_of($1))) FROM passages"
    distances = dict(await sql(database, agent, measure, str(vector)))

    nearest = (await held(database, agent)).nearest(vector)

    assert sorted(distances[one] for one in nearest) == sorted(distances.values())[:400]


async def test_turns_from_before_and_after_the_reading_are_found_by_meaning(database, agent, find):
    await talked(database, agent, "car", "user: The car is red.")
    await embeddings.catch_up(database, agent, Embedder())

    assert (await find("entrance"))[0] == "The gate is green."
    assert (await find("automobile"))[0] == "The car is red."


async def test_a_turn_that_was_forgotten_since_the_reading_is_not_found(database, agent, find):
    await sql(
        database, agent, "UPDATE passages SET outdated_by = ARRAY[gen_random_uuid()] WHERE turn_id = 'gate0'"
    )

    assert "The gate is green." not in await find("entrance")


async def test_the_reading_ends_before_a_turn_that_waits_for_its_vector(database, agent):
    [[waiting]] = await sql(
        database, agent, "UPDATE passages SET embedding_model = '' WHERE turn_id = 'filler9' RETURNING id"
    )

    read = await held(database, agent)

    assert len(read.ids) == 9
    assert read.until < waiting
