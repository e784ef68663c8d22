"""Holds a streaming recogniser to the speech that the voice detector found."""

import asyncio
import time
from collections.abc import Callable

# The detector calls speech over later than a recogniser may.
_LAG_SECONDS = 1.0
_WORDS_SECONDS = 3.0
_COUGH_SECONDS = 1.8


class StreamWatch:
    def __init__(self, on_busy: Callable[[bool], None], on_unheard: Callable[[], None]) -> None:
        """`on_busy` is told whether speech has ended whose last words are still to come, and `on_unheard` of
        speech, longer than a cough, for which no word came.
        """
        self._on_busy = on_busy
        self._on_unheard = on_unheard
        self._began = self._words_at = self._wordless_seconds = 0.0
        self._due: asyncio.TimerHandle | None = None

    def speech_began(self) -> None:
        self._began = time.monotonic()

    def speech_ended(self) -> None:
        now = time.monotonic()
        if self._words_at < self._began:
            self._wordless_seconds += now - self._began
        if self._words_at < max(self._began, now - _LAG_SECONDS):
            self.stop_waiting()
            self._due = asyncio.get_running_loop().call_later(_WORDS_SECONDS, self._overdue)
            self._on_busy(True)

    def words_came(self) -> None:
        self._words_at, self._wordless_seconds = time.monotonic(), 0.0
        self.stop_waiting()

    def stop_waiting(self) -> None:
        if self._due:
            self._due.cancel()
        self._due = None
        self._on_busy(False)

    def _overdue(self) -> None:
        seconds, self._wordless_seconds = self._wordless_seconds, 0.0
        self.stop_waiting()
        if seconds > _COUGH_SECONDS:
            self._on_unheard()
