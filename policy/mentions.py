"""Where a text names a person, by their number or their name, and whether it can be nobody else."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import cache
from itertools import pairwise

import phonenumbers

Span = tuple[int, int]

# They stand in a name, and tell nobody from anybody else.
_TITLES_AND_PARTICLES = frozenset(
    {
        *("the", "my", "and", "of", "at", "mr", "mrs", "ms", "miss", "mx", "dr", "doctor", "prof", "sir"),
        *("jr", "sr", "herr", "frau", "von", "van", "de", "der", "den", "la", "le", "el", "di", "da", "du"),
        *("dos", "del", "sra", "señor", "señora", "mme", "madame", "monsieur", "sig", "signor", "signora"),
        *("senhor", "senhora", "meneer", "mevrouw"),
    }
)
_WORD = re.compile(r"[^\W\d_]+(?:['\u2019][^\W\d_]+)*")
# As they are written in an email address, or without the key for them.
_DIGRAPHS = {"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss", "œ": "oe"}
_LETTER = re.compile("|".join([*_DIGRAPHS.values(), "."]), re.IGNORECASE)
_BETWEEN_DIGITS = r"[ ().,/\u00a0\u2010-\u2015-]{0,3}"
# A full stop or a comma with a space ends a sentence or an item of a list, unless it is next to a title or an initial.
_BETWEEN_WORDS = r"(?:[\s_-]{1,3}|[.,])"
_BESIDE_A_TITLE = r"[\s.,_-]{1,3}"
# As the second of "Bob Miller, Ann Lee" has.
_NO_OTHER_LAST_NAME = "(?! [A-ZÀ-Þ][a-zß-ÿ])"
_ANY_NUMBER = re.compile(r"(?<![\w:])\+?\d(?:[ ()./-]{0,2}\d){6,14}(?![\w:])")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}")
_SENTENCE_END = re.compile(r"(?<=[^\W\d_]{3}[.!?])\s+|(?<=\d[.!?])\s+(?=[A-Z])|\n+")
_ESCAPE = re.compile(r'\\[nrt"\\]')
# Fewer digits, with nothing before them, could as well be a date or a price.
_BARE_DIGITS = 7
_SHORTEST_PART = 3
_SOUNDS_ALIKE = 0.8


class Finder:
    """A number, or a name of two words that nobody else is known to have, is certain. A part of a name is not."""

    def __init__(
        self, numbers: Sequence[str], names: Sequence[str], names_of_others: Iterable[str] = ()
    ) -> None:
        others = [set(map(_folded, words_of(name))) for name in names_of_others]
        sure, unsure = list[str](), list[str]()
        for name in map(_first_name_first, names):
            words = words_of(name)
            unsure += [_spelt(word) for word in words if len(word) >= _SHORTEST_PART or len(words) == 1]
            if len(words) > 1:
                first, last = words[0], words[-1]
                forms = [_in_a_row(_WORD.findall(_without_remarks(name))), _in_a_row(words)]
                forms += [_in_a_row([first, last]), _with_initial(name)]
                # With neither a comma nor capitals, the last name may be the end of someone else's.
                forms += [
                    f"(?:{_spelt(last)}, ?|{literally(last.upper())} ){_spelt(first)}{_NO_OTHER_LAST_NAME}"
                ]
                shared = any({_folded(first), _folded(last)} <= other for other in others)
                (unsure if shared else sure).extend(forms)
        digits = [_dialled(number) for number in numbers]
        self._certain = _compiled(digits, sure)
        self._possible = _compiled(digits, [*sure, *sorted(unsure, key=len, reverse=True)])
        # Postgres reads these too. They have no edges, so that they miss nothing behind an escape.
        self.certain_pattern = "|".join([*digits, *sure])
        self.possible_pattern = "|".join([*digits, *sure, *unsure])

    def spans(self, text: str, *, certain: bool) -> list[Span]:
        # What a model sends and what a tool returns is often JSON, where a line begins after the letter of `\n`.
        pattern = self._certain if certain else self._possible
        return [found.span() for found in pattern.finditer(_ESCAPE.sub("  ", text))]


def words_of(name: str) -> list[str]:
    words = _WORD.findall(unicodedata.normalize("NFC", _without_remarks(name)))
    return list(filter(_tells_apart, words))


def alike(one: str, other: str) -> bool:
    """Whether two names from the same telephone are one person's. A household shares its last name."""
    ours, theirs = ([_plain(word) for word in words_of(name)] for name in (one, other))
    return any(
        SequenceMatcher(None, first, word).ratio() >= _SOUNDS_ALIKE
        for firsts, words in ((ours[:1], theirs), (theirs[:1], ours))
        for first in firsts
        for word in words
    )


