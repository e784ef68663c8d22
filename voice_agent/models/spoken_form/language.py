"""The rules that languages share, and what each has to provide for them."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NamedTuple

from unicode_rbnf import RbnfEngine

from voice_agent.models.spoken_form.words import WORDS, Currency

Found = re.Match[str]
# A figure does not begin or end inside a word, a version, a fraction or a longer figure.
START = r"(?<![\w/])(?<!\d[.,:])"
END = r"(?!\w|[.,:/]\d)"
CURRENCY_CODES = ("USD", "EUR", "GBP", "CHF", "CAD", "AUD", "BRL")
_CODES = {
    "R$": "BRL",
    "$": "USD",
    "€": "EUR",
    "£": "GBP",
    "C$": "CAD",
    "CA$": "CAD",
    "A$": "AUD",
    "AU$": "AUD",
}
_CURRENCY = "|".join(map(re.escape, ("US$", *_CODES, *CURRENCY_CODES)))
_ISO_DAY = r"(?P<year>\d{4})[-/](?P<month>\d\d)[-/](?P<day>\d\d)"
_ISO_TIME = (
    r"T(?P<hour>2[0-3]|[01]\d):(?P<minute>[0-5]\d)(?::\d\d(?:\.\d+)?)?"
    r"(?P<zone>Z|(?P<sign>[+-])(?P<hours>\d\d):?(?P<minutes>\d\d))?"
)
_YEAR = r"(?:19|20)\d\d"
_HOST = r"(?:[a-z0-9-]{1,63}\.){1,6}(?:com|org|net|edu|gov|io|info|dev|app|ai|de|at|ch|uk|eu|es|fr|it|pt|br|nl|be|mx)\b"
_LINK = rf"(?<![\w.@-])(?:(?:https?://|www\.)[^\s<>]*[\w/]|{_HOST}(?:/[^\s<>]*[\w/])?)"
_PHONE = rf"{START}(?:\+|\((?=\d+\)))?\d+(?:(?:\) ?| \(| ?/ ?|[ .-])\d+)*{END}"


class Rule(NamedTuple):
    pattern: str
    # None leaves the text to the rules that follow.
    say: Callable[[Found], str | None]


class Language(ABC):
    def __init__(self, code: str) -> None:
        self.code = code
        self.data = WORDS[code]

    @cached_property
    def rules(self) -> list[tuple[re.Pattern[str], Callable[[Found], str | None]]]:
        """Where two match the same text, the earlier one has it."""
        thousands, decimal = re.escape(self.data.thousands_mark), re.escape(self.data.decimal_mark)
        figure = rf"(?:[1-9]\d{{0,2}}(?:{thousands}\d{{3}}){{1,4}}|\d{{1,15}})(?:{decimal}\d+)?"
        scale = rf"(?P<scale>(?:{'|'.join(self.data.scales)})(?!\w))?"
        money = rf"(?P<figure>{figure})(?:[-\u2013](?P<upper>{figure}))?{scale}"
        first, second = ("month", "day") if self.data.month_first else ("day", "month")
        rules = [
            Rule(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+", self._link),
            Rule(_LINK, self._link),
            Rule(rf"{START}{_ISO_DAY}{_ISO_TIME}{END}", self._timestamp),
            Rule(rf"{START}{_ISO_DAY}{END}", self.date),
            Rule(rf"{START}(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>{_YEAR}){END}", self.date),
            Rule(rf"{START}(?<!\d-)(?P<{first}>\d\d?)-(?P<{second}>\d\d?)-(?P<year>{_YEAR}){END}", self.date),
            Rule(rf"{START}(?P<{first}>\d\d?)/(?P<{second}>\d\d?)/(?P<year>\d{{4}}|\d\d){END}", self.date),
            *self.own_rules(),
            Rule(rf"(?<!\w)(?P<currency>{_CURRENCY}) ?{money}{END}", self._money),
            Rule(rf"{START}{money} ?(?P<currency>{_CURRENCY}|Euro)(?!\w)", self._money),
            Rule(r" ?/ ?([^\W\d]+)\b", self._per),
            Rule(_PHONE, self._phone_number),
            Rule(rf"{START}(\d{{1,3}})/(\d{{1,4}}){END}", self._fraction),
            Rule(rf"{START}(?=[A-Z\d]*(?:[A-Z]\d{{3}}|\d[A-Z]+\d))[A-Z\d]{{4,20}}\b", self._spelled),
            Rule(rf"{START}\d+(?:-\d+)*{END}(?! ?[%°])", self._identifier),
            Rule(r"(?<=\S )# ?(?=[A-Za-z]\d|[A-Z]\b)|(?<=\S )# (?=\d)", self._sign),
            Rule(r"(?:(?<=\d)|(?<=\d[ap]m)|(?<=\d [apAP][mM]))(?:-| ?\u2013 ?)(?=[$€£]?\d)", self._range),
            Rule(r"(?<![^\s(])[-\u2212+#](?=[$€£]?\d)", self._sign),
            Rule(r"(?<=\d) ?(?:%|°[CF]?(?!\w))", lambda found: f" {self.data.signs[found[0].strip()]}"),
            Rule(rf"{START}{figure}{END}", self._figure),
        ]
        return [(re.compile(pattern), say) for pattern, say in rules]

    @abstractmethod
    def own_rules(self) -> list[Rule]:
        """For times, dates, ordinals and streets."""

    @abstractmethod
    def day_and_month(self, found: Found, day: int, month: str) -> str: ...

    @abstractmethod
    def at_time(self, hour: int, minute: int) -> str:
        """As it follows a date."""

    def label(self, digits: str) -> str:
        """The number of a room or a flight."""
        return self.grouped(digits)

    def scale(self, word: str, figure: str) -> str:
        """The word as it stands behind this figure."""
        return word

    def count(self, number: int, noun: str) -> str:
        """The number as it stands before this word."""
        return self.words(number)

    @abstractmethod
    def amount(self, whole: int, cents: int, currency: Currency) -> str: ...

    def words(self, number: int | str, ruleset: str = "spellout-numbering") -> str:
        said = self._engine.format_number(int(number), ruleset_names=[ruleset])
        return said.text_by_ruleset[ruleset].replace("\u00ad", "")

    def year(self, number: int | str) -> str:
        return self.words(number, "spellout-numbering-year")

    def digits(self, digits: str) -> str:
        return " ".join(map(self.words, digits))

    def grouped(self, digits: str) -> str:
        return ", ".join(self.digits(short) for group in digits.split("-") for short in _short_groups(group))

    def date(self, found: Found) -> str | None:
        day, month = int(found["day"]), int(found["month"])
        if month > 12:
            day, month = month, day
        if not (0 < day <= 31 and 0 < month <= 12):
            return None
        said = self.day_and_month(found, day, self.data.months[month - 1])
        if "year" not in found.groupdict():
            return said.rstrip(",")
        year = int(found["year"])
        return self.with_year(said, self.year(year if year > 99 else 2000 + year))

    def with_year(self, date: str, year: str) -> str:
        return f"{date} {year}"

    @cached_property
    def _engine(self) -> RbnfEngine:
        return RbnfEngine.for_language(self.code)

    def _timestamp(self, found: Found) -> str | None:
        said = [
            self.date(found),
            self.at_time(int(found["hour"]), int(found["minute"])),
            found["zone"] and "UTC",
        ]
        if offset := [self.words(part) for part in found.group("hours", "minutes") if part and int(part)]:
            said += [self.data.signs["+" if found["sign"] == "+" else "minus"], *offset]
        return " ".join(filter(None, said)) if said[0] else None

    def _link(self, found: Found) -> str:
        # A query or a fragment is of no use to a listener.
        address = re.sub(r"^https?://|[?#].*", "", found[0]).rstrip("/")
        parts = re.findall(r"[^\W\d_]+|.", address.replace("www.", "w w w.", 1))
        said = (self.digits(part) if part.isdecimal() else self.data.signs.get(part, part) for part in parts)
        return " ".join(filter(str.strip, said))

    def _money(self, found: Found) -> str:
        name = found["currency"]
        currency = self.data.currencies[_CODES.get(name, name[:3].upper())]
        scale = _named(self.data.scales, found["scale"] or "")
        figures = [figure for figure in found.group("figure", "upper") if figure]
        parts = [self._parts(figure) for figure in figures]
        to = self._range(found)
        if (
            scale
            or any(len(part) > 2 for _, part in parts)
            or (found["upper"] and not any(part for _, part in parts))
        ):
            said = to.join(self._decimal(figure, scale) for figure in figures)
            return " ".join(filter(None, (said, self.scale(scale, figures[-1]), currency.many)))
        return to.join(self.amount(whole, int(part.ljust(2, "0")), currency) for whole, part in parts)

    def _per(self, found: Found) -> str | None:
        unit = _named(self.data.units, found[1])
        is_price = re.search(rf"(?:{_CURRENCY}) ?[\d.,-]+[kKM]?$|\d ?(?:{_CURRENCY}|Euro)$", before(found))
        if is_price or (unit and re.search(r"\d(?: ?\w+)?$", before(found))):
            return f" {self.data.signs['per']} {unit or found[1]}"
        return None

    def _fraction(self, found: Found) -> str:
        if said := self.data.fractions.get(found[0]):
            return (
                f"{self.data.signs['and']} {said}" if re.search(r"(?<![\d/])\d+ $", before(found)) else said
            )
        is_score = found[2] in ("5", "10", "20", "100", "1000") and int(found[1]) <= int(found[2])
        below = self.year(found[2]) if re.fullmatch(_YEAR, found[2]) else self.words(found[2])
        return " ".join(filter(None, (self.words(found[1]), self.data.signs["out of"] * is_score, below)))

    def _spelled(self, found: Found) -> str:
        return " ".join(self.words(sign) if sign.isdecimal() else sign for sign in found[0])

    def _identifier(self, found: Found) -> str | None:
        written, lead = found[0], before(found)
        if len(written.replace("-", "")) < 3 or re.fullmatch(r"\d\d?-\d\d?", written):
            return None
        counts = re.match(self.data.counted, found.string[found.end() :])
        if (
            written.isdecimal()
            and not counts
            and re.search(rf"(?:\b(?:{self.data.label_words})\.? |# ?)$", lead)
        ):
            return self.label(written)
        if re.search(rf"(?:(?:{self.data.code_words})[.:]? #?|\b[A-Z]{{2,}}-)$", lead):
            return self.grouped(written)
        if counts or re.fullmatch(_YEAR, written):
            return None
        return (
            self.grouped(written)
            if written == "911" or re.search(rf"(?:{self.data.code_verbs}) $", lead)
            else None
        )

    def _phone_number(self, found: Found) -> str | None:
        written, groups = found[0], re.findall(r"\d+", found[0])
        digits = "".join(groups)
        marked = written[0] in "+(0"
        if len(digits) < 7 or (len(groups) > 1 and all(len(group) == 1 for group in groups)):
            return None
        quantity = (
            r"\d+0{5}|\d+\.\d+|\d{1,3}(?:[. ]\d{3})+|(?:(?:19|20)\d\d|\d+00)[ /-](?:(?:19|20)\d\d|\d+00)"
        )
        if re.fullmatch(r"0\.\d+", written) or (not marked and re.fullmatch(quantity, written)):
            return None
        if len(groups) == 1 and written.startswith("+1"):
            groups = ["1", digits[1:]]
        said = self.grouped("-".join(groups))
        return f"{self.data.signs['+']} {said}" if written[0] == "+" else said

    def _range(self, found: Found) -> str:
        return f" {self.data.signs['to']} "

    def _sign(self, found: Found) -> str:
        return self.data.signs[found[0][0] if found[0][0] in "+#" else "minus"] + " "

    def _figure(self, found: Found) -> str:
        written, after = found[0], found.string[found.end() :]
        if written.isdecimal():
            if len(written) > 1 and written[0] == "0":
                return self.grouped(written)
            if re.fullmatch(_YEAR, written):
                return self.year(written)
        noun = re.match(r" (\w+)", after)
        return self._decimal(written, noun[1] if noun else "")

    def _decimal(self, figure: str, noun: str) -> str:
        whole, part = self._parts(figure)
        return (
            f"{self.words(whole)} {self.data.signs['point']} {self.digits(part)}"
            if part
            else self.count(whole, noun)
        )

    def _parts(self, figure: str) -> tuple[int, str]:
        whole, _, part = figure.replace(self.data.thousands_mark, "").partition(self.data.decimal_mark)
        return int(whole), part


def before(found: Found) -> str:
    """The last few words before it."""
    return found.string[max(found.start() - 60, 0) : found.start()]


def _named(names: Mapping[str, str], written: str) -> str:
    return next((name for ways, name in names.items() if re.fullmatch(ways, written)), "")


def _short_groups(digits: str) -> list[str]:
    """Threes, and a four at the end rather than a digit alone."""
    groups = []
    while len(digits) > 4:
        groups.append(digits[:3])
        digits = digits[3:]
    return [*groups, digits]
