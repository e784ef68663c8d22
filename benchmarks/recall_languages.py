"""How often the right memory comes first in other languages: python -m benchmarks.recall_languages FILE...

A file is `stsb-CODE-test.csv` of PhilipMay/stsb-multi-mt, where a sentence has to find its paraphrase, or
`xquad.CODE.json` of google-deepmind/xquad, where a question has to find the sentence that answers it. Questions lose
their accents. It fills accounts of the benchmark's home.
"""

import asyncio
import contextlib
import csv
import json
import re
import statistics
import sys
import time
import uuid
from pathlib import Path

from benchmarks.storage import corpus
from knowledge import memories
from knowledge.model_choices import ModelChoice, Stage
from knowledge.recall.search import Reach
from policy.channels import Channel
from policy.words import folded
from voice_agent.conversation.recall import Recall
from voice_agent.devstack import provisions, stack
from voice_agent.devstack.database import opened
from voice_agent.models.embedder import InProcess
from voice_agent.models.local import catalog
from voice_agent.runs.embeddings import catch_up

PAIRS = 150
EMBEDDERS = (catalog.DEFAULTS["embeddings"], catalog.MULTILINGUAL_EMBEDDER)


def paraphrases(path):
    with path.open(encoding="utf-8") as file:
        return {
            memory: asked
            for asked, memory, alike in csv.reader(file)
            if float(alike) >= 4 and asked != memory
        }


def answers(path):
    return {
        sentence[0].strip(): one["question"]
        for article in json.loads(path.read_bytes())["data"]
        for paragraph in article["paragraphs"]
        for sentence in re.finditer(r".+?(?:[.!?] |$)", paragraph["context"])
        for one in paragraph["qas"]
        if sentence.start() <= one["answers"][0]["answer_start"] < sentence.end()
    }


async def measured(database, agent, embedder, language, pairs):
    first, seconds = 0, []
    async with contextlib.aclosing(
        Recall(database, Reach(agent, Channel.OWNER_VOICE), embedder, "UTC")
    ) as recall:
        recall.language = lambda: language
        for memory, asked in pairs:
            started = time.perf_counter()
            found = await recall.within(folded(asked), 30)
            seconds.append(time.perf_counter() - started)
            first += bool(found) and found[0].text.split() == memory.split()
    return f"{first / len(pairs):.2f} in {1000 * statistics.median(seconds):.0f} ms"


async def main(paths):
    settings = corpus.bench_settings()
    await provisions.install_models(settings, [(Stage.EMBEDDINGS, model) for model in EMBEDDERS])
    print("File", "Keywords alone", *EMBEDDERS, sep=" | ")
    async with stack.postgres_left_as_found(settings), opened(settings) as database:
        for path in paths:
            language = re.split(r"[-.]", path.name)[1]
            pairs = list((paraphrases if path.suffix == ".csv" else answers)(path).items())[:PAIRS]
            agent = await corpus.agent_of(database, uuid.uuid4().hex)
            async with database.account(agent.account_id) as scope:
                for memory, _ in pairs:
                    await memories.add(scope, agent, memory)
            row = [await measured(database, agent, None, language, pairs)]
            for model in EMBEDDERS:
                embedder = InProcess(ModelChoice(provider="local", model=model), settings.cache)
                await catch_up(database, agent, embedder)
                row.append(await measured(database, agent, embedder, language, pairs))
            print(path.name, *row, sep=" | ", flush=True)


if __name__ == "__main__":
    asyncio.run(main([Path(name) for name in sys.argv[1:]]))
