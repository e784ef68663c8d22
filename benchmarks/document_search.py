"""Spoken questions against a sheet of answers: python -m benchmarks.document_search ANSWERS.csv QUESTIONS.jsonl

The sheet has the columns id, topic, question and answer. Each line of the other file has a conversation's `turns`
and the ids of its `answers`. The sheet is embedded once, in an account of the benchmark's home.

The odd lines were used to choose the ranking's weights, so the even ones are reported apart.
"""

import asyncio
import contextlib
import json
import statistics
import sys
import time
from pathlib import Path

from benchmarks.storage import corpus
from benchmarks.targets import Target, report, with_interval
from knowledge import reference_documents
from knowledge.recall.search import Reach
from policy.channels import Audience, Channel
from voice_agent.conversation import recall_preview
from voice_agent.conversation.recall import Recall
from voice_agent.devstack import stack
from voice_agent.devstack.database import opened
from voice_agent.services import reference_documents as documents
from voice_agent.services.recall import after_import


async def play(database, agent, embedder, rows):
    """Each conversation as a call of its own, which has searched for the caller's earlier turns too.

    Gives the ids that each last turn found, and the milliseconds of every one of the caller's turns.
    """
    found, times = [], []
    for row in rows:
        recall = Recall(database, Reach(agent, Channel.PHONE), embedder, "UTC")
        # As a call does while it greets.
        await recall.within("Hello, thanks for calling.", 30)
        for turn in row["turns"]:
            if turn["role"] == "user":
                began = time.perf_counter()
                given = await recall.within(turn["text"], 30)
                times.append(1000 * (time.perf_counter() - began))
            recall.add_turn(turn["text"])
        found.append([one.source_id for one in given])
    return found, times


def hits(rows, found, places):
    return sum(bool({*row["answers"]} & {*ids[:places]}) for row, ids in zip(rows, found, strict=True))


async def measure(sheet, questions):
    settings = corpus.bench_settings()
    rows = [json.loads(line) for line in Path(questions).read_text().splitlines()]
    async with stack.postgres_left_as_found(settings), opened(settings) as database:
        agent = await corpus.agent_of(database, "documents")
        async with database.account(agent.account_id) as scope:
            stored = await reference_documents.of_agent(scope, agent.id)
        if not stored:
            await documents.add(database, settings, agent, sheet, audience=Audience.ANYONE)
        await after_import(database, settings, agent, embed=True)
        by_keywords, _ = await play(database, agent, None, rows)
        async with corpus.model_server(settings):
            embedder = await recall_preview.served_embedder(database, settings, agent)
            async with contextlib.aclosing(embedder):
                found, times = await play(database, agent, embedder, rows)
    for name, part, ids in (
        ("Odd lines", slice(0, None, 2), found),
        ("Even lines", slice(1, None, 2), found),
        ("All, by keywords alone", slice(None), by_keywords),
    ):
        first, five = (with_interval(hits(rows[part], ids[part], n), len(rows[part])) for n in (1, 5))
        print(f"{name}: first {first}, among five {five}")
    first, five, p95 = hits(rows, found, 1), hits(rows, found, 5), statistics.quantiles(times, n=20)[-1]
    deadline, taken = settings.recall_deadline_ms, f"{p95:.0f} ms (median {statistics.median(times):.0f})"
    return report(
        [
            Target(
                "The right answer is first", "70%", with_interval(first, len(rows)), first >= 0.7 * len(rows)
            ),
            Target("It is among five", "85%", with_interval(five, len(rows)), five >= 0.85 * len(rows)),
            Target(f"A turn's recall at p95, of {len(times)}", f"{deadline} ms", taken, p95 <= deadline),
        ]
    )


if __name__ == "__main__":
    sys.exit(asyncio.run(measure(*sys.argv[1:])))
