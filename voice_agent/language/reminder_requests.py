"""Reads "Remind me tomorrow at nine to call the bank", for a model that cannot fill in a tool's arguments."""

import contextlib
import re
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from policy import times
from policy.errors import InvalidInputError

_REQUEST = re.compile(
    r"(?:(?:hey|ok|okay|and|also|please|(?:can|could|would|will) you),? )*(?P<before>(?:\S+ ){0,6}?)"
    r"(?:remind me|set (?:a|another) reminder),? (?P<rest>.+?)(?:,? please)?[.!?]*",
    re.IGNORECASE,
)
_JOINING = re.compile(r"(?:to|about|that|of) (.+)", re.IGNORECASE)
_LONGEST = 500


class Request(NamedTuple):
    text: str
    at: str


def read(said: str, now: datetime, zone: ZoneInfo) -> Request | None:
    """None unless it has one time, before or behind what to be reminded of."""
    found = _REQUEST.fullmatch(" ".join(said.split())) if len(said) <= _LONGEST else None
    if not found or re.search(r"\b(?:every|each|daily|weekly)\b", said, re.IGNORECASE):
        return None
    words = found["rest"].split()
    # The longest time first, so that "tomorrow at nine" is not taken for "at nine".
    cuts = [(head, tail) for head in range(len(words)) for tail in range(head + 1, len(words) + 1)]
    for head, tail in sorted(cuts, key=lambda cut: cut[1] - cut[0]):
        at = (
            " ".join([*found["before"].split(), *words[:head], *words[tail:]]).removeprefix("for ").strip(",")
        )
        what = _JOINING.fullmatch(" ".join(words[head:tail]).strip(","))
        # A bare number, as in "to book room 9", is no time.
        if what and re.search(r"\s|[:apm]", at):
            with contextlib.suppress(InvalidInputError):
                times.moment(at, now, zone, guess=True)
                return Request(what[1], at)
    return None
