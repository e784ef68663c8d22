"""What is typed into a search, as a regular expression that ignores case and accents, for Postgres and Python alike.

The letters are spelled out, since Postgres's own idea of case depends on its locale.
"""

import re
import unicodedata
from collections import defaultdict
from functools import cache

# Latin, Greek and Cyrillic.
_ALPHABETS = (range(0xC0, 0x250), range(0x370, 0x500), range(0x1E00, 0x1F00))
# Unicode does not take these apart.
_STROKED = dict(zip("øłđħ\u0131ς", "oldhi\u03c3", strict=True))
_LIGATURES = {"ss": "ßẞ", "ae": "æÆ", "oe": "œŒ"}
_APOSTROPHES = "'\u2019"


def pattern(typed: str) -> str:
    """Of a phrase."""
    pieces = (re.findall(f"{'|'.join(_LIGATURES)}|.", word) for word in plain(typed).split())
    return r"[\s_]+".join("".join(map(_any_form, word)) for word in pieces)


def of_words(typed: str) -> list[str]:
    return [pattern(word) for word in typed.split()]


def matches(text: str, typed: str) -> bool:
    """Whether each typed word is in the text."""
    text = unicodedata.normalize("NFC", text)
    return all(re.search(word, text) for word in of_words(typed))


def plain(text: str) -> str:
    """In lower case, and without accents."""
    return unicodedata.normalize("NFC", text).translate(_plain_letters()).lower()


def _any_form(piece: str) -> str:
    if piece in _LIGATURES:
        return f"(?:{''.join(map(_any_form, piece))}|[{_LIGATURES[piece]}])"
    if piece in _APOSTROPHES:
        return f"[{_APOSTROPHES}]"
    forms = {one for one in (piece, piece.upper()) if len(one) == 1} | _accented().get(piece, set())
    return f"[{''.join(sorted(forms))}]" if len(forms) > 1 else re.escape(piece)


@cache
def _plain_letters() -> dict[int, str]:
    letters = filter(str.isalpha, (chr(code) for alphabet in _ALPHABETS for code in alphabet))
    bases = {ord(letter): unicodedata.normalize("NFD", letter)[0].lower() for letter in letters}
    joined = {ord(letter): pair for pair, forms in _LIGATURES.items() for letter in forms}
    return {code: _STROKED.get(base, base) for code, base in bases.items()} | joined


@cache
def _accented() -> dict[str, set[str]]:
    forms = defaultdict(set)
    for code, base in _plain_letters().items():
        forms[base].add(chr(code))
    return forms
