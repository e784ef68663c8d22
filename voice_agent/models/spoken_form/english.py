"""Times, dates, money and streets in English."""

import re

from voice_agent.models.spoken_form.language import END, START, Currency, Found, Language, Rule, before

_STREETS = {
    "St": "Street", "Ave": "Avenue", "Rd": "Road", "Blvd": "Boulevard", "Dr": "Drive", "Ln": "Lane",
    "Ct": "Court", "Pl": "Place", "Hwy": "Highway", "Pkwy": "Parkway", "Sq": "Square", "Way": "Way",
}  # fmt: skip
_COMPASS = {"N": "North", "S": "South", "E": "East", "W": "West"}
_FLATS = {"Apt": "Apartment", "Ste": "Suite"}
# The full stop of an abbreviation is kept where it also ends the sentence.
_STOP = r"(?:\.(?=,| [a-z\d]))?"
_HALF_DAY = rf" ?(?P<half>[apAP])(?:[mM]\b|\.[mM]\b{_STOP})"
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?"


class English(Language):
    code = "en"
    months = (
        "January", "February", "March", "April", "May", "June",
        "July", "August", "September", "October", "November", "December",
    )  # fmt: skip
    thousands_mark, decimal_mark = ",", "."
    scales = "thousand|million|billion|trillion"
    code_words = r"(?i:\b(?:code|pin|zip|extension|ext|reference))|, [A-Z]{2}"

    def __init__(self) -> None:
        self.signs = {
            ".": "dot", "@": "at", "/": "slash", "-": "dash", "_": "underscore", ":": "colon", "+": "plus",
            "#": "number", "%": "percent", "°": "degrees", "°C": "degrees Celsius", "°F": "degrees Fahrenheit",
            "point": "point", "to": "to", "minus": "minus",
        }  # fmt: skip
        self.currencies = {
            "USD": Currency("dollar", "dollars", "cent", "cents"),
            "EUR": Currency("euro", "euros", "cent", "cents"),
            "GBP": Currency("pound", "pounds", "penny", "pence"),
            "CHF": Currency("franc", "francs", "centime", "centimes"),
        }

    def own_rules(self) -> list[Rule]:
        month = rf"(?P<month>{'|'.join(self.months)}|Sept|{'|'.join(name[:3] for name in self.months)})\b"
        kinds = "|".join([*_STREETS.values(), *_STREETS])
        street = r"(?:(?P<side>[NSEW])\.? )?(?P<name>(?:(?:[A-Z][a-z]+|\d{1,3}(?:st|nd|rd|th)) ){1,2})"
        return [
            Rule(rf"{START}(?P<month>\d\d?)/(?P<day>\d\d?)/(?P<year>\d{{4}}|\d\d){END}", self.date),
            Rule(rf"{START}(?P<hour>1[0-2]|0?[1-9])(?:[:.](?P<minute>[0-5]\d))?{_HALF_DAY}", self._time),
            Rule(
                rf"{START}(?P<hour>2[0-3]|[01]?\d):(?P<minute>[0-5]\d)(?::00)?{END}(?: o'clock)?", self._time
            ),
            Rule(rf"{START}(?P<house>\d{{1,5}}) {street}(?P<kind>{kinds})\b{_STOP}", self._street),
            Rule(r"\b(Apt|Ste)\b\.?(?= #?\d)", lambda found: _FLATS[found[1]]),
            Rule(rf"\b{month}\.? {_DAY}{END}", self._month_first),
            Rule(rf"{START}{_DAY} (?:of )?{month}", self._day_first),
            Rule(rf"{START}(\d{{1,9}})(?:st|nd|rd|th)\b", lambda found: self._ordinal(found[1])),
        ]

    def day_and_month(self, found: Found, day: int, month: str) -> str:
        return f"{month} {self._ordinal(day)},"

    def amount(self, whole: int, cents: int, currency: Currency) -> str:
        large = f"{self.words(whole)} {currency.one if whole == 1 else currency.many}"
        small = f"{self.words(cents)} {currency.one_cent if cents == 1 else currency.cents}"
        return f"{large} and {small}" if whole and cents else small if cents else large

    def _ordinal(self, number: int | str) -> str:
        return self.words(number, "spellout-ordinal")

    def _pair(self, number: int) -> str:
        return f"oh {self.words(number)}" if number < 10 else self.words(number)

    def _time(self, found: Found) -> str:
        hour, minute, half = int(found["hour"]), int(found["minute"] or 0), found.groupdict().get("half")
        explained = re.match(r" (?:in the|at night)", found.string[found.end() :])
        if not half and not explained and not 0 < hour <= 12:
            if not hour and not minute:
                return "midnight"
            half = "P" if hour else "A"
        minutes = self._pair(minute) if minute else "" if half else "o'clock"
        return " ".join(filter(None, (self.words(hour % 12 or 12), minutes, half and f"{half.upper()}M")))

    def _month(self, found: Found) -> str:
        return next(name for name in self.months if name.startswith(found["month"]))

    def _month_first(self, found: Found) -> str:
        return f"{self._month(found)} {self._ordinal(found['day'])}"

    def _day_first(self, found: Found) -> str:
        article = "" if before(found).lower().endswith("the ") else "the "
        return f"{article}{self._ordinal(found['day'])} of {self._month(found)}"

    def _street(self, found: Found) -> str:
        house = found["house"]
        hundreds, rest = divmod(int(house), 100)
        if len(house) == 5:
            number = self.digits(house)
        elif hundreds and rest:
            number = f"{self.words(hundreds)} {self._pair(rest)}"
        else:
            number = f"{self.words(hundreds)} hundred" if hundreds % 10 else self.words(house)
        name = re.sub(r"(\d+)\w\w", lambda ordinal: self._ordinal(ordinal[1]), found["name"]).strip()
        kind = _STREETS.get(found["kind"], found["kind"])
        return " ".join(filter(None, (number, _COMPASS.get(found["side"]), name, kind)))
