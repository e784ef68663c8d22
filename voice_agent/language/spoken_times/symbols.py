"""A sentence as symbols: "next Tuesday at half past three" is `NEXT W1 AT HALF PAST 3`.

Figures stay, an ordinal gets a `#`, punctuation is a comma and any other word is `_`. data/en/times.toml lists the
symbols.
"""

import re
import unicodedata
from functools import cache

from pydantic import BaseModel, ConfigDict

from voice_agent.language import packs

# Reading is on the turn's path, and nobody names a time at greater length.
_MOST_CHARACTERS = 600
_SKIP = "SKIP"


class TimeWords(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    month_first: bool
    next_is_next_week: bool
    weekdays: tuple[str, ...]
    months: tuple[str, ...]
    day: str
    first_of_month: str
    moment: str
    times: tuple[tuple[str, str, str], ...]
    numbers: str
    tens: str
    compounds: tuple[str, ...]
    other_numbers: str
    ordinal_endings: str
    other_ordinals: str
    written_ordinal: str
    picks: tuple[str, str, str, str]
    symbols: tuple[tuple[str, str], ...]


def words_of(language: str) -> TimeWords:
    return packs.load(TimeWords, "times", language)


def unaccented(text: str) -> str:
    """Recognisers are not reliable about accents."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def plain(said: str, language: str) -> str:
    """In lower case and without accents, with figures for numbers and a space around everything."""
    text = unaccented(said[:_MOST_CHARACTERS].replace("\xb4", "'"))
    text = re.sub(r"(?<![a-z])([ap])\. ?m\b\.?", r"\1m", text)
    text = re.sub(rf"(?<=\d)(?:{words_of(language).written_ordinal})\b", "#", text)
    text = re.sub(r"(?<=\d)[hu](?=\d\d\b)", ":", text)
    text = re.sub(r"\b(20\d\d|\d\d?)-(\d\d?)-(20\d\d|\d\d)\b", r"\1/\2/\3", text)
    # The stops in "am 14. Januar" and "Oct. 2" end no sentence.
    text = re.sub(r"(?<=\d)\.(?= \w|[a-z])|(?<=\b[a-z]{3})\.(?= ?\d)", " ", text)
    tokens = re.findall(r"[0-9]+(?:[:./][0-9]+)*#?|[^\W\d_]+|[,.;!?]", text)
    numbers, pattern = _numbers(language)
    text = " ".join("," if token in ".;!?" else token for token in tokens)
    return pattern.sub(lambda found: numbers[found[0]], text)


def symbols(said: str, language: str) -> str:
    """Each symbol has a space on both sides. The longest phrase wins, and of equal ones the first in the table."""
    text, table, place, found = plain(said, language), _table(language), 0, []
    while place < len(text):
        matches = [(match.end(), name) for name, pattern in table if (match := pattern.match(text, place))]
        word = text[place:].partition(" ")[0]
        other = word if word[0].isdigit() or word == "," else "_"
        end, name = max(matches, key=lambda match: match[0], default=(place + len(word), other))
        found += [] if name == _SKIP else [name]
        place = end + 1
    return f" {' '.join(found)} "


@cache
def _table(language: str) -> list[tuple[str, re.Pattern[str]]]:
    words = words_of(language)
    names = [(f"W{number}", name.replace("-", " ")) for number, name in enumerate(words.weekdays)]
    names += [(f"M{number}", name) for number, name in enumerate(words.months, 1)]
    # A word is left out only where it stands for nothing else.
    rows = sorted((*words.symbols, *names), key=lambda row: row[0] == _SKIP)
    return [(name, re.compile(rf"(?:{unaccented(phrases)})(?!\S)")) for name, phrases in rows]


@cache
def _numbers(language: str) -> tuple[dict[str, str], re.Pattern[str]]:
    words = words_of(language)

    def counted(listed: str, first: int, step: int) -> dict[str, int]:
        return {word: first + step * place for place, word in enumerate(listed.split()) if word != "-"}

    def paired(listed: str) -> dict[str, int]:
        return {word: int(value) for word, value in re.findall(r"(\w[^=]*)=(\d+)", listed)}

    def with_compounds(units: dict[str, int]) -> dict[str, int]:
        return units | {
            form.format(tens=ten, unit=unit): tens[ten] + value
            for form in words.compounds
            for ten in tens
            for unit, value in units.items()
            if 0 < value < 10
        }

    tens = counted(words.tens, 20, 10)
    cardinals = with_compounds(counted(words.numbers, 0, 1) | paired(words.other_numbers)) | tens
    ordinals = {
        word + ending: value
        for word, value in cardinals.items()
        for ending in words.ordinal_endings.split()
        if 3 < value < 32
    }
    ordinals |= with_compounds(paired(words.other_ordinals))
    numbers = {unaccented(word): f"{value}#" for word, value in ordinals.items()}
    numbers |= {unaccented(word): str(value) for word, value in cardinals.items()}
    return numbers, re.compile(rf"\b(?:{'|'.join(sorted(numbers, key=len, reverse=True))})\b")
