"""Times, dates, money and streets in German."""

import re

from voice_agent.models.spoken_form.language import END, START, Found, Language, Rule, before
from voice_agent.models.spoken_form.words import Currency

# Words behind which a number with a full stop is an ordinal: those that make it end in -en, and in -e.
BEFORE_OBLIQUE_ORDINAL = "am|vom|zum|zur|im|beim|dem|den|des"
BEFORE_PLAIN_ORDINAL = "der|die|das"
_FEMININE = re.compile(r"(?:e|ung|heit|keit|ion|Person|Nacht|Nachricht|Mail)$")


class German(Language):
    def own_rules(self) -> list[Rule]:
        day, hour = rf"{START}(?P<day>3[01]|[12]\d|0?[1-9])\.", rf"{START}(?P<hour>2[0-4]|[01]?\d)"
        return [
            Rule(rf"{day}(?P<month>\d\d?)\.(?P<year>\d{{4}}|\d\d){END}", self.date),
            Rule(rf"{hour}(?:[:.](?P<minute>[0-5]\d))? Uhr\b", self._time),
            Rule(rf"{hour}:(?P<minute>[0-5]\d){END}", self._time),
            Rule(rf"{day}(?P<month>1[0-2]|0?[1-9])\.(?!\d)", self._day),
            Rule(rf"{day} ?(?P<month>{'|'.join(self.data.months)})\b", self._day),
            Rule(rf"{START}(\d{{1,3}})\.(?= \w)", self._ordinal_behind_article),
            Rule(r"(?<=[Ss]tr)\.(?= \d)", lambda found: "aße"),
            Rule(r"\bNr\.(?= ?\d)", lambda found: "Nummer"),
            Rule(r"(?<=, )\d{5}(?= [A-ZÄÖÜ])", lambda found: self.digits(found[0])),
        ]

    def day_and_month(self, found: Found, day: int, month: str) -> str:
        return f"{self._ordinal(found, day)} {month}"

    def count(self, number: int, noun: str) -> str:
        if number != 1 or not noun[:1].isupper():
            return self.words(number)
        return "eine" if _FEMININE.search(noun) else "ein"

    def amount(self, whole: int, cents: int, currency: Currency) -> str:
        if cents and not whole:
            return f"{self.count(cents, 'Cent')} {currency.cents}"
        return f"{self.count(whole, 'Euro')} {currency.many} {self.words(cents) if cents else ''}".strip()

    def scale(self, word: str, figure: str) -> str:
        return f"{word.removesuffix('e')}en" if word.istitle() and figure != "1" else word

    def at_time(self, hour: int, minute: int) -> str:
        return f"um {self._clock(hour, minute)}"

    def _time(self, found: Found) -> str:
        return self._clock(int(found["hour"]), int(found["minute"] or 0))

    def _clock(self, hour: int, minute: int) -> str:
        return f"{self.count(hour, 'Uhr')} Uhr {self.words(minute) if minute else ''}".strip()

    def _day(self, found: Found) -> str:
        month = self.data.months[int(found["month"]) - 1] if found["month"].isdecimal() else found["month"]
        return self.day_and_month(found, int(found["day"]), month)

    def _ordinal_behind_article(self, found: Found) -> str | None:
        articles = f"{BEFORE_OBLIQUE_ORDINAL}|{BEFORE_PLAIN_ORDINAL}"
        return self._ordinal(found, int(found[1])) if _follows(found, articles) else None

    def _ordinal(self, found: Found, number: int) -> str:
        if _follows(found, f"{BEFORE_OBLIQUE_ORDINAL}|bis|ab|seit|(?:in|an|auf|mit|von|bei) der"):
            return self.words(number, "spellout-ordinal-n")
        plain = _follows(found, BEFORE_PLAIN_ORDINAL)
        return self.words(number, "spellout-ordinal" if plain else "spellout-ordinal-r")


def _follows(found: Found, words: str) -> bool:
    return bool(re.search(rf"\b(?:{words}) $", before(found), re.IGNORECASE))
