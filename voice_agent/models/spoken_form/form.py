"""What a voice is given in place of a written text."""

import hashlib
import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from knowledge.model_choices import ModelChoice
from voice_agent.models.selection import LOCAL
from voice_agent.models.spoken_form.english import English
from voice_agent.models.spoken_form.german import German
from voice_agent.models.spoken_form.language import CURRENCY_CODES, Found, Language
from voice_agent.models.spoken_form.templated import Templated
from voice_agent.models.spoken_form.words import WORDS

LANGUAGES = tuple(WORDS)
# These have rules for streets and ordinals that no template holds.
_WITH_OWN_RULES: dict[str, type[Language]] = {"en": English, "de": German}
# The most words that a rule reads, as in "12 N. Twin Oaks Ave." or "+49 30 12 34 56 78".
_LONGEST_RULE = 6


class Piece(NamedTuple):
    written: str
    spoken: str


class SpokenForm:
    def __init__(self, language: str, pronunciations: Mapping[str, str] | None = None) -> None:
        """In a language without rules, figures are left to the voice."""
        self._language = _language(language)
        self._pronunciations = {word.lower(): said for word, said in (pronunciations or {}).items()}
        self._rules = list(self._language.rules) if self._language else []
        if self._pronunciations:
            words = "|".join(map(re.escape, sorted(self._pronunciations, key=len, reverse=True)))
            self._rules.insert(0, (re.compile(rf"(?<!\w)(?:{words})(?!\w)", re.IGNORECASE), self._pronounced))
        months = self._language.data.months if self._language else ()
        self._openings = {*CURRENCY_CODES, "Apt", "Ste", "Nr", "Sept", *months}
        self._openings |= {month[:3] for month in months}
        self.identity = hashlib.sha256(repr((language, self._pronunciations)).encode()).hexdigest()

    def in_language(self, language: str) -> "SpokenForm":
        return SpokenForm(language, self._pronunciations)

    def of(self, text: str) -> str:
        return "".join(piece.spoken for piece in self.pieces(text))

    def pieces(self, text: str, start: int = 0) -> list[Piece]:
        """Of the text from `start` on. What stands before that is context."""
        changed: list[tuple[int, int, str]] = []
        for pattern, say in self._rules:
            for found in pattern.finditer(text, start):
                free = all(found.end() <= begins or ends <= found.start() for begins, ends, _ in changed)
                if free and (said := say(found)) is not None:
                    changed.append((*found.span(), said))
        pieces = []
        for begins, ends, said in sorted(changed):
            pieces += [Piece(text[start:begins], text[start:begins]), Piece(text[begins:ends], said)]
            start = ends
        return [piece for piece in (*pieces, Piece(text[start:], text[start:])) if piece.written]

    def settled(self, text: str, start: int) -> int:
        """How far a text that is still being written is sure to be said the same, whatever follows."""
        # Chinese and Japanese have no spaces to wait for.
        words = list(re.compile(r"[^\s\u3000-\u9fff\uff00-\uffef]+").finditer(text, start))
        end = len(text)
        if words and words[-1].end() == end and not re.fullmatch(r"[^\W\d]+[,;?!]", words[-1][0]):
            end = words.pop().start()
        for back, word in enumerate(reversed(words[-_LONGEST_RULE:])):
            begins_name = self._begins_pronunciation(text[word.start() :])
            # A full stop may be an abbreviation's or an ordinal's, which the word behind it shows.
            ends_sentence = back and word[0].endswith(".") and len(word[0]) > 5
            if (word[0][-1] in ",;?!" or ends_sentence) and not begins_name:
                break
            if begins_name or self._may_begin_rule(word[0]):
                end = word.start()
        return end

    def _may_begin_rule(self, word: str) -> bool:
        figure = re.search(r"[\d$€£#]|[Ss]tr\.", word) or word.strip('.("') in self._openings
        return bool(self._language and figure)

    def _begins_pronunciation(self, rest: str) -> bool:
        rest = rest.lstrip('("').lower()
        return any(
            word.startswith(rest[: len(word)]) and len(rest) <= len(word) for word in self._pronunciations
        )

    def _pronounced(self, found: Found) -> str | None:
        return self._pronunciations.get(found[0].lower())


@cache
def _language(code: str) -> Language | None:
    return _WITH_OWN_RULES.get(code, Templated)(code) if code in WORDS else None


def language_of(voice: ModelChoice, recogniser: ModelChoice | None = None) -> str:
    """The voice's language if it has one, and otherwise the one that the agent listens for."""
    named = voice.model if voice.provider == LOCAL else voice.language
    return re.split("[-_]", named or (recogniser and recogniser.language) or "en")[0].lower()
