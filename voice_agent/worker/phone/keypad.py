"""Keys, gathered into entries: `1100#` is one thing said, however fast or slowly it is keyed."""

import asyncio
import time
from collections.abc import Callable

_PAUSE_SECONDS = 2.0
_LONGEST = 32


class Keypad:
    def __init__(self, on_entry: Callable[[str, float], None], on_star: Callable[[], None]) -> None:
        self._on_entry = on_entry
        self._on_star = on_star
        self._keys = ""
        self._began = 0.0
        self._pause: asyncio.TimerHandle | None = None

    @property
    def under_way(self) -> bool:
        return bool(self._keys)

    def press(self, key: str) -> None:
        if key == "*":
            self.close()
            self._on_star()
            return
        if self._pause:
            self._pause.cancel()
        self._began = self._began if self._keys else time.monotonic()
        self._keys += key
        if key == "#" or len(self._keys) >= _LONGEST:
            self._enter()
        else:
            self._pause = asyncio.get_running_loop().call_later(_PAUSE_SECONDS, self._enter)

    def close(self) -> None:
        self._keys = ""
        if self._pause:
            self._pause.cancel()

    def _enter(self) -> None:
        keys, self._keys = self._keys, ""
        self._on_entry(keys, self._began)
