"""A call's limits in time. They go by the clock and by words, so neither a stalled model nor noise holds them off."""

import time
from collections.abc import Callable

from knowledge.sessions import EndReason
from voice_agent.runtime.settings import Settings

# A long answer, a slow model and a noisy line all look alike, and get this many times as long as silence does.
_PATIENCE = 3
# On a small machine, a local chat model can need minutes to read a call's prompt for the first time.
_LOCAL_PATIENCE = 10


class Timers:
    """They start when this is made: at the answer."""

    def __init__(self, settings: Settings, prompt: Callable[[], None], *, local_model: bool = False) -> None:
        self._patience = _LOCAL_PATIENCE if local_model else _PATIENCE
        self._settings = settings
        self._prompt = prompt
        self._answered = self._last_sign = time.monotonic()
        self._prompted = False
        self._held_since: float | None = None

    @property
    def on_hold(self) -> bool:
        return self._held_since is not None

    def heard(self) -> None:
        self._last_sign, self._prompted, self._held_since = time.monotonic(), False, None

    def hold(self) -> None:
        self._held_since = self._held_since or time.monotonic()

    def look(self, *, agent_speaks: bool, busy: bool) -> EndReason | None:
        now, settings = time.monotonic(), self._settings
        if now - self._answered > settings.call_seconds:
            return EndReason.TIME_LIMIT
        if self._held_since is not None:
            return EndReason.HOLD_LIMIT if now - self._held_since > settings.hold_seconds else None
        if agent_speaks and not self._prompted:
            self._last_sign = now
        limit = settings.silence_seconds * (self._patience if busy else 1)
        if now - self._last_sign > limit / 2 and not self._prompted:
            self._prompted = True
            self._prompt()
        return EndReason.SILENCE if now - self._last_sign > limit else None
