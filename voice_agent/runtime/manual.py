"""The product's own docs, searched by keywords. The index is the same for everyone and holds no account's data."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import Stemmer
from pydantic import BaseModel

from policy.errors import InvalidInputError, NotFoundError, UnavailableError
from policy.words import folded

_PACKAGE = Path(__file__).parents[1]
_PASSAGE_CHARACTERS = 1200
_QUESTION_CHARACTERS = 1000
_HEADING_WEIGHT = 3
# The reference has hundreds of short passages, which would otherwise crowd out the page that explains the task.
_REFERENCE_WEIGHT = 0.75
_FILLER = (
    "a about an and any are as at be by can could do does for from get have how i if in is it its me my of "
    "on or please should so that the their them there this to up want was we what when where which why "
    "will with would you your"
)
_IGNORED = frozenset(_FILLER.split())
# What people ask with, and the word that the docs have for it.
_ALIKE = {
    word: meant
    for meant, words in {
        "add": "create new another",
        "remove": "delete deleting deletes erase erases erasing removes removing",
        "memory": "remember remembers",
        "grant": "permission permissions permit",
        "soul": "personality",
    }.items()
    for word in words.split()
}
# Verbs that fit any question, and so say little about its subject.
_VAGUE = frozenset({"add", "chang", "give", "make", "set", "use"})


class Page(BaseModel, frozen=True):
    name: str
    title: str
    text: str


class Passage(BaseModel, frozen=True):
    page: str
    # From the page's title down.
    heading: str
    text: str


class _Indexed(NamedTuple):
    passage: Passage
    counts: Counter[str]


@cache
def _paths() -> dict[str, Path]:
    # A wheel carries them inside the package; a checkout has them beside it.
    paths = sorted((_PACKAGE / "docs").rglob("*.md")) or [
        *_PACKAGE.parent.glob("README.md"),
        *_PACKAGE.parent.glob("CHANGELOG.md"),
        *sorted((_PACKAGE.parent / "docs").rglob("*.md")),
    ]
    if not paths:
        raise UnavailableError("This installation has no docs.", "Install voice-agent again.")
    return {path.stem.lower(): path for path in paths}


@cache
def pages() -> dict[str, Page]:
    texts = {name: path.read_text("utf-8") for name, path in _paths().items()}
    return {
        name: Page(name=name, title=text.partition("\n")[0].lstrip("# "), text=text)
        for name, text in texts.items()
    }


def page(name: str) -> Page:
    """By its file's name, with or without the folders and the ending."""
    if found := pages().get(name.strip().lower().rpartition("/")[2].removesuffix(".md")):
        return found
    raise NotFoundError(f"The docs have no page {name!r}.", f"Choose from: {', '.join(pages())}.")


def search(question: str, limit: int) -> list[Passage]:
    """By BM25, best first. A passage that has none of the question's words is never returned."""
    if not question.strip() or len(question) > _QUESTION_CHARACTERS:
        raise InvalidInputError(
            f"A question has 1 to {_QUESTION_CHARACTERS:,} characters.", "Ask in a few English words."
        )
    index = _index()
    usual = sum(one.counts.total() for one in index) / len(index)
    scores = [0.0] * len(index)
    for stem in sorted(set(_stems(question))):
        holding = [place for place, one in enumerate(index) if stem in one.counts]
        rarity = math.log(1 + (len(index) - len(holding) + 0.5) / (len(holding) + 0.5))
        rarity *= 0.4 if stem in _VAGUE else 1
        for place in holding:
            counts = index[place].counts
            scores[place] += rarity * counts[stem] / (counts[stem] + 0.6 + 0.6 * counts.total() / usual)
    for place, one in enumerate(index):
        if _paths()[one.passage.page].parent.name == "reference":
            scores[place] *= _REFERENCE_WEIGHT
    best = sorted(range(len(index)), key=lambda place: -scores[place])[:limit]
    return [index[place].passage for place in best if scores[place]]


def passages(of: Page) -> Iterator[Passage]:
    """A page's sections, the long ones in parts."""
    headings: dict[int, str] = {}
    text = ""
    for block in _blocks(of.text):
        heading = re.fullmatch(r"(#{1,6}) +(.+)", block)
        if text and (heading or len(text) + len(block) > _PASSAGE_CHARACTERS):
            yield Passage(page=of.name, heading=" > ".join(headings.values()), text=text)
            text = ""
        if heading:
            level = len(heading[1])
            headings = {above: name for above, name in headings.items() if above < level} | {
                level: heading[2]
            }
        else:
            text = f"{text}\n\n{block}".strip()
    if text:
        yield Passage(page=of.name, heading=" > ".join(headings.values()), text=text)


def _blocks(markdown: str) -> Iterator[str]:
    """Headings, whole code blocks, and paragraphs. A long table or list is divided between its rows."""
    for found in re.finditer(r"^```(?s:.*?)^```|^#{1,6} .+|(?:^(?!```|#{1,6} ).+\n?)+", markdown, re.M):
        block = re.sub(r"\[([^\]]+)\]\([^)]+\)", r"\1", found[0].strip())
        if block.startswith("```"):
            yield block
            continue
        rows = re.split(r"\n(?=\||- |\d+\. )", block)
        head = rows[:2] if block.startswith("|") else []
        part = list(head)
        for row in rows[len(head) :]:
            if len(part) > len(head) and sum(map(len, part)) + len(row) > _PASSAGE_CHARACTERS:
                yield "\n".join(part)
                part = list(head)
            part.append(row)
        yield "\n".join(part)


@cache
def _index() -> list[_Indexed]:
    return [
        _Indexed(passage, Counter(_stems(passage.text) + _HEADING_WEIGHT * _stems(passage.heading)))
        for one in pages().values()
        for passage in passages(one)
    ]


def _stems(text: str) -> list[str]:
    # The program's name is in every example, and would otherwise match every question about an agent or a voice.
    words = re.findall(r"[^\W_]+", re.sub(r"voice[-_]agent", " ", folded(text)))
    kept = [_ALIKE.get(word, word) for word in words if word not in _IGNORED]
    stems: list[str] = Stemmer.Stemmer("english").stemWords(kept)
    return stems
