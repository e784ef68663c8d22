import asyncio
import contextlib
from functools import partial

import pytest

from knowledge import agents, jobs, memories
from knowledge.model_choices import Stage
from policy.channels import Audience, Channel
from tests.rig.fixtures import new_agent
from tests.rig.waiting import eventually
from voice_agent.conversation.recall import Recall
from voice_agent.devstack import provisions
from voice_agent.models.embedder import Embedder
from voice_agent.models.keys import Keys
from voice_agent.runs.embedding import embed_memories


@pytest.fixture
async def agent(database, models):
    return await new_agent(database, models)


async def remember(database, agent, text, **more):
    async with database.account(agent.account_id) as scope:
        await memories.add(scope, agent, text, **more)


async def recalled(database, agent, question, channel=Channel.OWNER_VOICE, embedder=None):
    async with contextlib.aclosing(Recall(database, agent, channel, embedder)) as recall:
        return [memory.text for memory in await recall.within(question, 30)]


async def test_a_channel_recalls_its_own_audiences_of_its_own_agent(database, agent):
    for audience in Audience:
        await remember(database, agent, f"Door code for {audience}", audience=audience)
    async with database.account(agent.account_id) as scope:
        sibling = await agents.add(scope, "Sibling")

    async def audiences_on(channel):
        return {text.split()[-1] for text in await recalled(database, agent, "the door's codes?", channel)}

    assert await audiences_on(Channel.OWNER_VOICE) == {"owner", "verified", "anyone"}
    assert await audiences_on(Channel.PHONE_VERIFIED) == {"verified", "anyone"}
    assert await audiences_on(Channel.PHONE) == {"anyone"}
    assert await recalled(database, sibling, "door code") == []


@pytest.mark.parametrize(
    "question", ["", "the a of", "dentist' & !(", "a\\b:* <-> \0", "http://x.y/?a=1&b='2'"]
)
async def test_any_words_are_a_valid_question(database, agent, question):
    await remember(database, agent, "My dentist is Dr Patel.")

    assert bool(await recalled(database, agent, question)) == ("dentist" in question)


async def test_the_runner_embeds_memories_after_a_failure_and_again_for_a_new_model(
    database, agent, models, home
):
    settings = home.settings
    models.synonyms = {"teeth": "dentist"}
    models.failing = {"embeddings": 503}
    await remember(database, agent, "My dentist is Dr Patel.")

    def by(model):
        return Embedder(models.choice(model), Keys(settings, {}))

    assert await recalled(database, agent, "Who is my dentist?", embedder=by("scripted"))
    models.keys.clear()
    stop = asyncio.Event()
    handlers = {jobs.Kind.EMBED_MEMORIES: partial(embed_memories, database, settings)}
    working = asyncio.create_task(jobs.work(database.url, handlers, stop))
    await eventually(lambda: models.keys)
    models.failing = {}
    await eventually(lambda: recalled(database, agent, "My teeth", embedder=by("scripted")))
    assert await recalled(database, agent, "My teeth", embedder=by("newer")) == []

    await provisions.choose(
        database, settings, agent, Stage.EMBEDDINGS, models.choice("newer"), fallback=False
    )
    await eventually(lambda: recalled(database, agent, "My teeth", embedder=by("newer")))
    assert await recalled(database, agent, "My garden", embedder=by("newer")) == []
    stop.set()
    await working
