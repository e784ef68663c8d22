"""The words with which numbers and names are dictated, in each language."""

import re
from collections.abc import Mapping
from functools import cached_property

from unicode_rbnf import RbnfEngine

from voice_agent.language.packs import ByLanguage, Pack


class DictationWords(Pack, frozen=True):
    # Where a number without a country code is taken to be.
    region: str
    # A regular expression for the digits of a phone number that needs no further group.
    whole_number: str
    # The language's name in unicode-rbnf.
    spelled_as: str
    # Numbers up to this one are known as Unicode's rules spell them, and with these replacements too.
    largest_group: int
    other_spellings: Mapping[str, str]
    other_numbers: Mapping[str, int]
    # Where `largest_group` is 99: the words of "two hundred and two" and "five thousand". Otherwise empty.
    hundred: str
    after_hundred: str
    thousand: str
    # A zero that is also an ordinary word.
    oh: frozenset[str]
    # What a recogniser writes for a digit that opens a stretch of speech.
    sound_alikes: Mapping[str, str]
    repeats: Mapping[str, int]
    # In the order of the digits that they name.
    ordinals: tuple[str, ...]

    # Alternatives of regular expressions.
    plus: str
    # Before a letter that is there twice.
    doubled: str
    # The "last" of "the last four", and the "digit" of "the third digit".
    before_count: str
    digit: str
    fillers: str
    units: str
    months: str
    as_in: str
    last: str
    first: str
    area_code: str
    instead_of: str
    negation: str
    # What can stand just before a phone number.
    leading: str
    # With spaces between: all that a correction of a number has beside digits. Any other word makes it about more.
    correcting: str

    @cached_property
    def numbers(self) -> dict[str, int]:
        """With a space between the words of one number."""
        engine, rules = RbnfEngine.for_language(self.spelled_as), ["spellout-numbering"]
        found = {}
        for value in range(self.largest_group + 1):
            spelled = engine.format_number(value, ruleset_names=rules).text.replace("\u00ad", "")
            found[spelled.replace("-", " ")] = value
        for usual, other in self.other_spellings.items():
            found |= {re.sub(usual, other, spelled): value for spelled, value in found.items()}
        return found | dict(self.other_numbers)


WORDS = ByLanguage(DictationWords, "dictation")
