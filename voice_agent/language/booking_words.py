"""What is said while an appointment is booked, and what a caller's words name: a request, a service, themselves."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from enum import StrEnum

from pydantic import BaseModel, ConfigDict

from voice_agent.language import dictation, packs
from voice_agent.language.spoken_times.symbols import symbols, unaccented

_MOST_CHARACTERS = 600
_MOST_NAME_WORDS = 5
# How alike two spellings of a word are when a recogniser has misheard it.
_ALIKE = 0.8
_NAME_WORD = r"[^\W\d_]+(?:['\u2019-][^\W\d_]+)*"


class Request(StrEnum):
    # In the order in which they are looked for: "cancel my booking" is no request to book.
    CANCEL = "cancel"
    MOVE = "move"
    BOOK = "book"


class Sentences(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    either: str
    which_service: str
    offer: str
    offer_one: str
    not_then: str
    which_time: str
    nothing_free: str
    which_name: str
    not_caught: str
    read_back: str
    read_back_without_name: str
    read_back_move: str
    read_back_cancel: str
    again: str
    what_to_change: str
    booked: str
    already_booked: str
    moved: str
    cancelled: str
    just_taken: str
    nothing_booked: str
    nothing_changed: str
    calendar_away: str
    request_to_book: str
    request_to_move: str
    passing_on: str
    offer_message: str
    is_it_this: str
    which_reference: str
    which_proof: str
    no_match: str
    cannot_look_up: str


class Patterns(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    requests: dict[Request, str]
    affirms: dict[Request, str]
    would_like: str
    only_asks: str
    another: str
    gives_up: str
    moves_to: str
    about_name: str
    about_time: str
    about_service: str
    any_service: str
    names: str
    may_name: str
    name_particles: str
    no_name: str


class BookingWords(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    say: Sentences
    hear: Patterns


def words_of(language: str) -> BookingWords:
    return packs.load(BookingWords, "booking", language)


def says(pattern: str, said: str) -> re.Match[str] | None:
    return re.search(rf"\b(?:{pattern})\b", said[:_MOST_CHARACTERS].replace("\u2019", "'"), re.IGNORECASE)


def request_in(said: str, language: str) -> Request | None:
    hear = words_of(language).hear
    sentences = [one for one in re.split(r"(?<=[.?!]) ", said) if not says(hear.only_asks, one)]
    return next((one for one in Request if says(hear.requests[one], " ".join(sentences))), None)


def listed(choices: Sequence[str], language: str) -> str:
    *others, last = choices
    return words_of(language).say.either.format(others=", ".join(others), last=last) if others else last


def service_in(said: str, names: Sequence[str], language: str) -> str | None:
    """The one that they name best. None if two are named as well, as "a cut" does a dry and a wet one."""
    hear = words_of(language).hear
    heard = _words(said[:_MOST_CHARACTERS])
    # A recogniser writes "haircut" or "hair cut", and "check-up" or "checkup".
    heard += ["".join(heard[at : at + count]) for count in (2, 3) for at in range(len(heard) - count + 1)]

    def score(name: str) -> tuple[int, bool]:
        parts = _words(name)
        telling = [part for part in parts if not says(unaccented(hear.any_service), part)]
        if "".join(parts) in heard:
            return len(telling), True
        found = [part for part in telling if len(part) > 2 and any(_alike(part, word) for word in heard)]
        return len(found), bool(found) and found == telling

    scores = {name: score(name) for name in names}
    best = max(scores.values(), default=(0, False))
    named = [name for name, one in scores.items() if one == best]
    return named[0] if len(named) == 1 and best > (0, False) else None


def name_in(said: str, language: str, *, asked: bool = False) -> tuple[str, str]:
    """The name that they give, if any, and the rest of their words. `asked` is for an answer to "Your name?"."""
    hear, said = words_of(language).hear, dictation.normalised(said[:_MOST_CHARACTERS], language)
    said = said.replace("\u2019", "'")
    starts = [
        (found.end(), sure)
        for pattern, sure in ((hear.names, True), (hear.may_name, asked))
        for found in re.finditer(rf"\b(?:{pattern})\b", said, re.IGNORECASE)
    ]
    if asked and (lead := re.match(rf"(?:\W*\b(?:{hear.no_name})\b(?=,))*", said, re.IGNORECASE)):
        starts.append((lead.end(), True))
        # A recogniser writes "and Smith" for Ann Smith. What is sure of it is better than nothing.
        starts += [(word.end(), False) for word in re.finditer(r"^\w+(?= \w+\W*$)", said)]
    for start, sure in starts:
        words, end = _name_from(said, start, language, any_case=sure)
        if words:
            name = " ".join(dict.fromkeys(words))
            return name.title() if name.islower() else name, f"{said[:start]}, {said[end:]}"
    return "", said


def looks_like_a_name(said: str, language: str) -> bool:
    """Of a whole turn that nobody asked for: two or three words with capitals, and nothing else."""
    words, end = _name_from(said, 0, language, any_case=False)
    return len(words) > 1 and not said[end:].strip(" .!")


def is_same_name(given: str, booked: str) -> bool:
    """Its last word is enough. So is another spelling, since a recogniser wrote both."""
    heard, parts = _words(given), _words(booked)
    return bool(parts) and any(_alike(parts[-1], word) for word in [*heard, "".join(heard[-2:])])


def reference_in(said: str, language: str, digits: int) -> str | None:
    written = dictation.normalised(said[:_MOST_CHARACTERS], language)
    runs = [re.sub(r"\D", "", run) for run in re.findall(r"\d(?:[\s,.-]*\d)*", written)]
    runs.append("".join(dictation.last_groups(written, language)))
    return next((run for run in runs if len(run) == digits), None)


def _name_from(said: str, start: int, language: str, *, any_case: bool) -> tuple[list[str], int]:
    hear, end = words_of(language).hear, start
    words: list[str] = []
    while len(words) < _MOST_NAME_WORDS and (
        found := re.compile(rf"([\s,.:]*)({_NAME_WORD})").match(said, end)
    ):
        word = found[2]
        is_particle = bool(words) and re.fullmatch(hear.name_particles, word)
        # Where the recogniser writes capitals, the name ends with them.
        needs_capital = not any_case or (words and words[0][0].isupper() and len(said.split()) > 2)
        # A stop ends it, but not that of "Dr." or of an initial.
        is_over = words and "." in found[1] and len(words[-1]) > 3
        if not is_particle and (
            is_over or re.fullmatch(hear.no_name, word, re.IGNORECASE) or (needs_capital and word.islower())
        ):
            break
        if words and "," in found[1] and (word.islower() or _is_about_time(word, language)):
            break
        words, end = [*words, word], found.end()
    while words and re.fullmatch(hear.name_particles, words[-1]):
        end = said.rindex(words.pop(), 0, end)
    # April Jones is a person, and so is May, but Tuesday is none.
    only_time = all(_is_about_time(word, language) for word in words)
    is_month = len(words) == 1 and any_case and re.fullmatch(r" M\d+ ", symbols(words[0], language))
    opens_with_time = words and _is_about_time(words[0], language) and words[-1].islower()
    return ([], start) if (only_time and not is_month) or opens_with_time else (words, end)


def _is_about_time(word: str, language: str) -> bool:
    return "_" not in symbols(word, language)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub("['\u2019]", "", unaccented(text)))


def _alike(written: str, heard: str) -> bool:
    return written == heard or (len(written) > 3 and SequenceMatcher(None, written, heard).ratio() >= _ALIKE)
