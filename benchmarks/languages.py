"""Yes and no, false withdrawals and changes of language, on other people's sentences.

python -m benchmarks.languages YES_NO INTENTS

YES_NO is a checkout of OpenVoiceOS/ovos-solver-YesNo-plugin, and INTENTS one of OHF-Voice/intents.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

import yaml

from voice_agent.language.identification import spoken_in
from voice_agent.language.phrases import LANGUAGES
from voice_agent.models import intent

_WORDS_IN_A_SENTENCE = 6
_FOLDERS = {"pt": "pt-BR"}


def answers(checkout: Path, code: str) -> str:
    """Its test sentences, where it has them for the language, and its lists of words."""
    labelled: dict[str, set[str]] = {"yes": set(), "no": set()}
    for name in (f"tests/test_sentences_{code}.json", f"ovos_yes_no_solver/res/{code}/yesno.json"):
        if (checkout / name).exists():
            found = json.loads((checkout / name).read_text())
            for label, turns in labelled.items():
                turns.update(found[label])
    taken = {
        label: sum(intent.answer(turn, intent.Question.CONSENT, code).answer == "yes" for turn in turns)
        for label, turns in labelled.items()
    }
    return " | ".join(f"{taken[label]} of {len(turns)}" for label, turns in labelled.items())


def commands(checkout: Path, code: str) -> str:
    files = (checkout / "tests" / _FOLDERS.get(code, code)).rglob("*.yaml")
    tests = [
        test for file in files for test in yaml.load(file.read_text(), yaml.CSafeLoader).get("tests", ())
    ]
    turns = {turn for test in tests for turn in test["sentences"]}
    read = Counter(map(intent.withdrawal, turns))
    offered, other = tuple(LANGUAGES), "es" if code == "en" else "en"
    sentences = [turn for turn in turns if len(turn.split()) >= _WORDS_IN_A_SENTENCE]
    followed = sum(spoken_in(turn, other, offered) == code for turn in sentences)
    left = sum(spoken_in(turn, code, offered) != code for turn in turns)
    return f"{len(turns)} | {read['withdraw']} | {read['maybe_withdraw']} | {followed / len(sentences):.0%} | {left}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("yes_no", type=Path)
    parser.add_argument("intents", type=Path)
    given = parser.parse_args()
    print(
        "| Language | Yes taken as consent | No taken as consent | Commands | Erased | Asked | Followed | Left |"
    )
    for code, book in LANGUAGES.items():
        print(f"| {book.name} | {answers(given.yes_no, code)} | {commands(given.intents, code)} |")


if __name__ == "__main__":
    main()
