"""Which contacts someone means: by the words of a name, by a note, and by sound.

A recogniser spells a name its own way, and splits it where it likes. So a word is compared by its letters and by its
Metaphone code, alone and joined to the next.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from policy.words import folded

# Likeness runs from 0 to 1. `benchmarks/contact_match.py` shows what a change to these does.
_ENOUGH = 0.78
# Two words seldom both resemble a name by chance.
_ENOUGH_OF_SEVERAL = 0.74
# Whoever is this close to the best is asked about too.
_TIE = 0.05
# Another form of the word, or one that sounds the same. It ties with the word itself.
_SAME = 0.96
_SAME_ROOT = 0.86
# Below this, two words have nothing to do with each other.
_FAINT = 0.6
# What a title or a kind of place adds. It is enough to settle a tie.
_KIND = 0.08
_MOST_WORDS = 12
_LETTERS = str.maketrans({"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "ð": "d", "\u0131": "i"})
# Spellings of one sound in our languages.
_SPELLINGS = (
    ("ph", "f"),
    ("sch|sh", "S"),
    ("ch(?=[lr])|c?k|qu?|c(?![eiyh])", "k"),
    ("c(?!h)|t?z", "s"),
    ("x", "ks"),
    ("(?<=[^c])h|(?<=[^aeiou]{2})e$", ""),
    ("w", "v"),
    ("y|ee|ie|ij", "i"),
    ("oo|ou", "u"),
    ("dt", "t"),
    (r"(.)\1+", r"\1"),
)
_REWRITES = tuple((re.compile(pattern), sound) for pattern, sound in _SPELLINGS)


class Vocabulary(NamedTuple):
    """What the languages put around a name. Each word is as `words` gives it."""

    # Articles and possessives, which say nothing of who is meant.
    articles: frozenset[str] = frozenset()
    # Titles and kinds of place, which a contact may be saved without.
    kinds: frozenset[str] = frozenset()
    # Such as mum for mother.
    synonyms: Mapping[str, frozenset[str]] = {}


NO_VOCABULARY = Vocabulary()


class MatchedBy(StrEnum):
    """How a contact fits what was said. Only `name`, the whole of it, is no guess."""

    NAME = "name"
    WORD = "word"
    NOTE = "note"
    SOUND = "sound"


class Match(NamedTuple):
    # Its place among those that were given.
    place: int
    by: MatchedBy
    likeness: float


def words(text: str) -> tuple[str, ...]:
    """Without case or accents. Luigi's is one word, and l'atelier two."""
    plain = re.sub(r"(?<=\w)['\u2019`\u00b4]s\b", "s", folded(text).translate(_LETTERS))
    return tuple(re.findall(r"[^\W_]+", plain))


def best(said: str, contacts: Sequence[tuple[str, str]], vocabulary: Vocabulary) -> list[Match]:
    """Of these names with their notes, the one that fits best and any that fit about as well."""
    if not (heard := words(said)[:_MOST_WORDS]):
        return []
    names = [_saved_words(name) for name, _ in contacts]
    if whole := [place for place, name in enumerate(names) if name == heard]:
        return [Match(place, MatchedBy.NAME, 1) for place in whole]
    telling = _without(heard, vocabulary.articles)
    if bare := [at for at, name in enumerate(names) if _without(name, vocabulary.articles) == telling]:
        return [Match(place, MatchedBy.WORD, 1) for place in bare]
    notes = [_saved_words(note) for _, note in contacts]
    request = _Request(heard, vocabulary, names, notes)
    found = [
        Match(place, *fit)
        for place, (name, note) in enumerate(zip(names, notes, strict=True))
        if (fit := request.fit(name, note))
    ]
    found.sort(key=lambda one: -one.likeness)
    return [one for one in found if one.likeness >= found[0].likeness - _TIE]


class _Like(NamedTuple):
    likeness: float
    by: MatchedBy
    # Whether several heard words were taken as one.
    joined: bool = False


_UNLIKE = _Like(0, MatchedBy.WORD)


class _Request:
    """What was said, compared once with each word that any contact has."""

    def __init__(
        self,
        heard: tuple[str, ...],
        vocabulary: Vocabulary,
        names: Sequence[tuple[str, ...]],
        notes: Sequence[tuple[str, ...]],
    ) -> None:
        self._vocabulary = vocabulary
        telling = _without(heard, vocabulary.articles)
        self._needed = _without(telling, vocabulary.kinds)
        self._kinds = [word for word in telling if word not in self._needed]
        in_names = {part for name in names for part in _parts(name)}
        in_notes = {word for note in notes for word in note}
        # By a saved word, and then by each heard word that it accounts for.
        self._in_names: dict[str, dict[str, _Like]] = {}
        self._in_notes: dict[str, dict[str, _Like]] = {}
        for part, its_words in _parts(heard).items():
            if set(its_words).isdisjoint(telling):
                continue
            forms = _forms(part, in_names | in_notes, vocabulary, roots=len(its_words) == 1)
            likes = {saved: _Like(value, MatchedBy.SOUND) for saved, value in _sounds(part, in_names).items()}
            for saved, value in forms.items():
                if value >= likes.get(saved, _UNLIKE).likeness:
                    likes[saved] = _Like(value, MatchedBy.WORD)
                noted = _Like(min(value, _SAME), MatchedBy.NOTE)
                _keep_best(self._in_notes.setdefault(saved, {}), its_words, noted)
            for saved, like in likes.items():
                # "John Miller" as one word is faintly like Johnson, which says nothing of Miller.
                if len(its_words) == 1 or like.likeness >= _ENOUGH_OF_SEVERAL:
                    _keep_best(
                        self._in_names.setdefault(saved, {}),
                        its_words,
                        like._replace(joined=len(its_words) > 1),
                    )

    def fit(self, name: tuple[str, ...], note: tuple[str, ...]) -> tuple[MatchedBy, float] | None:
        likes: dict[str, _Like] = {}
        said_of_name: set[str] = set()
        for part, its_words in _parts(name).items():
            for word, like in self._in_names.get(part, {}).items():
                # Taken as one word, Christopher Lee is much like Christopher Wu, but only by what they share.
                shares = (like.joined or len(its_words) > 1) and not set(its_words).isdisjoint(self._needed)
                least = _SAME_ROOT + _TIE if shares else _ENOUGH_OF_SEVERAL if len(its_words) > 1 else 0
                if like.likeness >= least:
                    _keep_best(likes, [word], like)
                if like.likeness >= _SAME and word in self._needed:
                    said_of_name.update(its_words)
        for saved in note:
            for word, like in self._in_notes.get(saved, {}).items():
                _keep_best(likes, [word], like)
        if not likes:
            return None
        needed = [likes.get(word, _UNLIKE) for word in self._needed]
        likeness = sum(one.likeness for one in needed) / len(needed)
        # "Luigi's pizza" has more in it than the contact Luigis, but nothing against it.
        if said_of_name and said_of_name >= set(name) - self._vocabulary.articles - self._vocabulary.kinds:
            likeness = max(likeness, _ENOUGH)
        several = len(needed) > 1 and len(name) > 1 and all(one.likeness for one in needed)
        if likeness < (_ENOUGH_OF_SEVERAL if several else _ENOUGH):
            return None
        if any(likes.get(word, _UNLIKE).likeness >= _SAME_ROOT for word in self._kinds):
            likeness += _KIND
        ways = {one.by for one in needed}
        return next(by for by in reversed(MatchedBy) if by in ways), likeness


def _keep_best(likes: dict[str, _Like], heard: Iterable[str], like: _Like) -> None:
    for word in heard:
        if like.likeness > likes.get(word, _UNLIKE).likeness:
            likes[word] = like


def _without(some: tuple[str, ...], dropped: frozenset[str]) -> tuple[str, ...]:
    """Unless nothing would be left: Mia and Les are people too."""
    return tuple(word for word in some if word not in dropped) or some


def _forms(word: str, saved: set[str], vocabulary: Vocabulary, *, roots: bool) -> dict[str, float]:
    """The word itself, its plural or possessive, its synonyms, and such as plumbing for plumber."""
    from rapidfuzz.distance import Prefix  # noqa: PLC0415

    found = {}
    if roots and len(word) > 5:
        for other in (one for one in saved if one.startswith(word[:5])):
            shared = Prefix.similarity(word, other)
            if min(len(word), len(other)) - shared <= 2:
                found[other] = _SAME_ROOT
    bare = word.removesuffix("s") if len(word) > 3 else word
    same = {bare, f"{word}s", *vocabulary.synonyms.get(word, ()), *vocabulary.synonyms.get(bare, ())}
    return found | dict.fromkeys(same & saved, _SAME) | ({word: 1.0} if word in saved else {})


def _sounds(word: str, saved: set[str]) -> dict[str, float]:
    from rapidfuzz.distance import Indel  # noqa: PLC0415 (most commands match no name)

    if not word.isalpha():
        return {}
    found, (letters, code) = {}, _sound(word)
    for other in saved:
        its_letters, its_code = _sound(other)
        if (by_letters := Indel.normalized_similarity(letters, its_letters)) >= _FAINT - 0.1:
            # Metaphone knows only Latin letters.
            by_code = Indel.normalized_similarity(code, its_code) if code else by_letters
            if (likeness := _SAME if by_letters == 1 else _SAME * (by_letters + by_code) / 2) >= _FAINT:
                found[other] = likeness
    return found


@lru_cache(maxsize=50_000)
def _sound(word: str) -> tuple[str, str]:
    from jellyfish import metaphone  # noqa: PLC0415

    letters = word
    for pattern, sound in _REWRITES:
        letters = pattern.sub(sound, letters)
    return letters, metaphone(word)


@lru_cache(maxsize=20_000)
def _parts(some: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    """Each word, each two neighbours as one, and all as one; with the words that each is made of."""
    return {"".join(part): part for part in (some, *pairwise(some), *((word,) for word in some))}


_saved_words = lru_cache(maxsize=20_000)(words)
