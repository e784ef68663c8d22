"""Puts a time, a date or an amount of any language into the one notation that `result_values` reads.

It has figures for numbers, English names of months and weekdays, codes of currencies, and these words: `today`,
`tomorrow`, `overmorrow`, `next` (another week), `at`, `am`, `pm`, `morning`, `night`, `noon`, `midnight`, `o'clock`,
`minutes to`, `past`, `hours`, `people`, `cents`, `and`, `to`, `or` (a choice or a limit) and `inexact`.
"""

import re
from functools import cache

from unicode_rbnf import FormatPurpose, RbnfEngine

from voice_agent.language import packs
from voice_agent.language.intake_words import intake_words
from voice_agent.language.spoken_times.symbols import unaccented, words_of

_LONGEST = 200
# "Neun hundert neunundneunzig tausend neun hundert neunundneunzig" is one word.
_MOST_PARTS = 7

Rewrites = tuple[tuple[str, str], ...]


class ResultWords(packs.Pack, frozen=True):
    """Patterns are for whole words, in lower case and without accents."""

    hundred: str
    thousand: str
    # Words for one that alone are no number.
    articles: tuple[str, ...]
    # Whether a day of the month is "the third", and not "the three".
    has_ordinal_days: bool
    # Words of a range, a choice, a limit or a denial. They count on a call in any language, so one that means
    # something else in another is rewritten to `or` instead.
    limits: str
    # Patterns and their replacements, in order. `rewrites` find numbers, months and weekdays in the notation.
    before_numbers: Rewrites
    rewrites: Rewrites


_WORDS = packs.ByLanguage(ResultWords, "results")


def in_notation(given: str, language: str) -> str:
    """A chat model may report in English, whatever the call's language."""
    text = " ".join(unaccented(given).replace("\u2019", "'").split()) if len(given) <= _LONGEST else ""
    for code in dict.fromkeys((language, "en")):
        words = _WORDS[code]
        text = _rewritten(_rewritten(text, words.before_numbers), _names(code))
        text = _rewritten(_with_figures(text, code), words.rewrites)
    return _rewritten(text, tuple((words.limits, "or") for words in _WORDS.values()))


def _rewritten(text: str, rewrites: Rewrites) -> str:
    for pattern, replacement in rewrites:
        text = " ".join(re.sub(rf"(?<![a-z])(?:{pattern})(?![a-z])", replacement, text).split())
    return text


def _names(language: str) -> Rewrites:
    own, english = words_of(language), words_of("en")
    pairs = zip((*own.months, *own.weekdays), (*english.months, *english.weekdays), strict=True)
    return tuple((unaccented(name), meant.lower()) for name, meant in pairs)


def _with_figures(text: str, language: str) -> str:
    words, (numbers, part) = _WORDS[language], _numbers(language)

    def figure(said: str) -> str:
        if re.fullmatch(words.thousand, said):
            return "THOUSAND"
        return "HUNDRED" if re.fullmatch(words.hundred, said) else numbers[re.sub("[ -]", "", said)]

    def figures(found: re.Match[str]) -> str:
        parts = re.findall(part, found[0])
        if found[0] in words.articles or "".join(parts) != found[0]:
            return found[0]
        read = " ".join(map(figure, parts))
        return read if len(parts) == 1 or re.search("HUNDRED|THOUSAND", read) else found[0]

    text = re.sub(rf"\b(?:{part}){{1,{_MOST_PARTS}}}\b", figures, text)
    joined = rf"[ -](?:(?:{intake_words(language).conjunctions}) )?"
    # In capitals, so that the English words are left for their own turn.
    for name, size in (("HUNDRED", 100), ("THOUSAND", 1000)):
        while found := re.search(rf"\b(?:(\d+)[ -]|a )?{name}\b(?:{joined}(\d{{1,3}})\b)?", text):
            text = text.replace(found[0], str(int(found[1] or 1) * size + int(found[2] or 0)), 1)
    return text


@cache
def _numbers(language: str) -> tuple[dict[str, str], str]:
    """What larger numbers are made of, by their words with nothing between them, and a pattern that finds one."""
    words, engine = _WORDS[language], RbnfEngine.for_language(language)
    wanted = [(FormatPurpose.ORDINAL, day) for day in range(1, 32) if words.has_ordinal_days]
    wanted += [(FormatPurpose.CARDINAL, number) for number in (*range(100), *range(100, 1000, 100))]
    spelled = {
        unaccented(text): number
        for purpose, number in wanted
        for text in engine.format_number(number, purpose).text_by_ruleset.values()
    }
    # Regional words, such as "septante". The smaller ones are for dates of birth, such as "oh".
    spelled |= {unaccented(text): number for text, number in intake_words(language).numbers if number > 19}
    parts = [re.sub("[ -]", "[ -]?", text) for text in sorted(spelled, key=len, reverse=True)]
    numbers = {
        re.sub("[ -]", "", text): str(number) if number < 100 else f"{number // 100} HUNDRED"
        for text, number in spelled.items()
    }
    return numbers, "|".join([words.thousand, words.hundred, *parts])
