"""A date of birth, as people say, write or key it."""

import contextlib
import re
import unicodedata
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache

from unicode_rbnf import FormatPurpose, RbnfEngine

from voice_agent.language.intake_words import intake_words

_OLDEST = 120
# Where 03/05 is in March.
_MONTH_FIRST = frozenset({"US", "CA", "PH", "PR", "GU", "VI", "AS", "MP", "FM", "MH", "PW"})
_MOST_TOKENS = 60
# "Mil neuf cent quatre vingt dix neuf".
_LONGEST_NUMBER = 8


def birth_date(said: str, language: str, region: str, today: date) -> date | None:
    """None unless it has a day, a month and a year, and is the birthday of someone who could be alive."""
    if found := _only_date(said, language, region, today):
        return found
    # They may go on to their address, which has figures too.
    in_sentences = {
        _only_date(one, language, region, today) for one in re.split(r"(?<=\w\w\w)[.?!] ", said)
    } - {None}
    return in_sentences.pop() if len(in_sentences) == 1 else None


def _only_date(said: str, language: str, region: str, today: date) -> date | None:
    words = intake_words(language)
    text = re.sub(rf"\b(?:{words.fillers})\b[,.]*", " ", said, flags=re.IGNORECASE)
    text = re.sub(r"(?<=\d)(?:st|nd|rd|th|er|ste|de|e|º|°|ª)(?!\w)", " ", text, flags=re.IGNORECASE)
    tokens = _tokens(text, language)
    if len(tokens) > _MOST_TOKENS:
        return None
    months = {folded(name): at for at, names in enumerate(words.months, 1) for name in names.split("|")}
    named = [(months[token], at) for at, token in enumerate(tokens) if token in months]
    # "Sept" is also a French seven.
    surely = {month for month, at in named if tokens[at] not in _number_words(language)}
    named = [(month, at) for month, at in named if month in surely or not surely]
    if len(surely) > 1:
        return None
    for month, at in [*reversed(named), (None, len(tokens))]:
        if month is None and surely:
            break
        for figures in _readings([*tokens[:at], ",", *tokens[at + 1 :]], language):
            for day, in_month, year in _orders(figures, month, region):
                if found := _in_the_past(int(day), int(in_month), year, today):
                    return found
    return None


def read_out(day: date, language: str) -> str:
    """With the month's name, so that a swapped day and month are heard."""
    words = intake_words(language)
    return words.date.format(day=day.day, month=words.months[day.month - 1].split("|")[0], year=day.year)


def as_keys(day: date, region: str) -> str:
    return f"{day:%m%d%Y}" if region in _MONTH_FIRST else f"{day:%d%m%Y}"


def whole_number(said: str, language: str) -> int | None:
    """The one number in what was said, if it is below a hundred or written in figures."""
    tokens = _tokens(said, language)
    figures = next(_readings(tokens, language), ()) if len(tokens) <= _MOST_TOKENS else ()
    return int(figures[0]) if len(figures) == 1 else None


def folded(text: str) -> str:
    """In lower case and without accents, which recognisers often get wrong."""
    return "".join(
        char for char in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(char)
    )


def _tokens(text: str, language: str) -> list[str]:
    conjunctions = folded(intake_words(language).conjunctions)
    return [
        token
        for token in re.findall(r"[0-9]{1,12}|[^\W\d]+|[,.]", folded(text))
        if not re.fullmatch(conjunctions, token)
    ]


@cache
def _number_words(language: str) -> dict[str, str]:
    """The figures of each number that a date can have, by its words with nothing between them."""
    engine, found = RbnfEngine.for_language(language), {}
    wanted = (
        (FormatPurpose.CARDINAL, (*range(100), *range(1900, 2050))),
        (FormatPurpose.ORDINAL, range(1, 32)),
        (FormatPurpose.YEAR, range(1900, 2050)),
    )
    for purpose, numbers in wanted:
        for number in numbers:
            for text in engine.format_number(number, purpose).text_by_ruleset.values():
                found["".join(_tokens(text, language))] = str(number)
    # "Nineteen hundred and eighty", which the rules have for some languages only.
    centuries = [words for words, figure in found.items() if figure == "1900"]
    years = {words: figure for words, figure in found.items() if len(figure) == 2}
    found |= {century + words: f"19{figure}" for century in centuries for words, figure in years.items()}
    extra = intake_words(language).numbers
    return found | {"".join(_tokens(text, language)): str(number) for text, number in extra}


