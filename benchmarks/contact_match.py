"""Finding contacts by their names as the local recogniser spells them, and how long that takes.

    python -m benchmarks.contact_match NAMES HEARD [--asked N]

NAMES is an address book with one full name a line. The local voice asks for the first N, in turn by the whole name and
by the first, and the recogniser is told no names. What it wrote is kept in HEARD, and used again if that file exists.
"""

import argparse
import itertools
import statistics
import time
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.targets import with_interval
from policy.contact_match import best, words
from voice_agent.language.contact_words import request_in, vocabulary
from voice_agent.models.local import stt, tts
from voice_agent.runtime import audio
from voice_agent.runtime.settings import Settings

_LARGE = 5000


def recognised(names: list[str]) -> list[str]:
    models = Settings().cache / "models"
    voice = tts.Voice(models / "tts/en_US-ljspeech-medium", 1)
    transcriber = stt.Transcriber(models / "stt/whisper-base", 1)
    clips = (np.frombuffer(b"".join(voice.speak(f"Please call {name}.")), np.int16) for name in names)
    return [transcriber.transcribe(audio.as_wav(clip, tts.SAMPLE_RATE), "en").text for clip in clips]


def outcome(said: str, meant: str, book: list[str]) -> str:
    found = [book[one.place] for one in best(said, [(name, "") for name in book], vocabulary())]
    if meant in found:
        return "found" if len(found) == 1 else "among several"
    return "wrong" if found else "nobody"


def milliseconds(book: list[str], asked: list[str]) -> str:
    """The first look-up of a process has every name to prepare."""
    syllables = [(name[:4], name[-4:].strip().lower()) for name in book]
    made_up = (f"{a}{d} {c}{b}" for (a, b), (c, d) in itertools.combinations(syllables, 2))
    large, took = [(name, "") for name in itertools.islice(made_up, _LARGE)], []
    for said in asked[:20]:
        began = time.process_time()
        best(said, large, vocabulary())
        took.append(1000 * (time.process_time() - began))
    return (
        f"{len(large)} contacts: {took[0]:.0f} ms at first, then a median of {statistics.median(took):.0f} ms"
    )


def main(names: Path, heard: Path, count: int) -> None:
    book = names.read_text("utf-8").splitlines()
    spoken = [name.split()[0] if place % 2 else name for place, name in enumerate(book[:count])]
    if not heard.exists():
        heard.write_text("\n".join(recognised(spoken)), "utf-8")
    turns = heard.read_text("utf-8").split("\n")
    asked = [one.who if (one := request_in(turn)) else " ".join(turn.split()[2:]) for turn in turns]
    for kind, start in (("Whole names", 0), ("First names", 1)):
        cases = list(zip(asked, spoken, book, strict=False))[start::2]
        counts = Counter(outcome(said, meant, book) for said, _, meant in cases)
        counts["spelled as saved"] = sum(words(said) == words(name) for said, name, _ in cases)
        counts["someone offered for a name that is not saved"] = sum(
            outcome(said, meant, [name for name in book if name != meant]) == "wrong"
            for said, _, meant in cases
        )
        print(f"{kind}, among {len(book)} contacts")
        for what, number in counts.most_common():
            print(f"  {what}: {with_interval(number, len(cases))}")
    strangers = [f"{one.split()[0]} {other.split()[-1]}" for one, other in itertools.pairwise(book)]
    offered = sum(outcome(name, name, book) == "wrong" for name in strangers)
    print(
        f"Someone offered for one's first name with another's last: {with_interval(offered, len(strangers))}"
    )
    print(milliseconds(book, asked))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("names", type=Path)
    parser.add_argument("heard", type=Path)
    parser.add_argument("--asked", type=int, default=140)
    given = parser.parse_args()
    main(given.names, given.heard, given.asked)
