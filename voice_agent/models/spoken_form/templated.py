"""Times, dates and money in a language whose data has templates for them."""

import re

from voice_agent.models.spoken_form.language import END, START, Found, Language, Rule
from voice_agent.models.spoken_form.words import Currency


class Templated(Language):
    def __init__(self, code: str) -> None:
        super().__init__(code)
        assert self.data.templates, f"{code}/spoken_form.toml has no templates"
        self._say = self.data.templates

    def own_rules(self) -> list[Rule]:
        hour, minute = rf"{START}(?P<hour>2[0-4]|[01]?\d)", r"(?P<minute>[0-5]\d)"
        mark, months = rf" ?(?:{self._say.hour_mark})", "|".join(self.data.months)
        return [
            Rule(rf"{hour}(?::{minute}(?::00)?(?:{mark})?){END}", self._time),
            Rule(rf"{hour}\.{minute}{mark}{END}", self._time),
            Rule(rf"{hour} ?[hu](?: ?{minute})?{END}", self._time),
            Rule(rf"{START}0?1(?:er|[º°])?(?= (?:de )?(?i:{months})\b)", lambda found: self._say.first_day),
            *(
                Rule(rf"{START}(\d{{1,3}})(?P<ending>{ending})(?!\w)", self._ordinal)
                for ending in self._say.ordinals
            ),
            # Thousands with a space between, as in "1 500 €".
            Rule(
                rf"{START}(?<!\d )[1-9]\d{{0,2}}(?:[ \u00a0\u202f]\d{{3}})+(?:,\d\d)? ?€", self._spaced_euros
            ),
        ]

    def day_and_month(self, found: Found, day: int, month: str) -> str:
        return self._say.date.format(day=self._say.first_day if day == 1 else self.words(day), month=month)

    def with_year(self, date: str, year: str) -> str:
        return self._say.date_and_year.format(date=date, year=year)

    def at_time(self, hour: int, minute: int) -> str:
        return self._say.at_time.format(time=self._clock(hour, minute))

    def count(self, number: int, noun: str) -> str:
        if not noun or not noun.islower() or re.fullmatch(self._say.not_a_noun, noun):
            return self.words(number)
        feminine = re.fullmatch(self._say.feminine, noun) and noun not in self.data.months
        return self.words(number, self._say.feminine_rules if feminine else self._say.masculine_rules)

    def amount(self, whole: int, cents: int, currency: Currency) -> str:
        def counted(number: int, one: str, many: str) -> str:
            return f"{self.count(number, many.split()[0])} {one if number == 1 else many}"

        large, small = counted(whole, *currency[:2]), counted(cents, *currency[2:])
        if whole and cents:
            return self._say.amount.format(large=large, small=small)
        return small if cents else large

    def _spaced_euros(self, found: Found) -> str:
        whole, _, cents = re.sub(r"[^\d,]", "", found[0]).partition(",")
        return self.amount(int(whole), int(cents or 0), self.data.currencies["EUR"])

    def _ordinal(self, found: Found) -> str:
        endings = self._say.ordinals
        return self.words(
            found[1], next(endings[one] for one in endings if re.fullmatch(one, found["ending"]))
        )

    def _time(self, found: Found) -> str:
        return self._clock(int(found["hour"]), int(found["minute"] or 0))

    def _clock(self, hour: int, minute: int) -> str:
        say, hours = self._say, self.words(hour, self._say.hour_rules)
        if minute:
            return say.time.format(hour=hours, minute=self.words(minute))
        return say.hours.get(str(hour)) or say.full_hour.format(hour=hours)
