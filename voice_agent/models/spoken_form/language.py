"""The rules that languages share, and what each has to provide for them."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NamedTuple

from unicode_rbnf import RbnfEngine

Found = re.Match[str]
# A figure does not begin or end inside a word, a version, a fraction or a longer figure.
START = r"(?<![\w/])(?<!\d[.,:])"
END = r"(?![\w/]|[.,:]\d)"
_CURRENCY = r"[$€£]|USD|EUR|GBP|CHF"
_CODES = {"$": "USD", "€": "EUR", "£": "GBP"}
_HOST = r"(?:[a-z0-9-]{1,63}\.){1,6}(?:com|org|net|edu|gov|io|info|dev|app|ai|de|at|ch|uk|eu)\b"
_LINK = rf"(?<![\w.@-])(?:(?:https?://|www\.)[^\s<>]*[\w/]|{_HOST}(?:/[^\s<>]*[\w/])?)"
_PHONE = rf"{START}(?:\+|\((?=\d+\)))?\d+(?:(?:\) ?| \(| ?/ ?|[ .-])\d+)*{END}"


class Rule(NamedTuple):
    pattern: str
    # None leaves the text to the rules that follow.
    say: Callable[[Found], str | None]


class Currency(NamedTuple):
    one: str
    many: str
    one_cent: str
    cents: str


class Language(ABC):
    code: str
    months: tuple[str, ...]
    thousands_mark: str
    decimal_mark: str
    # The names of signs. That of the decimal mark is under "point", and that of a range's dash under "to".
    signs: Mapping[str, str]
    currencies: Mapping[str, Currency]
    # Alternatives of regular expressions: words that multiply an amount, and words that announce a code.
    scales: str
    code_words: str

    @cached_property
    def rules(self) -> list[tuple[re.Pattern[str], Callable[[Found], str | None]]]:
        """Where two match the same text, the earlier one has it."""
        thousands, decimal = re.escape(self.thousands_mark), re.escape(self.decimal_mark)
        figure = (
            rf"(?P<whole>[1-9]\d{{0,2}}(?:{thousands}\d{{3}}){{1,4}}|\d{{1,15}})(?:{decimal}(?P<part>\d+))?"
        )
        scale = rf"(?: (?P<scale>{self.scales})\b)?"
        rules = [
            Rule(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+", self._link),
            Rule(_LINK, self._link),
            Rule(rf"{START}(?P<year>\d{{4}})-(?P<month>\d\d)-(?P<day>\d\d){END}", self.date),
            *self.own_rules(),
            Rule(rf"(?<!\w)(?P<currency>{_CURRENCY}) ?{figure}{END}{scale}", self._money),
            Rule(rf"{START}{figure}{scale} ?(?P<currency>{_CURRENCY}|Euro)(?!\w)", self._money),
            Rule(_PHONE, self._phone_number),
            Rule(r"(?:(?<=\d)|(?<=\d[ap]m)|(?<=\d [apAP][mM]))(?:-| ?\u2013 ?)(?=[$€£]?\d)", self._range),
            Rule(r"(?<![^\s(])[-\u2212+#](?=[$€£]?\d)", self._sign),
            Rule(r"(?<=\d) ?(?:%|°[CF]?(?!\w))", lambda found: f" {self.signs[found[0].strip()]}"),
            Rule(rf"{START}{figure}{END}", self._figure),
        ]
        return [(re.compile(pattern), say) for pattern, say in rules]

    @abstractmethod
    def own_rules(self) -> list[Rule]:
        """For times, dates, ordinals and streets."""

    @abstractmethod
    def day_and_month(self, found: Found, day: int, month: str) -> str: ...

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

    def date(self, found: Found) -> str | None:
        day, month = int(found["day"]), int(found["month"])
        if month > 12:
            day, month = month, day
        if not (0 < day <= 31 and 0 < month <= 12):
            return None
        said = self.day_and_month(found, day, self.months[month - 1])
        year = int(found["year"])
        return f"{said} {self.year(year if year > 99 else 2000 + year)}"

    @cached_property
    def _engine(self) -> RbnfEngine:
        return RbnfEngine.for_language(self.code)

    def _link(self, found: Found) -> str:
        # A query or a fragment is of no use to a listener.
        address = re.sub(r"^https?://|[?#].*", "", found[0]).rstrip("/")
        parts = re.findall(r"[^\W\d_]+|.", address.replace("www.", "w w w.", 1))
        said = (self.digits(part) if part.isdecimal() else self.signs.get(part, part) for part in parts)
        return " ".join(filter(str.strip, said))

    def _money(self, found: Found) -> str:
        name = found["currency"]
        currency = self.currencies[_CODES.get(name, name[:3].upper())]
        if found["scale"] or len(found["part"] or "") > 2:
            return " ".join(
                filter(None, (self._decimal(found, found["scale"] or ""), found["scale"], currency.many))
            )
        return self.amount(self._whole(found), int((found["part"] or "").ljust(2, "0")), currency)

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
        said = ", ".join(self.digits(short) for group in groups for short in _short_groups(group))
        return f"{self.signs['+']} {said}" if written[0] == "+" else said

    def _range(self, found: Found) -> str:
        return f" {self.signs['to']} "

    def _sign(self, found: Found) -> str:
        return self.signs[found[0] if found[0] in "+#" else "minus"] + " "

    def _figure(self, found: Found) -> str:
        written, after = found[0], found.string[found.end() :]
        if written.isdecimal():
            announced = re.search(rf"(?:{self.code_words})\W{{1,2}}(?:ist? )?$", before(found))
            if (len(written) > 1 and written[0] == "0") or (len(written) > 2 and announced):
                return ", ".join(map(self.digits, _short_groups(written)))
            if re.fullmatch(r"(?:19|20)\d\d", written):
                return self.year(written)
        noun = re.match(r" (\w+)", after)
        return self._decimal(found, noun[1] if noun else "")

    def _decimal(self, found: Found, noun: str) -> str:
        if not found["part"]:
            return self.count(self._whole(found), noun)
        return f"{self.words(self._whole(found))} {self.signs['point']} {self.digits(found['part'])}"

    def _whole(self, found: Found) -> int:
        return int(found["whole"].replace(self.thousands_mark, ""))


def before(found: Found) -> str:
    """The last few words before it."""
    return found.string[max(found.start() - 30, 0) : found.start()]


def _short_groups(digits: str) -> list[str]:
    """Threes, and a four at the end rather than a digit alone."""
    groups = []
    while len(digits) > 4:
        groups.append(digits[:3])
        digits = digits[3:]
    return [*groups, digits]
