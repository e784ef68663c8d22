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
from voice_agent.devstack import stack
from voice_agent.devstack.database import opened
from voice_agent.services.recall import recalled


async def quality(path):
    settings, every = corpus.bench_settings(), []
    async with stack.postgres_left_as_found(settings), opened(settings) as database:
        for number, (rows, asked) in enumerate(locomo.conversations(path)):
            agent = await corpus.agent_of(database, f"quality {number}")
            await corpus.store(database, settings, agent, rows)
            questions = [question for question, _ in asked]
            results = await recalled(database, settings, Reach(agent, Channel.OWNER_VOICE), questions, MOST)
            shares = [
                locomo.share(ids, [one.source_id for one in found])
                for (_, ids), found in zip(asked, results, strict=True)
            ]
            print(
                f"Conversation {number}: Recall@10 {statistics.mean(shares):.3f} on {len(shares)} questions"
            )
            every += shares
    print(f"All: Recall@10 {statistics.mean(every):.3f} on {len(every)} questions")


if __name__ == "__main__":
    asyncio.run(quality(sys.argv[1]))
