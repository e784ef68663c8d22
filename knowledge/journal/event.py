"""What most entries of a journal share."""

from datetime import UTC, datetime
from typing import Annotated, Self
from uuid import uuid4

from pydantic import BaseModel, BeforeValidator, Field

from knowledge.text import storable

Text = Annotated[str, BeforeValidator(storable)]


class Event(BaseModel, frozen=True):
    id: Text = Field(default_factory=lambda: uuid4().hex)
    at: datetime = Field(default_factory=lambda: datetime.now(UTC))

    def without_speech(self) -> Self | None:
        """What may be kept of it on a call without consent. An entry that can hold speech overrides this."""
        return self