def _readings(tokens: Sequence[str], language: str) -> Iterator[tuple[str, ...]]:
    """The ways to read the numbers among the tokens, longest first: "twenty nineteen eighty" is 2019 80 or 20 1980."""
    numbers = _number_words(language)

    def beginning_at(at: int, count: int) -> Iterator[tuple[str, ...]]:
        if at == len(tokens):
            yield ()
            return
        ends = range(min(len(tokens), at + _LONGEST_NUMBER), at, -1)
        options = [(numbers[key], end) for end in ends if (key := "".join(tokens[at:end])) in numbers]
        options += [(tokens[at], at + 1)] if tokens[at].isdigit() else []
        if not options:
            yield from beginning_at(at + 1, count)
        # A date has eight digits at most.
        for figure, end in options if count < 8 else ():
            yield from ((figure, *rest) for rest in beginning_at(end, count + 1))

    readings = list(beginning_at(0, 0))
    # Otherwise "twenty one, March", which has no year, would be the 20th of March 2001.
    fewest = min(map(len, readings), default=0)
    return (one for one in readings if len(one) == fewest)


def _orders(figures: Sequence[str], month: int | None, region: str) -> Iterator[tuple[str, int | str, str]]:
    """Day, month and year, the likeliest first."""
    if month is not None:
        # "The oh five of March".
        figures = figures[1:] if len(figures) > 2 and figures[0] == "0" else figures
        if len(figures) >= 2:
            yield figures[0], month, "".join(figures[1:])
        if len(figures) == 2 and len(figures[0]) == 4:
            yield figures[1], month, figures[0]
        return
    digits, splits = "".join(figures), []
    if len(figures) >= 3 and "0" not in figures[:2]:
        splits.append((figures[0], figures[1], "".join(figures[2:])))
    if len(digits) in (6, 8) and len(figures) != 3:
        splits.append((digits[:2], digits[2:4], digits[4:]))
    if len(digits) == 5 and not re.fullmatch(r"(?:19|20)\d\d", figures[-1]):
        splits += _without_marks(figures, region)
    for first, second, year in splits:
        orders = [(first, second, year), (second, first, year)]
        yield from reversed(orders) if region in _MONTH_FIRST else orders
    if len(figures) == 3 and len(figures[0]) == 4:
        yield figures[2], figures[1], figures[0]
    elif len(digits) == 8:
        yield digits[6:], digits[4:6], digits[:4]


def _without_marks(figures: Sequence[str], region: str) -> list[tuple[str, str, str]]:
    """A recogniser writes "five twenty-six forty-five" as 52645. Of two ways to divide that, neither is taken."""
    digits, place = "".join(figures), 0 if region in _MONTH_FIRST else 1
    cuts = [2] if len(figures[0]) == 2 else [1, 2]
    splits = [(digits[:cut], digits[cut:3], digits[3:]) for cut in cuts]
    possible = [one for one in splits if 1 <= int(one[place]) <= 12 and 1 <= int(one[1 - place]) <= 31]
    return possible if len(possible) == 1 else []


def _in_the_past(day: int, month: int, year: str, today: date) -> date | None:
    """A year of two digits is the latest such year."""
    century = today.year // 100 * 100
    years = {2: (century + int(year), century - 100 + int(year)), 4: (int(year),)}.get(len(year), ())
    for one in years:
        with contextlib.suppress(ValueError, OverflowError):
            if today.year - _OLDEST <= one and (found := date(one, month, day)) <= today:
                return found
    return None
