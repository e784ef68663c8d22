"""Times, dates, money and streets in English.

03/05/2026 and 03-05-2026 have the month first, and 03.05.2026 the day. 3/4 is a date behind "on", "due" or a
weekday, and otherwise a fraction. A number is an identifier if the words around it say so, and otherwise a
quantity.
"""

import re

from voice_agent.models.spoken_form.language import END, START, Found, Language, Rule, before
from voice_agent.models.spoken_form.words import Currency

_STREETS = {
    "St": "Street", "Ave": "Avenue", "Rd": "Road", "Blvd": "Boulevard", "Dr": "Drive", "Ln": "Lane",
    "Ct": "Court", "Pl": "Place", "Hwy": "Highway", "Pkwy": "Parkway", "Sq": "Square", "Way": "Way",
}  # fmt: skip
_COMPASS = {"N": "North", "S": "South", "E": "East", "W": "West"}
_FLATS = {"Apt": "Apartment", "Ste": "Suite"}
# The full stop of an abbreviation is kept where it also ends the sentence.
_STOP = r"(?:\.(?=,| [a-z\d]))?"
_HALF_DAY = rf" ?(?P<half>[apAP])(?:[mM]\b|\.[mM]\b{_STOP})"
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?i:st|nd|rd|th)?"
_STREET_KINDS = "|".join([*_STREETS.values(), *_STREETS])
# "2490 hospital drive" is an address, and "120 minute drive" and "200 meters down the road" are not.
_STREET_AHEAD = (
    r"(?i:(?: (?!(?:the|an?|on|in|of|to|per|for|and|by|at|one|each|either|people|dollars?|euros?|minutes?|miles?"
    r"|met(?:er|re)s?|km|feet|foot|yards?|gb)\b)\w+)"
    rf"{{1,4}} (?:{_STREET_KINDS}|circle|plaza|terrace|expressway|real)\b)"
)


class English(Language):
    def own_rules(self) -> list[Rule]:
        month = rf"(?P<month>{'|'.join(self.data.months)}|Sept|{'|'.join(name[:3] for name in self.data.months)})\b"
        street = r"(?:(?P<side>[NSEW])\.? )?(?P<name>(?:(?:[A-Z][a-z]+|\d{1,3}(?:st|nd|rd|th)) ){1,2})"
        return [
            Rule(rf"{START}(?P<month>\d\d?)/(?P<day>\d\d?){END}", self._date_without_year),
            Rule(rf"{START}(?P<hour>1[0-2]|0?\d)(?:[:.](?P<minute>[0-5]\d))?{_HALF_DAY}", self._time),
            Rule(
                rf"{START}(?P<hour>2[0-3]|[01]?\d):(?P<minute>[0-5]\d)(?::00)?{END}(?: o'clock)?", self._time
            ),
            Rule(
                rf"{START}(?P<house>\d{{1,5}}(?:-0\d)?) {street}(?P<kind>{_STREET_KINDS})\b{_STOP}",
                self._street,
            ),
            Rule(r"\b(Apt|Ste)\b\.?(?= #? ?[A-Z]?\d)", lambda found: _FLATS[found[1]]),
            Rule(rf"(?<![$€£]){START}(?<!\d[ -])\d{{3,5}}(?:-\d\d)?{END}", self._in_address),
            Rule(rf"\b{month}\.? {_DAY}{END}", self._month_first),
            Rule(rf"{START}{_DAY} (?:of )?{month}", self._day_first),
            Rule(rf"{START}(\d{{1,9}})(?i:st|nd|rd|th)\b", lambda found: self._ordinal(found[1])),
        ]

    def day_and_month(self, found: Found, day: int, month: str) -> str:
        return f"{month} {self._ordinal(day)},"

    def amount(self, whole: int, cents: int, currency: Currency) -> str:
        large = f"{self.words(whole)} {currency.one if whole == 1 else currency.many}"
        small = f"{self.words(cents)} {currency.one_cent if cents == 1 else currency.cents}"
        return f"{large} and {small}" if whole and cents else small if cents else large

    def at_time(self, hour: int, minute: int) -> str:
        return f"at {self._clock(hour, minute, 'A' if hour < 12 else 'P')}"

    def label(self, digits: str) -> str:
        if len(digits) > 4 or digits[0] == "0":
            return self.grouped(digits)
        hundreds, rest = divmod(int(digits), 100)
        if hundreds and rest:
            return f"{self.words(hundreds)} {self._pair(rest)}"
        return f"{self.words(hundreds)} hundred" if hundreds % 10 else self.words(digits)

    def _date_without_year(self, found: Found) -> str | None:
        lead = before(found).lower()
        dated = re.search(r"\b(?:on|due|dated?|(?:mon|tues|wednes|thurs|fri|satur|sun)day),?(?: is)? $", lead)
        bounded = re.search(r"\b(?:by|until|till|from|through|since|before|after) $|/\d+(?:-| to )$", lead)
        # Sixteenths are of an inch.
        only_a_day = int(found["month"]) <= 12 < int(found["day"]) != 16
        measured = re.match(r" (?:of|inch|cup|mile|hour)", found.string[found.end() :])
        is_date = dated or (bounded and found[0] not in self.data.fractions) or only_a_day
        is_score = re.search(r"\b(?:scored?|got|rated) $", lead)
        return self.date(found) if is_date and not (measured or is_score or found[0] == "24/7") else None

    def _in_address(self, found: Found) -> str | None:
        lead, rest = before(found), found.string[found.end() :]
        at_place = re.search(r"(?i)\b(?:at|address is:?) $", lead) and re.match(r",? [A-Z][a-z]", rest)
        if at_place or re.match(_STREET_AHEAD, rest):
            return " ".join(map(self._house, found[0].split("-")))
        is_postcode = re.search(r", (?:[A-Z][a-z]+ (?:of )?){1,3}$", lead) and not re.match(
            self.data.counted, rest
        )
        return self.grouped(found[0]) if is_postcode and re.fullmatch(r"\d{5}", found[0]) else None

    def _house(self, digits: str) -> str:
        return self.digits(digits) if len(digits) == 5 else self.label(digits)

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
        return self._clock(hour, minute, half)

    def _clock(self, hour: int, minute: int, half: str | None) -> str:
        minutes = self._pair(minute) if minute else "" if half else "o'clock"
        return " ".join(filter(None, (self.words(hour % 12 or 12), minutes, half and f"{half.upper()}M")))

    def _month(self, found: Found) -> str:
        return next(name for name in self.data.months if name.startswith(found["month"]))

    def _month_first(self, found: Found) -> str:
        return f"{self._month(found)} {self._ordinal(found['day'])}"

    def _day_first(self, found: Found) -> str:
        article = "" if before(found).lower().endswith("the ") else "the "
        return f"{article}{self._ordinal(found['day'])} of {self._month(found)}"

    def _street(self, found: Found) -> str:
        number = " ".join(map(self._house, found["house"].split("-")))
        name = re.sub(r"(\d+)\w\w", lambda ordinal: self._ordinal(ordinal[1]), found["name"]).strip()
        kind = _STREETS.get(found["kind"], found["kind"])
        return " ".join(filter(None, (number, _COMPASS.get(found["side"]), name, kind)))
