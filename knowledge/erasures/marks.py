"""How a restore knows an erased person in a row that was deleted before, and that their erasure never saw.

The log may not name them. So it has 20 bits of a hash of each number, and of each first and last name together, salted
with the account's id, which it does not have either. A row that matches by chance only stays deleted.
"""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Iterator
from uuid import UUID

from policy.mentions import words_of

_DIGITS = 7
# Middle names, between the first and the last.
_MOST_BETWEEN = 2
_NUMBER = re.compile(r"\d(?:[ ().,/\u00a0\u2010-\u2015-]{0,3}\d)+")
# Brackets would hide a name from `words_of`, and an escape or a possessive would stick to it.
_AROUND_WORDS = re.compile(r"\\[nrt]|[()\[\]]|['\u2019]s\b")


def of_person(account_id: UUID, numbers: Iterable[str], names: Iterable[str]) -> list[str]:
    pairs = [_pair(words[0], words[-1]) for name in names if len(words := _plain(words_of(name))) > 1]
    return sorted(_marks(account_id, [*pairs, *(number.lstrip("+")[-_DIGITS:] for number in numbers)]))


def in_text(account_id: UUID, text: str) -> set[str]:
    """Of everyone whom it might name."""
    return _marks(account_id, set(_candidates(text)))


def _candidates(text: str) -> Iterator[str]:
    words = _plain(words_of(_AROUND_WORDS.sub(" ", text)))
    for at, word in enumerate(words):
        yield from (_pair(word, other) for other in words[at + 1 : at + 2 + _MOST_BETWEEN])
    for number in _NUMBER.findall(text):
        digits = re.sub(r"\D", "", number)
        yield from (digits[at : at + _DIGITS] for at in range(max(1, len(digits) - _DIGITS + 1)))


def _plain(words: Iterable[str]) -> list[str]:
    return ["".join(filter(str.isalpha, unicodedata.normalize("NFKD", word.casefold()))) for word in words]


def _pair(one: str, other: str) -> str:
    return " ".join(sorted((one, other)))


def _marks(account_id: UUID, texts: Iterable[str]) -> set[str]:
    return {hashlib.sha256(f"{account_id} {text}".encode()).hexdigest()[:5] for text in texts}
