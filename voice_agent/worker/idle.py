"""Whether a conversation is at rest, and whether its goodbye is over."""

import asyncio
import time

# Between two stages of a turn the agent seems at rest for an instant. Rest is counted in ticks and not in
# time, so that a process which is kept from running just then is not taken to have finished.
_REST_TICKS = 3
# The line drops even if the goodbye never comes, or is talked over.
_GOODBYE_SECONDS = 20


class IdleWatch:
    def __init__(self) -> None:
        self._ticks = 0
        self._farewell_at: float | None = None

    def tick(self, *, busy: bool, farewell: asyncio.Event) -> None:
        self._ticks = 0 if busy else self._ticks + 1
        # A goodbye is taken back for the sake of a message that it promised.
        self._farewell_at = (self._farewell_at or time.monotonic()) if farewell.is_set() else None

    @property
    def goodbye_over(self) -> bool:
        return self._farewell_at is not None and (
            self._ticks > 2 * _REST_TICKS or time.monotonic() - self._farewell_at > _GOODBYE_SECONDS
        )

    def busy(self) -> bool:
        return self._ticks < _REST_TICKS or self._farewell_at is not None
