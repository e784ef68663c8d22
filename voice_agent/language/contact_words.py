"""How an owner speaks of a contact and asks for a call. Their conversation has no set language, so all count."""

import re
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from policy.contact_match import Vocabulary, words
from voice_agent.language import packs


class ContactWords(packs.Pack, frozen=True):
    # These three are words with spaces between them. `Vocabulary` explains them.
    articles: str
    kinds: str
    synonyms: tuple[str, ...]

    # The rest is for the trial model. These patterns are for a whole turn, in any case.
    wants_call: str
    wants_number: tuple[str, ...]
    # Among the answers to `which`: the first, the second, and so on.
    ordinals: tuple[str, ...]
    never_mind: str

    which: str
    # Between the names of `which`.
    either: str
    # For two contacts of one name.
    ending_in: str
    too_many: str
    nobody: str
    has_number: str
    what_about: str
    cannot_call: str
    dialling: str
    not_dialling: str


WORDS = packs.ByLanguage(ContactWords, "contacts")


class Request(NamedTuple):
    language: str
    who: str
    # False if only their number is asked for.
    to_ring: bool
    objective: str = ""


@cache
def vocabulary() -> Vocabulary:
    synonyms: dict[str, frozenset[str]] = defaultdict(frozenset)
    for group in (frozenset(words(one)) for pack in WORDS.values() for one in pack.synonyms):
        for word in group:
            synonyms[word] |= group
    return Vocabulary(
        articles=frozenset(word for pack in WORDS.values() for word in words(pack.articles)),
        kinds=frozenset(word for pack in WORDS.values() for word in words(pack.kinds)),
        synonyms=dict(synonyms),
    )


def request_in(said: str) -> Request | None:
    """For a turn that asks to ring someone, or for their number, and for nothing else."""
    text = bare(said)
    for code, pack in WORDS.items():
        if found := re.fullmatch(pack.wants_call, text, re.IGNORECASE):
            why = (found["why"] or "").strip()
            return Request(code, found["who"], True, why and f"{why[0].upper()}{why[1:]}.")
        for pattern in pack.wants_number:
            if found := re.fullmatch(pattern, text, re.IGNORECASE):
                return Request(code, found["who"], False)
    return None


def bare(said: str) -> str:
    return " ".join(said.replace("\u2019", "'").split()).strip(" .!?¿¡")
