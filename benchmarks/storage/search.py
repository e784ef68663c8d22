"""Recall's search beside mem0's: the same rows, questions and model server, each question to each in turn.

mem0 has the spaCy model that it advises. The vectors do not hold the speaker, which our ranking uses.
"""

import asyncio
import contextlib
import json
import statistics
import time
from typing import NamedTuple

from benchmarks.recall import alone
from benchmarks.storage import corpus, databases, locomo, mem0_peer
from benchmarks.targets import Target
from knowledge.recall.search import Reach
from policy.channels import Channel
from voice_agent.conversation.recall import Recall
from voice_agent.conversation.recall_preview import served_embedder
from voice_agent.devstack.database import opened

# The first is not counted: it fills the caches.
_ROUNDS = 2
# Recall@10 with a conversation alone, and by the rows of a padded account.
_ALONE, _PADDED = 0.86, {10_000: 0.82, 100_000: 0.78}


class Figures(NamedTuple):
    p50: float
    p95: float
    recall: float

    @property
    def times(self):
        return f"p95 {self.p95:.1f} ms (p50 {self.p50:.1f})"


async def targets(settings, locomo_path, rows=corpus.ROWS):
    agent = await corpus.prepare(settings, locomo_path, rows)
    asked = locomo.questions(locomo_path)
    scans = await _table_scans(settings)
    async with (
        corpus.model_server(settings),
        ours(settings, agent) as our_search,
        _mem0(settings) as advised_search,
        _mem0(settings, "plain") as plain_search,
    ):
        our, advised, plain = await measured([our_search, advised_search, plain_search], asked)
    if await _table_scans(settings) > scans and rows == corpus.ROWS:
        raise RuntimeError("Postgres read mem0's whole table, not its indexes, so the times mean nothing.")
    return [
        *await _quality(settings, locomo_path, {rows: our}),
        Target(
            f"Recall search over {rows:,} rows, {len(asked)} questions",
            "p95 below mem0's",
            f"{our.times} against {advised.times}; mem0 without the spaCy that it advises: {plain.times}",
            our.p95 < advised.p95,
        ),
        Target(
            "Recall@10 on the same",
            "above mem0's",
            f"{our.recall:.3f} against {advised.recall:.3f}",
            our.recall > advised.recall,
        ),
    ]


async def _quality(settings, locomo_path, known):
    """`known` has the figures of the largest account, by its rows."""
    shares = [share for of_one in await alone(locomo_path) for share in of_one]
    mean, asked = statistics.mean(shares), locomo.questions(locomo_path)
    found = [
        Target("Recall@10 on one conversation", f"{_ALONE}", f"{mean:.3f} of {len(shares)}", mean >= _ALONE)
    ]
    for rows, least in _PADDED.items():
        if rows > max(known):
            continue
        if not (figures := known.get(rows)):
            async with opened(settings) as database:
                agent = await corpus.padded(database, settings, locomo_path, rows)
            async with corpus.model_server(settings), ours(settings, agent) as search:
                [figures] = await measured([search], asked)
        found.append(
            Target(
                f"Recall@10 over {rows:,} rows",
                f"{least}, with p95 within {settings.recall_deadline_ms} ms",
                f"{figures.recall:.3f} of {len(asked)}; {figures.times}",
                figures.recall >= least and figures.p95 <= settings.recall_deadline_ms,
            )
        )
    return found


async def measured(searches, asked):
    """Each search takes a question, and gives its seconds and the ids that it found."""
    for _ in range(_ROUNDS):
        results = [[] for _ in searches]
        for number, (question, evidence) in enumerate(asked):
            for step in range(len(searches)):
                which = (number + step) % len(searches)
                seconds, ids = await searches[which](question)
                results[which].append((1000 * seconds, locomo.share(evidence, ids)))
    return [_figures(*zip(*of_one, strict=True)) for of_one in results]


def _figures(times, shares):
    cuts = statistics.quantiles(times, n=100)
    return Figures(cuts[49], cuts[94], statistics.mean(shares))


@contextlib.asynccontextmanager
async def ours(settings, agent):
    """As a job does it, with the deadline lifted so that all of the work is timed."""
    async with opened(settings) as database:
        embedder = await served_embedder(database, settings, agent)
        async with contextlib.aclosing(
            Recall(database, Reach(agent, Channel.OWNER_VOICE), embedder, "UTC")
        ) as recall:

            async def search(question):
                began = time.perf_counter()
                found = await recall.within(question, 60)
                return time.perf_counter() - began, [one.source_id for one in found]

            yield search


@contextlib.asynccontextmanager
async def _mem0(settings, *arguments):
    async with mem0_peer.running(settings, "memory_search", *arguments) as process:

        async def search(question):
            process.stdin.write(f"{question}\n".encode())
            return json.loads(await process.stdout.readline())

        yield search


async def _table_scans(settings):
    # A connection reports its counts a moment after it has closed.
    await asyncio.sleep(1)
    async with databases.connected(await databases.beside(settings, "mem0")) as connection:
        return await connection.fetchval("SELECT seq_scan FROM pg_stat_user_tables WHERE relname = 'mem0'")
