"""Rows and questions from LoCoMo (Maharana et al., ACL 2024), which is not in this repository."""

import json
import random
import re
from datetime import datetime, timedelta
from pathlib import Path

# The conversations that are asked about; the others lend their words to the filler.
_ASKED = 2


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


def questions(path):
    """Those that `rows` answer."""
    return [question for _, asked in list(conversations(path))[:_ASKED] for question in asked]


def rows(path, count):
    every = [rows for rows, _ in conversations(path)]
    own, others = ([row for rows in part for row in rows] for part in (every[:_ASKED], every[_ASKED:]))
    return [*own, *_filler(own, others, count - len(own))]


def share(evidence, ids):
    return len(evidence.intersection(ids)) / len(evidence)


def _filler(own, others, count):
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
