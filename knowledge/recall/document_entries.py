"""Cuts a document's passages into the entries that a question is compared with, and lists its subjects."""

import math
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from policy import words

# Stands for any amount of money.
MONEY = 1
_MONEY = re.compile(r"[$£€¥₹]|\b(?:USD|GBP|EUR|CHF|BRL)\b")
_WORD = re.compile(r"[^\W_]+")
_HYPHENATED = re.compile(r"\w+(?:-\w+)+")
_CELL = re.compile(r"(?:^|; )([^:;\n]{1,60}): ")
# Not behind an initial or a short title, such as "Dr." or "St.".
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b[A-Z][a-z]\.)(?<!Mrs\.)\s+(?=[^\sa-z0-9])|\s*\n\s*"
)
_SHORT_SENTENCE, _EXCERPT_CHARACTERS = 30, 300
_ROOT_LETTERS = 5
_MOST_SUBJECTS, _SUBJECT_CHARACTERS = 3000, 80
# Topics are names, of branches or products, if this share of their questions is asked of another topic too.
_ASKED_OF_SEVERAL = 0.3
_HEADING_PULL, _PULL_PER_NAT, _MOST_PULL = 0.12, 0.08, 0.55


class Stored(NamedTuple):
    id: int
    topic: str
    question: str
    text: str


class Entry(NamedTuple):
    passage_id: int
    excerpt: str | None
    wording: str
    terms: list[int]


class Subject(NamedTuple):
    """What a conversation can be about."""

    name: str
    # What is added to the scores of its entries while it is. One of many names says more than a heading does.
    pull: float = _HEADING_PULL
    # A name is left out of its entries and of the question, which would otherwise match by it alone.
    is_name: bool = False
    # For each word of a name, from 0 to 1: how seldom it is used under other names.
    rarities: Sequence[float] = ()


def split(text: str) -> list[str]:
    return _WORD.findall(words.folded(text))


def subject_term(name: str) -> int:
    return _hashed(f"subject {' '.join(split(name))}")


@lru_cache(maxsize=50_000)
def root_term(word: str) -> int:
    """A rough stem for any language of Western Europe, since nobody says which one a document is in."""
    return _hashed(f"root {re.sub(r'(?<=...)[aeiou]*[snx]?$', '', word[:_ROOT_LETTERS], count=1)}")


def terms_of(text: str) -> set[int]:
    joined = " ".join(word.replace("-", "") for word in _HYPHENATED.findall(text))
    terms = {*words.terms(f"{text} {joined}"), *(root_term(word) for word in split(text) if len(word) > 2)}
    return terms | {MONEY} if _MONEY.search(text) else terms


def cells(text: str) -> list[tuple[str, str]]:
    """The columns' names and the values, if it is a table's row."""
    before, *parts = _CELL.split(text)
    is_row = not before and len(parts) > 2 and "\n" not in text
    return list(zip(parts[::2], parts[1::2], strict=True)) if is_row else []


def sentences(text: str) -> list[str]:
    """A short one, and a line that leads to a list, stay with their neighbours."""
    kept: list[str] = []
    for sentence in filter(None, _SENTENCE_END.split(text.strip())):
        leads = kept and (":" in kept[-1] or min(len(kept[-1]), len(sentence)) < _SHORT_SENTENCE)
        if leads and len(kept[-1]) + len(sentence) < _EXCERPT_CHARACTERS:
            kept[-1] += f"{' ' if kept[-1][-1] in '.!?:;,' else '; '}{sentence}"
        else:
            kept.append(sentence)
    return kept


def of_document(passages: Sequence[Stored]) -> tuple[list[Entry], list[Subject]]:
    names = _names(passages)
    subjects, entries = dict(names), []
    for passage in passages:
        about = [passage.topic] if passage.topic in names else [*filter(None, passage.topic.split(" > "))]
        if not passage.question:
            about += [value for _, value in cells(passage.text)[:1]]
        about = [name for name in about if len(name) <= _SUBJECT_CHARACTERS or name in names]
        for name in about:
            subjects.setdefault(name, Subject(name))
        for excerpt, wording in _parts(passage, is_name=passage.topic in names):
            terms = terms_of(wording) | {subject_term(name) for name in about}
            entries.append(Entry(passage.id, excerpt, wording, sorted(terms)))
    return entries, list(subjects.values())[:_MOST_SUBJECTS]


def _parts(passage: Stored, *, is_name: bool) -> Iterator[tuple[str | None, str]]:
    heading = f"{passage.topic.replace(' > ', ', ')}: " if passage.topic and not is_name else ""
    whole = (passage.question and len(passage.text) <= 2 * _EXCERPT_CHARACTERS) or cells(passage.text)
    parts = [passage.text] if whole else sentences(passage.text)
    for part in parts:
        wording = f"{passage.question} {part}".strip()
        yield (
            part if parts[1:] else None,
            _without(passage.topic, wording) if is_name else heading + wording,
        )


def _without(name: str, text: str) -> str:
    return " ".join(_name_pattern(name).sub("", text).split()) or text


@lru_cache(maxsize=64)
def _name_pattern(name: str) -> re.Pattern[str]:
    """Also its first words alone, as in "Pier Market" for "Pier Market Seafood Restaurant"."""
    parts = [re.escape(word) for word in _WORD.findall(name)[:12]] or ["(?!)"]
    beginnings = (r"\W*".join(parts[:count]) for count in range(len(parts), min(len(parts), 2) - 1, -1))
    return re.compile(rf"\b(?:(?:at|in) )?(?:the )?(?:{'|'.join(beginnings)})\b(?:['\u2019]s\b)?", re.I)


def _names(passages: Sequence[Stored]) -> dict[str, Subject]:
    """The topics of a sheet that asks the same questions about each of them."""
    asked = [one for one in passages if one.topic and one.question]
    own = {topic: set(words.terms(topic)) for topic in {one.topic for one in asked}}
    questions = [frozenset(words.terms(one.question)) - own[one.topic] for one in asked]
    topics_of: defaultdict[frozenset[int], set[str]] = defaultdict(set)
    for one, question in zip(asked, questions, strict=True):
        topics_of[question].add(one.topic)
    shared = sum(len(topics_of[question]) > 1 for question in questions if question)
    if shared <= _ASKED_OF_SEVERAL * len(asked):
        return {}
    used: defaultdict[str, set[str]] = defaultdict(set)
    for one in asked:
        used[one.topic].update(split(f"{one.topic} {one.question} {one.text}"))
    spread = Counter(word for vocabulary in used.values() for word in vocabulary)
    pull = round(min(_HEADING_PULL + _PULL_PER_NAT * math.log(len(used)), _MOST_PULL), 2)
    scale = math.log(len(used) + 1)
    return {
        topic: Subject(
            topic, pull, True, [round(1 - math.log(spread[one]) / scale, 2) for one in split(topic)]
        )
        for topic in used
    }


def _hashed(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace")) - 2**31
