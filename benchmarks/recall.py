"""Recall@10 with each conversation of LoCoMo alone in an account: python -m benchmarks.recall LOCOMO.json

It fills accounts of the benchmark's home. `benchmarks.storage` has the speed, and the quality among many rows.
"""

import asyncio
import statistics
import sys

from benchmarks.storage import corpus, locomo
from knowledge.recall.search import Reach
from policy.channels import Channel
from voice_agent.conversation.recall import MOST
from voice_agent.services.recall import recalled


async def shares_of(database, settings, agent, asked):
    questions = [question for question, _ in asked]
    results = await recalled(database, settings, Reach(agent, Channel.OWNER_VOICE), questions, MOST)
    return [
        locomo.share(ids, [one.source_id for one in found])
        for (_, ids), found in zip(asked, results, strict=True)
    ]


async def alone(path):
    """For each conversation, the share of each question's evidence that is found."""
    return await corpus.each_conversation(path, shares_of)


async def quality(path):
    every = []
    for number, shares in enumerate(await alone(path)):
        print(f"Conversation {number}: Recall@10 {statistics.mean(shares):.3f} on {len(shares)} questions")
        every += shares
    print(f"All: Recall@10 {statistics.mean(every):.3f} on {len(every)} questions")


if __name__ == "__main__":
    asyncio.run(quality(sys.argv[1]))
