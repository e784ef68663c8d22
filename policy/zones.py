"""Time zones that are written as an offset from UTC."""

import re

from policy.errors import InvalidInputError

_OFFSET = re.compile(r"(?:utc|gmt)?(\+|-|\N{MINUS SIGN}|plus|minus)([0-9]{1,2})(?:[:.]?([0-5][0-9]))?")
# The database has a zone for each whole hour only. These places keep their offset all year.
_BY_MINUTES = {
    -570: "Pacific/Marquesas",
    0: "UTC",
    210: "Asia/Tehran",
    270: "Asia/Kabul",
    330: "Asia/Kolkata",
    345: "Asia/Kathmandu",
    390: "Asia/Yangon",
    525: "Australia/Eucla",
    570: "Australia/Darwin",
}


def of_offset(written: str) -> str | None:
    """GMT+1 is an hour ahead of UTC, which the database calls Etc/GMT-1. None if it is no offset."""
    if not (found := _OFFSET.fullmatch("".join(written.lower().split()))):
        return None
    sign = 1 if found[1] in ("+", "plus") else -1
    minutes = sign * (60 * int(found[2]) + int(found[3] or 0))
    if minutes in _BY_MINUTES:
        return _BY_MINUTES[minutes]
    if minutes % 60 or not -12 <= minutes // 60 <= 14:
        raise InvalidInputError(
            f"No time zone is {written.strip()} all year.", "Give a place, such as Europe/Berlin."
        )
    return f"Etc/GMT{-minutes // 60:+d}"


def shown(zone: str) -> str:
    """With the sign that people mean."""
    found = re.fullmatch(r"Etc/GMT([+-][0-9]+)", zone)
    return f"UTC{-int(found[1]):+d}" if found else zone
