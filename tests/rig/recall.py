import contextlib
from datetime import UTC, datetime, timedelta

from knowledge import imported, memories
from knowledge.recall.search import Reach
from policy.channels import Channel
from voice_agent.conversation.recall import Recall

LONG_AGO = datetime(2019, 3, 4, 12, tzinfo=UTC)


async def remember(database, agent, text, **details):
    async with database.account(agent.account_id) as scope:
        return await memories.add(scope, agent, text, **details)


async def edit(database, agent, memory, **changes):
    async with database.account(agent.account_id) as scope:
        return await memories.edit(scope, memory, **changes)


async def talked(database, agent, name, *lines, days_later=0):
    """Each line is `speaker: text`."""
    at = LONG_AGO + timedelta(days_later)
    turns = [imported.Said(name, f"{name}{n}", *line.split(": ", 1), at) for n, line in enumerate(lines)]
    async with database.account(agent.account_id) as scope:
        return await imported.add(scope, agent, turns)


async def recalled(database, agent, question, channel=Channel.OWNER_VOICE, embedder=None, contact_id=None):
    async with contextlib.aclosing(
        Recall(database, Reach(agent, channel, contact_id), embedder, "UTC")
    ) as recall:
        return [one.text for one in await recall.within(question, 30)]