def without_others(text: str, person: Finder, names_of_others: Iterable[str], instead: str) -> str:
    """Each sentence that has another's name or number gives way, since what it says may be about them."""
    others = [words for name in names_of_others if (words := words_of(name))]
    firsts, lasts = ({_plain(words[at]) for words in others} for at in (0, -1))

    def names_another(sentence: str) -> bool:
        for start, end in reversed(person.spans(sentence, certain=False)):
            sentence = f"{sentence[:start]};{sentence[end:]}"
        words = [re.sub(r"['\u2019]s$", "", word) for word in _WORD.findall(sentence)]
        # Many a last name is an ordinary word too.
        named = any(_plain(word) in firsts or (word[0].isupper() and _plain(word) in lasts) for word in words)
        return named or bool(_ANY_NUMBER.search(_DATE.sub(";", sentence)))

    sentences = _SENTENCE_END.split(text)
    kept = [instead if names_another(sentence) else sentence for sentence in sentences]
    return text if kept == sentences else " ".join(kept)


def literally(text: str) -> str:
    """A pattern that Python and Postgres read alike."""
    return re.sub(r"([\\.^$*+?{}\[\]()|])", r"\\\1", text)


def _tells_apart(word: str) -> bool:
    return len(word) > 1 and word.casefold() not in _TITLES_AND_PARTICLES


def _first_name_first(name: str) -> str:
    last, _, first = _without_remarks(name).partition(",")
    return f"{first} {last}" if len(words_of(last)) == 1 and words_of(first) else name


def _without_remarks(name: str) -> str:
    return re.sub(r"\(.*?\)|\[.*?\]", " ", name)


def _compiled(digits: Sequence[str], names: Sequence[str]) -> re.Pattern[str]:
    patterns = [f"(?<![0-9A-Za-z]){one}(?![0-9A-Za-z])" for one in digits]
    patterns += [rf"(?<![^\W_]){one}(?![^\W_])" for one in names]
    return re.compile("|".join(patterns) or "(?!)")


def _dialled(number: str) -> str:
    parsed = phonenumbers.parse(number)
    national = phonenumbers.national_significant_number(parsed)
    country = _BETWEEN_DIGITS.join(str(parsed.country_code))
    start = rf"(?:(?:(?:\+|%2B|00) ?)?{country}{_BETWEEN_DIGITS}(?:0\) ?)?|\(?0{_BETWEEN_DIGITS}|\()"
    return f"{start}{'?' * (len(national) >= _BARE_DIGITS)}{_BETWEEN_DIGITS.join(national)}"


def _in_a_row(words: Sequence[str]) -> str:
    between = [_BETWEEN_WORDS if all(map(_tells_apart, two)) else _BESIDE_A_TITLE for two in pairwise(words)]
    return "".join(_spelt(word) + after for word, after in zip(words, [*between, ""], strict=True))


def _with_initial(name: str) -> str:
    """Their own middle initial, or any if none is known."""
    first, *_, last = words_of(name)
    every = _WORD.findall(unicodedata.normalize("NFC", _without_remarks(name)))
    known = "".join(word[0].upper() for word in every[every.index(first) + 1 : -1])
    return _BESIDE_A_TITLE.join([_spelt(first), f"[{known or 'A-Z'}]", _spelt(last)])


def _spelt(word: str) -> str:
    """In any case and with any accents. Each form is listed, since Postgres's locale may know only ASCII."""
    parts = []
    for written in _LETTER.findall(word):
        forms = [written]
        forms += [two for one, two in _DIGRAPHS.items() if one == written.lower()]
        forms += [one for one, two in _DIGRAPHS.items() if two == written.lower()]
        parts.append(f"(?:{'|'.join(''.join(map(_in_any_form, form)) for form in forms)})")
    return "".join(parts)


def _in_any_form(letter: str) -> str:
    if letter in "'\u2019":
        return r"(?:['\u2019]|\\u2019)?"
    forms = {letter, letter.lower(), letter.upper(), *_accented().get(_plain(letter), "")}
    among = f"[{''.join(sorted(form for form in forms if len(form) == 1))}]"
    return among if letter.isascii() else rf"(?:{among}|\\u{ord(letter):04x})"


@cache
def _accented() -> dict[str, str]:
    forms: dict[str, str] = defaultdict(str)
    for letter in filter(str.isalpha, map(chr, range(0x180))):
        forms[_plain(letter)] += letter
    return forms


def _plain(word: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", word.lower()) if c.isalpha())


def _folded(word: str) -> str:
    """The same for Müller, Muller and Mueller."""
    two_letters = "".join(_DIGRAPHS.get(letter, letter) for letter in word.lower())
    return "".join(one[0] for one in _LETTER.findall(_plain(two_letters)))
