"""What a line's owner counts as urgent, and how often they are told of it."""

from collections.abc import Collection, Mapping
from datetime import timedelta
from enum import StrEnum
from typing import Annotated, Literal, NamedTuple
from uuid import UUID

from pydantic import BaseModel, Field, StringConstraints

from policy.intake import key_of

# First notifications in an hour. An item past these waits for its line's next repeat.
FROM_ONE_NUMBER, ON_ONE_LINE = 3, 12
# A line's own interval holds for so many notifications. Then they are hourly, and past the second figure daily.
_AT_INTERVAL, _HOURLY = 8, 32
_MOST = 200
MINUTES = range(2, 24 * 60 + 1)

ItemKind = Literal["message", "missed_call", "failed_transfer", "booking", "question"]
_Words = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80, pattern=r"^[^\x00-\x1f]*$")
]


class Ground(StrEnum):
    """The kind of rule that made an item urgent."""

    WORD = "word"
    ANSWER = "answer"
    CONTACT = "contact"
    KIND = "kind"


class UrgentAnswer(BaseModel, frozen=True):
    field: _Words
    """The name of one of the line's intake fields."""
    value: _Words
    """`yes`, `no`, or one of its choices."""


class UrgencyRules(BaseModel, frozen=True):
    # Whether "urgent", "emergency" and the like count, in each of the line's languages.
    usual_words: bool = False
    words: Annotated[tuple[_Words, ...], Field(max_length=_MOST)] = ()
    kinds: tuple[ItemKind, ...] = ()
    # By id, so that erasing a contact leaves no name here.
    contacts: Annotated[tuple[UUID, ...], Field(max_length=_MOST)] = ()
    answers: Annotated[tuple[UrgentAnswer, ...], Field(max_length=_MOST)] = ()
    repeat_minutes: Annotated[int, Field(ge=MINUTES[0], le=MINUTES[-1])] = 15


class Facts(NamedTuple):
    """Of an item, from what is stored of its call."""

    # A message that was left after an unanswered transfer is both.
    kinds: Collection[str]
    contact_id: UUID | None
    answers: Collection[tuple[str, str]]
    has_urgent_word: bool


def ground(rules: UrgencyRules, facts: Facts) -> Ground | None:
    """None if it is not urgent."""
    given = {(key_of(name), value.casefold()) for name, value in facts.answers}
    holds: Mapping[Ground, bool] = {
        Ground.KIND: any(kind in rules.kinds for kind in facts.kinds),
        Ground.CONTACT: facts.contact_id in rules.contacts,
        Ground.ANSWER: any((key_of(one.field), one.value.casefold()) in given for one in rules.answers),
        Ground.WORD: facts.has_urgent_word,
    }
    return next((one for one, held in holds.items() if held), None)


def may_send_at_once(from_number: int, on_line: int) -> bool:
    """Given how many were sent at once in the last hour."""
    return from_number < FROM_ONE_NUMBER and on_line < ON_ONE_LINE


def wait_after(times_sent: int, rules: UrgencyRules) -> timedelta:
    """It never gives up, but one call cannot keep a phone ringing through a holiday."""
    floor = 0 if times_sent < _AT_INTERVAL else 60 if times_sent < _HOURLY else 24 * 60
    return timedelta(minutes=max(rules.repeat_minutes, floor))
