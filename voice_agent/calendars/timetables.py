"""A line's hours together with its zone and public holidays. `holidays` is imported only for a line that has some."""

import re
import unicodedata
from collections.abc import Mapping
from datetime import date, datetime
from functools import lru_cache
from zoneinfo import ZoneInfo

from policy.errors import InvalidInputError
from policy.hours import Hours, Timetable


def timetable_of(hours: Hours, account_zone: str, now: datetime) -> Timetable:
    """The first one with holidays takes long enough to be heard, so a call asks for it in a thread."""
    closed = _holidays(hours.holidays, now.year) if hours.holidays else {}
    return Timetable(hours, ZoneInfo(hours.time_zone or account_zone), closed)


def holiday_place(given: str) -> str:
    """The code of a country or a region, from "de-by", "DE Bayern", "Germany" or "UK, Scotland"."""
    import holidays  # noqa: PLC0415
    from holidays.registry import COUNTRIES  # noqa: PLC0415

    codes = {_plain(name): names[1] for names in COUNTRIES.values() for name in names} | {"uk": "GB"}
    country, region = given, ""
    if _plain(given) not in codes:
        country, region, *_ = (*re.split(r"\s*[-,/_]\s*|\s+(?=\S+$)", given.strip(), maxsplit=1), "")
    if not (code := codes.get(_plain(country))):
        raise InvalidInputError(
            f"No public holidays are known for {given[:40]!r}.",
            "Give a country's code, such as US, or DE-BY with a region.",
        )
    if not region:
        return code
    known = holidays.country_holidays(code)
    regions = {_plain(name): short for name, short in known.subdivisions_aliases.items()}
    if found := (regions | {_plain(short): short for short in known.subdivisions}).get(_plain(region)):
        return f"{code}-{found}"
    raise InvalidInputError(
        f"{code} has no region {region[:40]!r}.",
        f"Choose from: {', '.join(known.subdivisions)}." if known.subdivisions else f"Give {code} alone.",
    )


def regions_of(place: str) -> tuple[str, ...]:
    """Those that a country has, if none was chosen."""
    import holidays  # noqa: PLC0415

    return () if "-" in place else tuple(holidays.country_holidays(place).subdivisions)


@lru_cache(maxsize=64)
def _holidays(place: str, year: int) -> Mapping[date, str]:
    import holidays  # noqa: PLC0415

    country, _, region = place.partition("-")
    return dict(holidays.country_holidays(country, region or None, years=range(year - 1, year + 3)))


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold())))
