"""The URL that a line asks for variables when a call starts. It is stored encrypted, with the line's credentials."""

from datetime import datetime

from pydantic import BaseModel, Field


class StartHook(BaseModel, frozen=True):
    # Empty if the line has none.
    url: str = Field("", repr=False)
    secret: str = Field("", repr=False)
    # The one before, which also signs until then, so that the receiver can change over.
    old_secret: str = Field("", repr=False)
    old_secret_until: datetime | None = None
    # The URL was given through the API.
    public_only: bool = False

    def secrets(self, now: datetime) -> list[str]:
        overlap = self.old_secret_until is not None and now < self.old_secret_until
        return [self.secret, *([self.old_secret] if overlap else [])]
