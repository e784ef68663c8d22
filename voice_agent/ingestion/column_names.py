"""What a table's columns are called, in any of the languages: a document does not say which it is in."""

import re
import unicodedata
from functools import cache

from pydantic import BaseModel

from voice_agent.language import packs


class TableWords(BaseModel, frozen=True):
    # The columns of a sheet of questions and answers, the likeliest name first.
    question: tuple[str, ...]
    answer: tuple[str, ...]
    topic: tuple[str, ...]
    id: tuple[str, ...]
    # Other headings, by which a header is told from a first row of data.
    other: tuple[str, ...]
    weekdays: tuple[str, ...]
    # As in `From £25`, which names nothing that is sold.
    before_price: tuple[str, ...]


def column_of(role: str, header: list[str]) -> int | None:
    """`role` is a field of TableWords."""
    keys = [_key(cell) for cell in header]
    return next((keys.index(name) for name in _names(role) if name in keys), None)


def is_heading(cell: str) -> bool:
    return len(cell) < 40 and _key(cell) in _headings()


def is_weekday(cell: str) -> bool:
    return any(_key(word) in _names("weekdays") for word in re.findall(r"\w+", cell)[:1])


def stands_before_price(word: str) -> bool:
    return _key(word) in _names("before_price")


@cache
def _headings() -> frozenset[str]:
    return frozenset(name for role in ("question", "answer", "topic", "id", "other") for name in _names(role))


@cache
def _names(role: str) -> tuple[str, ...]:
    lists = [getattr(packs.load(TableWords, "tables", code), role) for code in packs.codes()]
    ranked = sorted(
        (len(name) == 1, place, _key(name)) for names in lists for place, name in enumerate(names)
    )
    return tuple(name for *_, name in ranked)


def _key(name: str) -> str:
    """Without case, accents, separators or a unit in brackets."""
    return re.sub(r"[(\[].*|[\W_]", "", unicodedata.normalize("NFKD", name[:80]).casefold())
