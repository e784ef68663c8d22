"""What a turn asks, without its fillers, and whether a reply says that it does not know."""

import re
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cache, lru_cache

from pydantic import BaseModel

from knowledge.recall.document_entries import MONEY, root_term, split
from knowledge.recall.document_search import Keyword
from policy import words
from voice_agent.language import packs

_MOST_KEYWORDS = 16
_CHARACTERS = 1000


class Aspect(BaseModel, frozen=True):
    asks: str
    words: str


class QuestionWords(BaseModel, frozen=True):
    """`data/en/questions.toml` explains each."""

    do_not_know: str
    offer_message: str
    anything_else: str
    and_word: str
    stop_words: str
    fillers: str
    lead_ins: str
    asks: str
    small_talk: str
    requests: str
    pronouns: str
    before_places: str
    after_places: str
    before_names: str
    says_unknown: str
    synonyms: tuple[str, ...]
    spellings: tuple[tuple[str, str], ...] = ()
    aspects: dict[str, Aspect]


def words_of(language: str) -> QuestionWords:
    return packs.load(QuestionWords, "questions", language)


@cache
def stop_words(language: str) -> frozenset[str]:
    return frozenset(words_of(language).stop_words.split())


def language_of(text: str, expected: str = "en", common: Callable[[str], Container[str]] = stop_words) -> str:
    """The owner's conversations have no language that is set."""
    said = split(text[-_CHARACTERS:])

    def signs(code: str) -> float:
        asks = bool(re.search(words_of(code).asks, " ".join(said)))
        return sum(word in common(code) for word in said) + asks + 0.5 * (code == expected)

    return max(packs.codes(), key=signs)


def plain(text: str, language: str) -> str:
    """In lower case, without accents, punctuation and fillers."""
    return _without(words_of(language).fillers, " ".join(split(text[-_CHARACTERS:])))


def is_small_talk(text: str, language: str) -> bool:
    return not _without(words_of(language).small_talk, plain(text, language))


def wants_a_fact(text: str, language: str) -> bool:
    """Whether it is a question that a document might answer."""
    pack = words_of(language)
    if is_small_talk(text, language) or re.search(pack.requests, plain(text, language)):
        return False
    clauses = [plain(clause, language) for clause in re.split(r"[.!,]", text)]
    return "?" in text or any(re.search(rf"{pack.asks}|\b(?:{pack.lead_ins})\b", one) for one in clauses)


def gist(text: str, language: str) -> str:
    """The question itself. What comes before it stays, if the question cannot be understood without it."""
    pack = words_of(language)

    def stands_alone(part: str) -> bool:
        return names_a_thing(keywords(part, language)) and not points_back(part, language)

    asked = plain(" ".join(re.findall(r"[^.!?]*\?", text[-_CHARACTERS:])), language)
    whole = _without(pack.small_talk, asked, only_at_start=True)
    whole = whole if stands_alone(whole) else plain(text, language)
    for lead_in in re.finditer(rf"\b(?:{pack.lead_ins})\b", whole):
        if stands_alone(rest := _without(pack.lead_ins, whole[lead_in.end() :])):
            return rest
    return _without(pack.lead_ins, whole)


def points_back(question: str, language: str) -> bool:
    return not set(words_of(language).pronouns.split()).isdisjoint(question.split())


def names_a_thing(found: Iterable[Keyword]) -> bool:
    return any(not keyword.is_aspect for keyword in found)


def keywords(question: str, language: str) -> list[Keyword]:
    """Of text as `plain` gives it."""
    found = []
    for name, aspect in words_of(language).aspects.items():
        question, times = re.subn(rf"\b(?:{aspect.asks})\b", " ", question)
        if times:
            money = {MONEY} if name == "price" else set()
            found.append(Keyword(_terms(aspect.words, language) | money, is_aspect=True))
    said = question.split()
    for at, word in enumerate(said):
        if word not in stop_words(language) and (terms := _terms(word, language)):
            # A recogniser writes "hair cut" and "take out" as it likes.
            pairs = ("".join(said[start : start + 2]) for start in (max(at - 1, 0), at))
            terms |= _terms(" ".join(_other_spellings(word, language)), language)
            alike = (group for group in _synonyms(language) if not group.isdisjoint(terms))
            found.append(Keyword(terms.union(words.terms(" ".join(pairs)), *alike), rough=root_term(word)))
    return list(dict.fromkeys(found))[-_MOST_KEYWORDS:]


def says_unknown(reply: str, language: str) -> bool:
    return bool(re.search(words_of(language).says_unknown, " ".join(split(reply))))


def content(text: str, language: str) -> set[int]:
    """The terms of its words, without those that any sentence has."""
    return {root_term(word) for word in split(text) if word not in stop_words(language)}


def _other_spellings(word: str, language: str) -> Iterator[str]:
    for pair in words_of(language).spellings:
        for one, other in (pair, pair[::-1]):
            # The hyphen stands for the word's beginning, which has to be long enough to tell "four" from "for".
            start = r"\w{3,}" if one.startswith("-") else ""
            if found := re.fullmatch(rf"({start}){one.lstrip('-')}(s|e[sd]?|ing|ation|ful|ite)?", word):
                yield found[1] + other.lstrip("-") + (found[2] or "")


@cache
def _synonyms(language: str) -> list[frozenset[int]]:
    return [_terms(group, language) for group in words_of(language).synonyms]


@lru_cache(maxsize=2000)
def _terms(text: str, language: str) -> frozenset[int]:
    """English has a proper stemmer, and no need of rough stems."""
    roots = (root_term(word) for word in text.split() if len(word) > 2 and language != "en")
    return frozenset((*words.terms(text), *roots))


def _without(pattern: str, text: str, *, only_at_start: bool = False) -> str:
    return " ".join(re.sub(rf"{'^' * only_at_start}\b(?:{pattern})\b", " ", text).split())
