"""How many real robocalls would be asked whether they are a person, and how many people would be.

python -m benchmarks.sales_calls ROBOCALLS.csv TURNS.tsv QUESTIONS.jsonl [--show]

ROBOCALLS.csv is `metadata.csv` of the Robocall Audio Dataset (Prasad and Reaves, North Carolina State University).
TURNS.tsv has PriMock57's turns, and QUESTIONS.jsonl the spoken dialogues of DSTC10's second track.
"""

import argparse
import csv
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from voice_agent.language.answers import words
from voice_agent.models.intent import sales_call

# Recordings that begin alike are of one campaign, and the largest would otherwise decide the figure.
_OPENING_WORDS = 8


def is_asked(pieces: Iterable[str]) -> bool:
    """As on a call: the words so far are judged after each piece, up to the limit."""
    said = ""
    for piece in pieces:
        if sales_call.is_suspect(said := f"{said} {piece}"):
            return True
        if len(said.split()) > sales_call.MOST_WORDS:
            break
    return False


def report(what: str, calls: Sequence[Sequence[str]], *, show: bool = False) -> None:
    if not calls:
        raise SystemExit(f"There are no {what}.")
    asked = [call for call in calls if is_asked(call)]
    print(f"{what}: {len(asked)} of {len(calls)} are asked ({len(asked) / len(calls):.1%}).")
    for call in asked if show else ():
        print("   ", " ".join(call)[:300])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("robocalls", "turns", "questions"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--show", action="store_true", help="Print the people who would be asked.")
    given = parser.parse_args()
    with given.robocalls.open(newline="") as file:
        recorded = [row["transcript"] for row in csv.DictReader(file) if row["language"] == "en"]
    distinct = {tuple(words(text).split()[:_OPENING_WORDS]): text for text in recorded}.values()
    sides = defaultdict(list)
    with given.turns.open(newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            sides[row["conversation"], row["speaker"]].append(row["text"])
    for number, line in enumerate(given.questions.read_text().splitlines()):
        for turn in json.loads(line)["turns"]:
            sides[str(number), turn["role"]].append(turn["text"])
    turns = [turn for side in sides.values() for turn in side]

    for what, texts in (("robocalls", recorded), ("robocalls with distinct openings", distinct)):
        report(what, [re.split(r"(?<=[.!?]) ", text) for text in texts])
    report("people, from the start of their call", list(sides.values()), show=given.show)
    report(
        "people, from any turn on",
        [side[at:] for side in sides.values() for at in range(len(side))],
        show=given.show,
    )
    print(
        f"As an answer to the question, {sum(map(sales_call.is_machine, turns))} of {len(turns)} turns would fail."
    )


if __name__ == "__main__":
    main()
