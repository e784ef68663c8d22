"""A language's `spoken_form.toml`: the words in which figures and signs are said."""

from collections.abc import Mapping
from typing import NamedTuple

from voice_agent.language.packs import ByLanguage, Pack


class Currency(NamedTuple):
    one: str
    many: str
    one_cent: str
    cents: str


class Templates(Pack, frozen=True):
    """For a language that has no class with rules of its own. Names in braces are filled in."""

    # With {day} and {month}, and the day as it is said on the first of a month.
    date: str
    first_day: str
    # With {date} and {year}.
    date_and_year: str
    # With {hour}, and with {hour} and {minute}.
    full_hour: str
    time: str
    # Whole hours that are not said so, such as "une heure".
    hours: Mapping[str, str]
    # With {time}, as it follows a date.
    at_time: str
    # A regular expression for the word or letter that may follow a written time, or stand for its colon.
    hour_mark: str
    # With {large} and {small}, as for euros and cents.
    amount: str
    # unicode-rbnf's rules for a number of hours, and for one before a masculine and a feminine noun.
    hour_rules: str
    masculine_rules: str
    feminine_rules: str
    # Regular expressions for a whole feminine noun, and for a word behind a number that it does not count.
    feminine: str
    not_a_noun: str
    # Regular expressions for what is written behind an ordinal, each with unicode-rbnf's rules for it.
    ordinals: Mapping[str, str]


class Words(Pack, frozen=True):
    months: tuple[str, ...]
    thousands_mark: str
    decimal_mark: str
    # The names of signs. That of the decimal mark is under "point", and that of a range's dash under "to".
    signs: Mapping[str, str]
    currencies: Mapping[str, Currency]
    # Words that multiply an amount, and units behind a slash, each under the ways in which it is written.
    scales: Mapping[str, str]
    units: Mapping[str, str]
    fractions: Mapping[str, str]
    month_first: bool
    # Regular expressions for what stands before a code, before the number of a room or a flight, and before
    # what may be a code. The last two give way if something is counted: "call 911", but "call 150 people".
    code_words: str
    label_words: str
    code_verbs: str
    counted: str
    templates: Templates | None = None


WORDS = ByLanguage(Words, "spoken_form")
