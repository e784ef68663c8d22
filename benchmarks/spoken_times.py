"""How many of the days and times in other people's labelled sentences are read as labelled.

python -m benchmarks.spoken_times [--sgd FOLDER] [--recognizers FOLDER] [--tuning] [--show]

`--sgd` is a split of google-research-datasets/dstc8-schema-guided-dialogue, and `--recognizers` is Specs/DateTime of
microsoft/Recognizers-Text. Half of the latter's sentences are for `--tuning`, and figures come from the other half.
"""

import argparse
import json
import zlib
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from typing import NamedTuple

from voice_agent.language import spoken_times

_SGD_TODAY = datetime(2019, 3, 1, 8, tzinfo=UTC)
_FOLDERS = {
    "en": "English", "de": "German", "es": "Spanish", "fr": "French",
    "it": "Italian", "pt": "Portuguese", "nl": "Dutch",
}  # fmt: skip


class Case(NamedTuple):
    source: str
    language: str
    said: str
    now: datetime
    day: date | None
    clock: time | None
    # Whether the label tells morning from afternoon. Recognizers-Text writes "at three" as 03:00.
    knows_half: bool = True


def of_sgd(folder: Path) -> Iterator[Case]:
    """The turns in which a user gives an appointment's date or time in their own words."""
    for file in sorted(folder.glob("dialogues_*.json")):
        for turn in (turn for dialogue in json.loads(file.read_text()) for turn in dialogue["turns"]):
            given = {
                action["slot"]: action["canonical_values"][0]
                for frame in turn["frames"]
                for action in frame["actions"]
                if turn["speaker"] == "USER"
                and action["act"] == "INFORM"
                and action["slot"] in ("appointment_date", "appointment_time")
                and action["slot"] in {span["slot"] for span in frame["slots"]}
            }
            if given:
                day, clock = given.get("appointment_date"), given.get("appointment_time")
                labels = day and date.fromisoformat(day), clock and time.fromisoformat(clock)
                yield Case("SGD", "en", turn["utterance"], _SGD_TODAY, *labels)


def of_recognizers(folder: Path, *, tuning: bool) -> Iterator[Case]:
    """Those with one label that could be booked: a whole minute, within the coming year."""
    for language, name in _FOLDERS.items():
        for kind in ("Date", "Time", "DateTime"):
            for spec in json.loads((folder / name / f"{kind}Parser.json").read_text("utf-8-sig")):
                held_out = zlib.crc32(spec["Input"].encode()) % 2 == 1
                if held_out == tuning or len(spec["Results"]) != 1:
                    continue
                label = next(
                    iter(spec["Results"][0].get("Value", {}).get("FutureResolution", {}).values()), ""
                )
                now = spec.get("Context", {}).get("ReferenceDateTime", "2016-11-07")[:19]
                now = datetime.fromisoformat(now).replace(tzinfo=UTC)
                try:
                    day = None if kind == "Time" else date.fromisoformat(label[:10])
                    clock = None if kind == "Date" else time.fromisoformat(label[-8:])
                except ValueError:
                    continue
                if not (clock and clock.second) and (
                    not day or timedelta() <= day - now.date() <= timedelta(365)
                ):
                    yield Case("Recognizers-Text", language, spec["Input"], now, day, clock, knows_half=False)


def verdict(case: Case) -> str:
    """What is not read is asked for again. What is misread is left to the read-back."""
    wish = spoken_times.read(case.said, case.language, case.now, answering=case.clock is not None)
    results = []
    if case.day:
        results.append(wish.days == {case.day} if wish.days else None)
    if case.clock:
        minute = 60 * case.clock.hour + case.clock.minute
        results.append(minute in wish.clocks[: 1 if case.knows_half else 2] if wish.clocks else None)
    return "misread" if False in results else "not read" if None in results else "right"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sgd", type=Path)
    parser.add_argument("--recognizers", type=Path)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--show", action="store_true", help="Print those that are not right.")
    given = parser.parse_args()
    cases = list(of_sgd(given.sgd)) if given.sgd else []
    cases += of_recognizers(given.recognizers, tuning=given.tuning) if given.recognizers else []
    counts: dict[tuple[str, str], Counter[str]] = {}
    for case in dict.fromkeys(cases):
        counts.setdefault((case.source, case.language), Counter())[result := verdict(case)] += 1
        if given.show and result != "right":
            print(case.language, result, f"{case.now:%a %F}", case.day or "", case.clock or "", case.said)
    for (source, language), count in counts.items():
        shares = ", ".join(
            f"{count[one] / count.total():.1%} {one}" for one in ("right", "not read", "misread")
        )
        print(f"{source}, {language}: {count.total()} sentences, {shares}")


if __name__ == "__main__":
    main()
