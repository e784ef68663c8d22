"""Recall's quality and speed, on LoCoMo (Maharana et al., ACL 2024), which is not in this repository.

    python -m benchmarks.recall quality LOCOMO.json
    python -m benchmarks.recall speed LOCOMO.json [ROWS ...]

Both fill accounts of the home in VOICE_AGENT_HOME, so give them one of their own. A second run finds its rows there.
"""

import asyncio
import contextlib
import json
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path

from knowledge import accounts, agents
from knowledge.model_choices import Stage
from knowledge.recall.search import Reach
from policy.channels import Channel
from voice_agent.conversation.recall import Recall
from voice_agent.devstack.opening import opened
from voice_agent.devstack.services import Service
from voice_agent.devstack.stack import Stack
from voice_agent.models import embedder
from voice_agent.models.keys import Keys
from voice_agent.models.local import catalog
from voice_agent.models.selection import select
from voice_agent.runtime import settings as runtime_settings

PROGRAM = Path(sys.executable).with_name("voice-agent")
ROUNDS = 3


def conversations(path):
    """Each as its rows, and its questions with the ids of their evidence."""
    for number, sample in enumerate(json.loads(Path(path).read_text())):
        talk = sample["conversation"]
        rows = [
            {
                "conversation": f"{number}",
                "id": f"{number}/{turn['dia_id']}",
                "speaker": turn["speaker"],
                "text": f"{turn['text']} {turn.get('blip_caption', '')}".strip(),
                "at": datetime.strptime(
                    f"{talk[f'{key}_date_time']} +0000", "%I:%M %p on %d %B, %Y %z"
                ).isoformat(),
            }
            for key in talk
            if re.fullmatch(r"session_\d+", key)
            for turn in talk[key]
        ]
        ids = {row["id"] for row in rows}
        asked = [
            (qa["question"], ids & {f"{number}/{e}" for e in qa["evidence"]})
            for qa in sample["qa"]
            if qa["category"] < 5
        ]
        yield rows, [(" ".join(question.split()), evidence) for question, evidence in asked if evidence]


def command(*arguments):
    return json.loads(
        subprocess.run([PROGRAM, *arguments, "--json"], stdout=subprocess.PIPE, check=True).stdout
    )


def with_file(lines, *arguments):
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as file:
        file.write("\n".join(lines))
        file.flush()
        return command(*arguments, file.name)


def fill(account, rows):
    if account not in [one["name"] for one in command("account", "list")]:
        command("account", "add", account, "--time-zone", "UTC")
    with_file(map(json.dumps, rows), "--user", account, "history", "import")


def share(evidence, ids):
    return len(evidence.intersection(ids)) / len(evidence)


def quality(path):
    every = []
    for number, (rows, asked) in enumerate(conversations(path)):
        fill(f"quality {number}", rows)
        results = with_file(
            [question for question, _ in asked], "--user", f"quality {number}", "recall", "--queries"
        )
        shares = [
            share(ids, [one["source_id"] for one in found])
            for (_, ids), found in zip(asked, results, strict=True)
        ]
        print(f"Conversation {number}: Recall@10 {statistics.mean(shares):.3f} on {len(shares)} questions")
        every += shares
    print(f"All: Recall@10 {statistics.mean(every):.3f} on {len(every)} questions")


def filler(own, others, count):
    """Turns by the same speakers on the same days, spliced from the words of other conversations."""
    chance = random.Random(0)
    words = [row["text"].split() for row in others]
    speakers = sorted({row["speaker"] for row in own})
    first, last = (datetime.fromisoformat(pick(row["at"] for row in own)) for pick in (min, max))
    for number in range(count):
        if number % 20 == 0:
            at, pair = (
                first + timedelta(days=chance.randint(0, (last - first).days)),
                chance.sample(speakers, 2),
            )
        start, end = chance.sample(words, 2)
        yield {
            "conversation": f"filler {number // 20}",
            "id": f"filler {number}",
            "speaker": pair[number % 2],
            "text": " ".join(start[: chance.randint(3, 16)] + end[-chance.randint(3, 16) :]),
            "at": at.isoformat(),
        }


def speed(path, *sizes):
    every = list(conversations(path))
    own, others = ([row for rows, _ in part for row in rows] for part in (every[:2], every[2:]))
    sizes = [int(size) for size in sizes or (10_000, 100_000)]
    for size in sizes:
        fill(f"speed {size}", [*own, *filler(own, others, size - len(own))])
    asyncio.run(timed(sizes, [question for _, asked in every[:2] for question in asked]))


async def timed(sizes, asked):
    """As a job does it: through the model server, with the deadline lifted so that all of the work is timed."""
    settings = runtime_settings.load()
    stack = Stack(settings, [Service.MODELS], [(Stage.EMBEDDINGS, catalog.DEFAULTS["embeddings"])])
    await stack.start()
    try:
        async with opened(settings) as database:
            for size in sizes:
                async with database.account((await accounts.find(database, f"speed {size}")).id) as scope:
                    agent, keys = await agents.find(scope), await Keys.load(scope, settings)
                model = embedder.selected(select(agent.models, keys), keys)
                times, shares = [], []
                async with contextlib.aclosing(
                    Recall(database, Reach(agent, Channel.OWNER_VOICE), model, "UTC")
                ) as recall:
                    await recall.within("Hello, how can I help?", 60)
                    for question, evidence in asked * ROUNDS:
                        began = time.perf_counter()
                        found = await recall.within(question, 60)
                        times.append(1000 * (time.perf_counter() - began))
                        shares.append(share(evidence, [one.source_id for one in found]))
                cuts = statistics.quantiles(times, n=100)
                print(
                    f"{size:,} rows: p50 {cuts[49]:.1f} ms, p95 {cuts[94]:.1f} ms, "
                    f"Recall@10 {statistics.mean(shares):.3f} ({ROUNDS} rounds of {len(asked)} questions)"
                )
    finally:
        await stack.stop()


if __name__ == "__main__":
    {"quality": quality, "speed": speed}[sys.argv[1]](*sys.argv[2:])
