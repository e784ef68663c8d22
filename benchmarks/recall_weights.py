"""Fits the weights of recall's ranking to LoCoMo: python -m benchmarks.recall_weights LOCOMO.json

It fills accounts of the benchmark's home, takes each question's candidates from the real search, and minimises the
cross-entropy between a softmax over their scores and the question's evidence. It changes no file: its column
`fitted` goes into `WEIGHTS` in knowledge/recall/ranking.py, name by name.
"""

import argparse
import asyncio
import contextlib
from datetime import UTC, datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from benchmarks.storage import corpus
from knowledge.model_choices import Stage
from knowledge.recall import ranking, search
from knowledge.recall.question import asked as question_of
from policy.channels import Channel
from voice_agent.conversation.recall import MOST
from voice_agent.models.embedder import InProcess
from voice_agent.models.keys import Keys
from voice_agent.models.selection import select

# Keeps a feature that few questions have from getting a large weight.
_PENALTY = 0.001
_STEPS = 50


class Example(NamedTuple):
    # A row for each candidate, and a column for each weight.
    features: np.ndarray
    is_evidence: np.ndarray
    # With the turns that are no candidates.
    evidence_count: int


def fit(examples):
    """By Newton's method, in half steps."""
    usable = [one for one in examples if one.is_evidence.any()]
    weights = np.zeros(usable[0].features.shape[1])
    for _ in range(_STEPS):
        gradient, hessian = _PENALTY * weights, _PENALTY * np.eye(len(weights))
        for features, is_evidence, _ in usable:
            scores = features @ weights
            chances = np.exp(scores - scores.max())
            chances /= chances.sum()
            centred = features - chances @ features
            gradient -= centred[is_evidence].mean(0) / len(usable)
            hessian += (centred.T * chances) @ centred / len(usable)
        weights -= np.linalg.solve(hessian, gradient) / 2
    return weights


def shares(examples, weights):
    """Of each question's evidence, among its first ten."""
    return [
        one.is_evidence[np.argsort(-one.features @ weights)[:MOST]].sum() / one.evidence_count
        for one in examples
    ]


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
            features = np.column_stack([found.values[name] for name in ranking.WEIGHTS])
            is_evidence = np.array([turn_of[passage] in evidence for passage in found.ids])
            examples.append(Example(features[found.related], is_evidence[found.related], len(evidence)))
    return examples


async def main(path):
    conversations = await corpus.each_conversation(path, examples_of)
    every = [one for examples in conversations for one in examples]
    current, fitted = np.array(list(ranking.WEIGHTS.values())), fit(every)
    print(f"{'':30}current  fitted")
    for name, now, new in zip(ranking.WEIGHTS, current, fitted, strict=True):
        print(f"{name:30}{now:7.2f}{new:8.2f}")
    label = f"Recall@10, {len(every)} questions"
    print(f"{label:30}{np.mean(shares(every, current)):7.3f}{np.mean(shares(every, fitted)):8.3f}")
    if len(conversations) > 1:
        held_out = []
        for left_out in conversations:
            others = [one for examples in conversations if examples is not left_out for one in examples]
            held_out += shares(left_out, fit(others))
        print(f"Recall@10 with each conversation left out of its fit: {np.mean(held_out):.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", help="LoCoMo's JSON file")
    asyncio.run(main(parser.parse_args().locomo))
