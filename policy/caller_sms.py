"""Whether a caller gets a confirmation by SMS. Caller id can be forged, so every number has a cap."""

from enum import StrEnum
from typing import Annotated
from uuid import UUID

from pydantic import BaseModel, Field


class SmsMode(StrEnum):
    OFF = "off"
    ASK = "ask"
    """The caller is asked, once in a call."""
    ALWAYS = "always"


class CallerSms(BaseModel, frozen=True):
    """A line's confirmations by SMS."""

    mode: SmsMode = SmsMode.OFF
    through: UUID | None = None
    """An SMS destination, whose account sends them. Null for the line's own carrier."""
    per_number: Annotated[int, Field(ge=1, le=10)] = 3
    """The most that one number gets in 24 hours."""
    per_day: Annotated[int, Field(ge=1, le=1000)] = 50
    """The most that the line sends in 24 hours."""

    def has_room(self, to_number: int, from_line: int) -> bool:
        return to_number < self.per_number and from_line < self.per_day
