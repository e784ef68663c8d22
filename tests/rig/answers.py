"""A small business's documents. They are model-written."""

import contextlib

from knowledge import reference_documents
from knowledge.files.passages import Contents, Passage
from knowledge.recall.search import Reach
from policy.channels import Audience, Channel
from voice_agent.conversation.recall import Recall

PRICES = [
    Passage(text=f"Service: {service}; Price: £{price}; Duration: {minutes} minutes", place="page 1")
    for service, price, minutes in (("Haircut", 28, 30), ("Beard trim", 12, 15), ("Full colour", 65, 90))
]
VISITING = [
    Passage(
        topic="Parking", text="There is free parking behind the building. Bicycles can be left in the yard."
    ),
    Passage(topic="Paying", text="We take cash and all major cards. We do not take cheques of any kind."),
]


async def stored(database, agent, title, passages, audience=Audience.ANYONE):
    contents = Contents(title=title, format="text", passages=passages)
    async with database.account(agent.account_id) as scope:
        return await reference_documents.put(
            scope, agent.id, reference_documents.Origin.WRITTEN, title, contents, audience=audience
        )


async def passages_for(database, agent, *turns, channel=Channel.PHONE, embedder=None):
    async with contextlib.aclosing(Recall(database, Reach(agent, channel), embedder, "UTC")) as recall:
        recall.earlier = list(turns[:-1])
        return await recall.search_documents(turns[-1], seconds=30)
