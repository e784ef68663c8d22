"""A person's name, as they say it and spell it."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from voice_agent.language import dictation
from voice_agent.language.birth_dates import folded, whole_number
from voice_agent.language.intake_words import intake_words

_WORD = r"[^\W\d_]+(?:['\u2019-][^\W\d_]+)*"
_MOST_WORDS = 6
_LONGEST = 80
# How alike a spelled word has to be to the one that it puts right.
_ALIKE = 0.5


class Name(NamedTuple):
    text: str
    # Those of its words that were spelled, and so are read back letter by letter.
    spelled: tuple[str, ...] = ()


def name_in(said: str, language: str, earlier: str = "") -> Name | None:
    """The answer to a question for a name. Spelled letters alone put a word of the `earlier` name right."""
    words = intake_words(language)
    text = dictation.normalised(said, language)
    as_said = set(re.findall(_WORD, said))
    # What comes before "my name is" is no part of it.
    if begun := re.search(rf"\b(?i:{words.introductions})\W+(?=[A-ZÀ-Þ])", text):
        before = text[: begun.start()]
        text = text[begun.start() :] if _stops(re.findall(_WORD, before), language) else text
    dropped = f"{words.spelling}|{words.introductions}|{words.lead_ins}|{words.fillers}"
    text = re.sub(
        rf"(?<![\w'-])(?:{dropped})(?![\w'-])", " ", text.replace("\u2019", "'"), flags=re.IGNORECASE
    )
    plain: list[str] = []
    spelled: list[str] = []
    for word in re.findall(rf"{_WORD}|\d", text):
        is_month = any(folded(word) == folded(names.split("|")[0]) for names in words.months)
        if _stops([word], language):
            break
        if len(plain) > 1 and is_month and re.search(r"\d", text):
            break
        is_spelled = word not in as_said and word.replace("'", "\u2019") not in as_said
        (spelled if is_spelled else plain).append(word)
    if not plain and spelled:
        plain = [word for word in earlier.split() if any(_likeness(word, one) >= _ALIKE for one in spelled)]
        plain = earlier.split() if plain else []
    parts = list(dict.fromkeys(plain))
    for word in spelled:
        closest = max(parts, key=lambda part: _likeness(part, word), default="")
        if _likeness(closest, word) >= _ALIKE:
            parts[parts.index(closest)] = word
        else:
            parts.append(word)
    while parts and re.fullmatch(words.particles, parts[-1]):
        parts.pop()
    name = " ".join(
        part.title() if _lacks_case(part) and not re.fullmatch(words.particles, part) else part
        for part in parts
    )
    if not 1 < len(name) <= _LONGEST or len(parts) > _MOST_WORDS or re.fullmatch(words.titles, name, re.I):
        return None
    return Name(name, tuple(spelled))


def introduced(text: str, language: str) -> Name | None:
    """The full name with which someone introduces themselves in passing."""
    words = intake_words(language)
    capitalised = rf"(?=[A-ZÀ-Þ]){_WORD}"
    pattern = rf"\b(?i:{words.introductions}) ({capitalised}(?: (?:(?:{words.particles}) )*{capitalised})+)"
    found = re.search(pattern, text)
    name = name_in(found[1], language) if found else None
    return name if name and " " in name.text and not re.search(r"['\u2019]s\b", name.text) else None


def to_greet(name: str, language: str) -> str:
    """As little of a name as a greeting needs: the first name, or a title with the last."""
    first, *rest = name.split()
    return name if rest and re.fullmatch(intake_words(language).titles, first, re.IGNORECASE) else first


def read_out(name: Name) -> str:
    return ", ".join([name.text, *(", ".join(word.upper()) for word in name.spelled)])


def _stops(said: list[str], language: str) -> bool:
    """Whether one of these words cannot be in a name. With a capital a number can: Otto is an Italian eight."""
    not_names = intake_words(language).not_names
    return any(
        re.fullmatch(not_names, word, re.IGNORECASE)
        or (not word[0].isupper() and len(word) > 3 and whole_number(word, language) is not None)
        or word.isdigit()
        for word in said
    )


def _lacks_case(word: str) -> bool:
    return word.islower() or (word.isupper() and len(word) > 2)


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, folded(one), folded(other)).ratio()
