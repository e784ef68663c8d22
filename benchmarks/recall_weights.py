"""Fits the weights of recall's ranking to LoCoMo: python -m benchmarks.recall_weights LOCOMO.json

It fills accounts of the benchmark's home, takes each question's candidates from the real search, and minimises the
cross-entropy between a softmax over their scores and the question's evidence. `WEIGHTS` are fitted to each
conversation alone, and `ORDER_WEIGHTS` also to the padded accounts of `benchmarks.storage`. It changes no file:
its column `fitted` goes into knowledge/recall/ranking.py, name by name.
"""

import argparse
import asyncio
import contextlib
from datetime import UTC, datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from benchmarks.storage import corpus, locomo
from knowledge.model_choices import Stage
from knowledge.recall import ranking, search
from knowledge.recall.question import asked as question_of
from policy.channels import Channel
from voice_agent.conversation.recall import MOST
from voice_agent.devstack import stack
from voice_agent.devstack.database import opened
from voice_agent.models.embedder import InProcess
from voice_agent.models.keys import Keys
from voice_agent.models.selection import select

# Keeps a feature that few questions have from getting a large weight.
_PENALTY = 0.001
_STEPS = 12
_PADDED = (10_000, corpus.ROWS)


class Example(NamedTuple):
    found: ranking.Features
    is_evidence: np.ndarray
    # With the turns that are no candidates.
    evidence_count: int
    conversation: str
    # The rows of its account, if that is padded.
    padded: int = 0


def fit(examples, names):
    """By Newton's method, damped so that it cannot overshoot."""
    usable = []
    for one in examples:
        if (is_evidence := one.is_evidence[one.found.related]).any():
            features = np.column_stack([one.found.values[name] for name in names])[one.found.related]
            usable.append((features, is_evidence, is_evidence.sum() / one.evidence_count))
    weights = np.zeros(len(names))
    for _ in range(_STEPS):
        gradient, hessian = _PENALTY * weights, _PENALTY * np.eye(len(weights))
        for features, is_evidence, share in usable:
            scores = features @ weights
            chances = np.exp(scores - scores.max())
            chances /= chances.sum()
            centred = features - chances @ features
            gradient -= share * centred[is_evidence].mean(0) / len(usable)
            hessian += share * (centred.T * chances) @ centred / len(usable)
        step = np.linalg.solve(hessian, gradient)
        weights -= step / (1 + np.sqrt(gradient @ step))
    return dict(zip(names, weights, strict=True))


def share(example, weights):
    """Of the question's evidence, among its first ten."""
    related = example.found.related
    scores = ranking.scores(example.found.values, weights)[related]
    return example.is_evidence[related][np.argsort(-scores)[:MOST]].sum() / example.evidence_count


async def examples_of(database, settings, agent, asked):
    async with database.account(agent.account_id) as scope:
        [choice] = select(agent.models, await Keys.load(scope, settings))[Stage.EMBEDDINGS]
        speakers = await search.speakers(scope, agent)
        turn_of = dict(await scope.connection.fetch("SELECT id, turn_id FROM passages"))
    examples = []
    async with contextlib.aclosing(InProcess(choice, settings.cache)) as embedder:
        for text, evidence in asked:
            question = question_of(text, speakers, datetime.now(UTC), ZoneInfo("UTC"))
            [vector] = await embedder.embed([question.gist])
            async with database.account(agent.account_id) as scope:
                matches = await search.by_words(scope, search.Reach(agent, Channel.OWNER_VOICE), question)
                rows = await search.candidates(scope, matches, search.Meaning(embedder.name, vector))
            found = ranking.features(question, matches.rarities, rows)
            is_evidence = np.array([turn_of[passage] in evidence for passage in found.ids])
            examples.append(Example(found, is_evidence, len(evidence), min(evidence).partition("/")[0]))
    return examples


def report(every):
    current, fitted = ranking.ORDER_WEIGHTS, fit(every, ranking.ORDER_WEIGHTS)
    of_scores = fit([one for one in every if not one.padded], ranking.WEIGHTS)
    for title, now, new in (("WEIGHTS", ranking.WEIGHTS, of_scores), ("ORDER_WEIGHTS", current, fitted)):
        print(f"{title:30}current  fitted")
        for name in now:
            print(f"{name:30}{now[name]:7.2f}{new[name]:8.2f}")
    without = {
        left_out: fit([one for one in every if one.conversation != left_out], current)
        for left_out in {one.conversation for one in every}
    }
    print(f"{'Recall@10':30}current  fitted  with each conversation left out of its fit")
    for padded in sorted({one.padded for one in every}):
        some = [one for one in every if one.padded == padded]
        now, new = (np.mean([share(one, weights) for one in some]) for weights in (current, fitted))
        held_out = np.mean([share(one, without[one.conversation]) for one in some])
        label = f"{padded:,} rows" if padded else "Alone"
        print(f"{f'{label}, {len(some)} questions':30}{now:7.3f}{new:8.3f}{held_out:8.3f}")


async def main(path):
    every = [one for examples in await corpus.each_conversation(path, examples_of) for one in examples]
    settings = corpus.bench_settings()
    async with stack.postgres_left_as_found(settings), opened(settings) as database:
        for rows in _PADDED:
            agent = await corpus.padded(database, settings, path, rows)
            examples = await examples_of(database, settings, agent, locomo.questions(path))
            every += [one._replace(padded=rows) for one in examples]
    report(every)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", help="LoCoMo's JSON file")
    asyncio.run(main(parser.parse_args().locomo))
