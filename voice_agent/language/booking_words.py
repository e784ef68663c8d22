"""What is said while an appointment is booked, and what a caller's words name: a request, a service, a booking."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from enum import StrEnum

from pydantic import BaseModel, ConfigDict

from voice_agent.language import dictation, packs
from voice_agent.language.spoken_times.symbols import unaccented

_MOST_CHARACTERS = 600
# How alike two spellings of a word are when a recogniser has misheard it.
_ALIKE = 0.8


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
    outcome_unknown: str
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


def is_same_name(given: str, booked: str) -> bool:
    """Its last word is enough. So is another spelling, since a recogniser wrote both."""
    heard, parts = _words(given), _words(booked)
    return bool(parts) and any(_alike(parts[-1], word) for word in [*heard, "".join(heard[-2:])])


def reference_in(said: str, language: str, digits: int) -> str | None:
    written = dictation.normalised(said[:_MOST_CHARACTERS], language)
    runs = [re.sub(r"\D", "", run) for run in re.findall(r"\d(?:[\s,.-]*\d)*", written)]
    runs.append("".join(dictation.last_groups(written, language)))
    return next((run for run in runs if len(run) == digits), None)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub("['\u2019]", "", unaccented(text)))


def _alike(written: str, heard: str) -> bool:
    return written == heard or (len(written) > 3 and SequenceMatcher(None, written, heard).ratio() >= _ALIKE)
