"""Text to the terms that it is found by. Stored terms depend on every line here: a change needs a new index."""

import re
import unicodedata
import zlib
from functools import cache, lru_cache

import Stemmer

# Scripts that put no space between words, or that join their particles to them.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(f"[{_UNSPACED}]+|(?:(?![{_UNSPACED}])[^\\W_]|[\u0900-\u0963\u0966-\u0dff])+")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u0655]")
_STEMMERS = (("\u0370", "\u03ff", "greek"), ("\u0400", "\u04ff", "russian"), ("\u0600", "\u06ff", "arabic"))
_EMPTY = frozenset(
    re.findall(
        r"\w+",
        """a an the and or but if of at by for with about to from in on is are was were be been being am do does
        did doing have has had having i me my we our you your he him his she her it its they them their what which
        who whom this that these those when where why how s t m d ll re ve will would can could should not no so
        than too very just as into there here any some such own up out
        der das dem ein eine einen und oder ist sind ich du er sie es wir mein meine meinen wer wie wo wann zu von
        le la les un une et est je mon ma qui que el los las y mi""",
    )
)
_IRREGULAR = dict(
    re.findall(
        r"(\w+):(\w+)",
        """ate:eat eaten:eat began:begin begun:begin bought:buy broke:break broken:break brought:bring built:build
        came:come children:child chose:choose drew:draw drawn:draw drove:drive felt:feel flew:fly found:find
        gave:give given:give got:get gotten:get held:hold kept:keep left:leave lost:lose made:make met:meet paid:pay
        ran:run said:say sang:sing saw:see seen:see sent:send sold:sell spent:spend spoke:speak taught:teach
        thought:think told:tell took:take taken:take went:go gone:go won:win wrote:write written:write""",
    )
)


def terms(text: str) -> list[int]:
    """With repeats. None is zero."""
    return [term for word in _WORD.findall(folded(text)) for term in _of_word(word)]


def folded(text: str) -> str:
    """Without case and accents."""
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text))).casefold()


@lru_cache(maxsize=50_000)
def _of_word(word: str) -> tuple[int, ...]:
    if word in _EMPTY:
        return ()
    if _IS_UNSPACED(word):
        pairs = [word[at : at + 2] for at in range(len(word) - 1)]
        # One Han character can be a whole word.
        stems = [*pairs, *(letter for letter in word if "\u3400" <= letter <= "\u9fff" or not pairs)]
    else:
        language = next((name for first, last, name in _STEMMERS if first <= word[0] <= last), "english")
        stems = [_stemmer(language).stemWord(_IRREGULAR.get(word, word))]
    return tuple(zlib.crc32(stem.encode(errors="replace")) - 2**31 or 1 for stem in stems)


@cache
def _stemmer(language: str) -> "Stemmer.Stemmer":
    return Stemmer.Stemmer(language, 0)
