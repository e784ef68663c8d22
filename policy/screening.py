"""What a line does with a call, by the number that it shows. A number routes a call, and unlocks nothing."""

from collections.abc import Collection
from enum import StrEnum
from typing import Annotated, NamedTuple
from uuid import UUID

from pydantic import BaseModel, Field

# At the end of a refused number, it stands for any further digits.
ANY_DIGITS = "*"


class Handling(StrEnum):
    ANSWER = "answer"
    PUT_THROUGH = "put_through"
    MESSAGE_ONLY = "message_only"
    # Answered, told why in one sentence, and hung up on.
    TURN_AWAY = "turn_away"
    LEAVE_UNANSWERED = "leave_unanswered"


class WithheldCalls(StrEnum):
    """What a caller gets who shows no number."""

    ANSWER = "answer"
    MESSAGE = "message"
    REFUSE = "refuse"

    @property
    def handling(self) -> Handling:
        return {
            WithheldCalls.ANSWER: Handling.ANSWER,
            WithheldCalls.MESSAGE: Handling.MESSAGE_ONLY,
            WithheldCalls.REFUSE: Handling.TURN_AWAY,
        }[self]


class Screening(BaseModel, frozen=True):
    # The ids of contacts who are put through without a question.
    straight_through: Annotated[tuple[UUID, ...], Field(max_length=500)] = ()
    # The name of the line's transfer list that they ring. None for its first.
    ring: str | None = None
    # In E.164, or the start of such a number and ANY_DIGITS.
    refused: Annotated[tuple[str, ...], Field(max_length=2000)] = ()
    withheld: WithheldCalls = WithheldCalls.ANSWER
    end_silent_calls: bool = True
    end_sales_calls: bool = True


class Screened(NamedTuple):
    handling: Handling
    reason: str


def screen(rules: Screening, number: str | None, contact_ids: Collection[UUID]) -> Screened:
    """The narrower rule wins: a refused number, then a contact. A refused prefix is for strangers."""
    if number is None:
        return Screened(rules.withheld.handling, "The number is withheld.")
    if number in rules.refused:
        return Screened(Handling.LEAVE_UNANSWERED, "The line refuses this number.")
    if any(one in rules.straight_through for one in contact_ids):
        return Screened(Handling.PUT_THROUGH, "This contact goes straight through.")
    if not contact_ids:
        for entry in rules.refused:
            if entry.endswith(ANY_DIGITS) and number.startswith(prefix := entry.removesuffix(ANY_DIGITS)):
                return Screened(Handling.LEAVE_UNANSWERED, f"The line refuses numbers that begin {prefix}.")
    return Screened(Handling.ANSWER, "No rule is about this number.")
