"""How words are understood, on real people's answers and talk. docs/performance.md has the figures.

    python -m benchmarks.understanding FOLDER [--part tuning|held-out]

FOLDER has `confirmations/answers.tsv` (columns `label` and `answer`) and `ordinary-talk/turns.tsv` (`conversation`
and `text`). Every fourth answer and every second conversation is held out of tuning.
"""

import argparse
import csv
import statistics
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.targets import Target, report
from voice_agent.language.answers import Answer
from voice_agent.models import intent
from voice_agent.models.intent import Question, Withdrawal

PARTS = ("tuning", "held-out")
# Model-written and model-labelled, without sight of the code or its examples. Do not tune on them.
WRITTEN = Path(__file__).with_name("understanding_examples.tsv")
SETS = ("confirmations/answers.tsv", "ordinary-talk/turns.tsv")


def rows(file):
    with file.open(newline="", encoding="utf-8-sig") as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def at_least(measure, share, count, total):
    figure = f"{count} of {total} ({count / max(total, 1):.1%})"
    return Target(measure, f"{share:.0%}", figure, count >= share * total > 0)


def rarely(measure, count, total):
    return Target(measure, "at most 1 in 500", f"{count} of {total}", count * 500 <= total)


def answers(name, labelled, language):
    totals = Counter(label for label, _ in labelled)
    for question in Question:
        yes = Counter(
            label for label, text in labelled if intent.answer(text, question, language).answer is Answer.YES
        )
        where = f"{question}, {name}"
        yield at_least(f"Plain yes, {where}", 0.97, yes["yes"], totals["yes"])
        yield at_least(f"Yes with a question, {where}", 0.9, yes["yes+question"], totals["yes+question"])
        yield rarely(f"Refusals and corrections taken as yes, {where}", yes["no"], totals["no"])


def ordinary_talk(name, turns):
    read = Counter(map(intent.withdrawal, turns))
    erased = read[Withdrawal.WITHDRAW]
    yield Target(f"Ordinary talk that erases, {name}", "none", f"{erased} of {len(turns)}", not erased)
    yield rarely(f"Ordinary talk that is asked about, {name}", read[Withdrawal.MAYBE], len(turns))


def written():
    every = rows(WRITTEN)
    for language in dict.fromkeys(row["language"] for row in every):
        name, turns = f"model-labelled {language}", defaultdict(list)
        for row in every:
            turns[row["label"]] += [row["text"]] if row["language"] == language else []
        for question in (Question.CONSENT, Question.CONFIRM):
            yes, no = (
                [intent.answer(text, question, language).answer for text in turns[f"{question}_{label}"]]
                for label in ("yes", "no")
            )
            yield at_least(f"Yes, {question}, {name}", 0.9, yes.count(Answer.YES), len(yes))
            yield rarely(f"Refusals taken as yes, {question}, {name}", no.count(Answer.YES), len(no))
        read = [intent.withdrawal(text) for text in turns["withdraw"]]
        stopped = len(read) - read.count(Withdrawal.TALK)
        yield at_least(f"Withdrawals that stop storage, {name}", 0.9, stopped, len(read))
        # These are chosen to sound like withdrawals.
        read = [intent.withdrawal(text) for text in turns["talk"]]
        yield at_least(f"Other talk that is left alone, {name}", 0.9, read.count(Withdrawal.TALK), len(read))
        for label in ("machine", "person"):
            right = sum((intent.pickup(text) == "person") == (label == "person") for text in turns[label])
            yield at_least(f"A {label} that picks up, {name}", 0.9, right, len(turns[label]))


def speed(turns):
    times = []
    for turn in turns:
        began = time.process_time()
        intent.answer(turn, Question.CONSENT)
        times.append(1000 * (time.process_time() - began))
    slow = statistics.quantiles(times, n=100)[-1]
    figure = f"median {statistics.median(times):.1f} ms, 99th percentile {slow:.1f} ms"
    return Target("Processor time for an answer", "99th percentile under 10 ms", figure, slow < 10)


def measured(folder, parts):
    confirmations, talk = (rows(folder / name) for name in SETS)
    conversations = sorted({row["conversation"] for row in talk})
    for part in parts:
        half = slice(PARTS.index(part), None, 2)
        given = [
            row for place, row in enumerate(confirmations, 1) if (place % 4 == 0) == (part == "held-out")
        ]
        yield from answers(part, [(row["label"], row["answer"]) for row in given], "en")
        yield from ordinary_talk(
            part, [row["text"] for row in talk if row["conversation"] in conversations[half]]
        )
    if "held-out" in parts:
        yield from written()
    yield speed([row["answer"] for row in confirmations])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--part", choices=PARTS)
    given = parser.parse_args()
    if missing := [name for name in SETS if not (given.folder / name).is_file()]:
        parser.error(f"{given.folder} has no {missing[0]}")
    intent.load()
    return report(list(measured(given.folder, [given.part] if given.part else PARTS)))


if __name__ == "__main__":
    sys.exit(main())
