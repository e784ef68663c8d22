"""Which of the free times a caller is offered."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import groupby
from typing import NamedTuple

from voice_agent.language.spoken_times import Shift, Wish
from voice_agent.language.spoken_times.wish import minute_of

# More cannot be kept in mind on the phone.
_MOST = 3
_APART = timedelta(hours=1)


class Offer(NamedTuple):
    times: tuple[datetime, ...]
    # False if nothing is free when they asked, and these are the nearest.
    as_wished: bool = True


def offer(free: Sequence[datetime], wish: Wish, before: Sequence[datetime] = ()) -> Offer:
    """All times are local and in order. `before` are those that "later" and "earlier" count from."""
    free = [one for one in free if one.date() not in wish.not_days]
    if wish.shift and before:
        return _shifted(free, wish, before)
    if fitting := list(filter(wish.fits, free)):
        if wish.clocks:
            first_day = [one for one in fitting if one.date() == fitting[0].date()]
            return Offer((min(first_day, key=lambda one: wish.clocks.index(minute_of(one))),))
        return Offer(_on_several_days(fitting) if len(wish.days or ()) > 1 else _spread(fitting))
    that_day = list(filter(wish.fits_day, free))
    if that_day and wish.clocks:
        nearest = sorted(that_day, key=lambda one: (one.date(), abs(minute_of(one) - wish.clocks[0])))
        return Offer(tuple(sorted(nearest[:_MOST])), as_wished=False)
    onwards = [one for one in free if not wish.days or one.date() >= min(wish.days)]
    at_that_time = list(filter(wish.fits_time, onwards))
    return Offer(_spread(at_that_time or that_day or onwards) or _spread(reversed(free)), as_wished=False)


def _shifted(free: list[datetime], wish: Wish, before: Sequence[datetime]) -> Offer:
    days = {one.date() for one in before}
    if wish.shift is Shift.OTHER_DAY:
        others = [one for one in free if one.date() > max(days)] or [
            one for one in free if one.date() not in days
        ]
        return Offer(_on_several_days(list(filter(wish.fits, others)) or others))
    if wish.shift is Shift.EARLIER:
        earlier = _spread(one for one in reversed(free) if one < before[0])
        return Offer(earlier) if earlier else Offer(tuple(one for one in before if one in free), False)
    later = [one for one in free if one > before[-1]]
    if len(days) > 1:
        # To nine o'clock on three days, "later" is later in the day.
        latest = max(map(minute_of, before)) + _APART.seconds // 60
        if in_the_day := [one for one in free if one.date() in days and minute_of(one) >= 2 * 60 + latest]:
            return Offer(_on_several_days(in_the_day))
    that_day = [one for one in later if one.date() == before[-1].date()]
    if that_day:
        return Offer(_spread([one for one in that_day if one - before[-1] >= _APART] or that_day))
    if later:
        return Offer(offer(later, replace(wish, days=None, clocks=(), shift=None)).times, as_wished=False)
    return Offer(tuple(one for one in before if one in free), as_wished=False)


def _spread(times: Iterable[datetime]) -> tuple[datetime, ...]:
    """The first ones that are an hour apart, since 2:00, 2:15 and 2:30 are hardly a choice."""
    chosen: list[datetime] = []
    for one in times:
        if len(chosen) < _MOST and (not chosen or abs(one - chosen[-1]) >= _APART):
            chosen.append(one)
    return tuple(sorted(chosen))


def _on_several_days(times: Sequence[datetime]) -> tuple[datetime, ...]:
    firsts = [next(of_day) for _, of_day in groupby(times, datetime.date)]
    return tuple(firsts[:_MOST]) if len(firsts) > 1 else _spread(times)
