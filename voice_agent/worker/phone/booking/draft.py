"""What is known of a booking so far, and what a caller's turn changes in it, whichever question it answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import Enum, auto

from policy.slots import Service
from voice_agent.language import booking_words, person_names, spoken_times
from voice_agent.language.spoken_times import Wish
from voice_agent.language.spoken_times.wish import minute_of


class Asked(Enum):
    SERVICE = auto()
    TIME = auto()
    NAME = auto()
    OTHER = auto()


@dataclass(frozen=True)
class Draft:
    """Its times are in the line's zone."""

    service: Service | None = None
    wish: Wish = field(default_factory=Wish)
    # The times that were last put to them, and whether those still answer the wish.
    offered: tuple[datetime, ...] = ()
    offer_stands: bool = False
    start: datetime | None = None
    name: str = ""

    def after(
        self, said: str, asked: Asked, services: Sequence[Service], language: str, now: datetime
    ) -> "Draft":
        by_name = {service.name: service for service in services}
        given = person_names.name_in(said, language, self.name, asked=asked is Asked.NAME)
        name, rest = (given.text, given.rest) if given else ("", said)
        # "It's for Deep Tissue Massage" names nobody.
        if name and booking_words.service_in(name, list(by_name), language) and asked is not Asked.NAME:
            name, rest = "", said
        draft = self._with_time(rest, asked, language, now)
        service = by_name.get(booking_words.service_in(rest, list(by_name), language) or "", self.service)
        if service != self.service:
            draft = replace(draft.without_start(), service=service)
        return replace(draft, name=name or self.name)

    def wishing(self, wish: Wish) -> "Draft":
        """With what they now say about when."""
        if not wish or (self.start and not wish.shift and wish.fits(self.start)):
            return self
        fitting = list(filter(wish.fits, self.offered if self.offer_stands else ()))
        if len(fitting) == 1 and (wish.days or wish.clocks):
            return replace(self, start=fitting[0])
        last = self.without_start()
        earlier, days = last.wish, frozenset(one.date() for one in last.offered)
        # "At four" is on the day that was just spoken of.
        if len(days) == 1 and wish.minutes is not None:
            earlier = replace(earlier, days=days)
        return replace(last, wish=earlier.then(wish))

    def without_start(self) -> "Draft":
        """The time that they had chosen is what they wish for."""
        if not self.start:
            return replace(self, offer_stands=False)
        minute = minute_of(self.start)
        wish = self.wish.then(
            Wish(frozenset({self.start.date()}), minutes=frozenset({minute}), clocks=(minute,))
        )
        return replace(self, wish=wish, offered=(self.start,), offer_stands=False, start=None)

    def _with_time(self, said: str, asked: Asked, language: str, now: datetime) -> "Draft":
        near = self.start or next(iter(self.offered), None)
        wish = spoken_times.read(
            said, language, now, near=near and near.date(), answering=asked is Asked.TIME
        )
        place = spoken_times.picked(said, language, len(self.offered)) if self.offer_stands else None
        # "The third at ten" is a date, unless the third of the offers is at ten.
        if place is not None and (not wish.clocks or wish.fits_time(self.offered[place])):
            return replace(self, start=self.offered[place])
        return self.wishing(wish)
