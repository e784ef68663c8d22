"""Keys, gathered into entries: `1100#` is one thing said, however fast or slowly it is keyed."""

import asyncio
import time
from collections.abc import Callable

from voice_agent.conversation.turn_events import Activity
from voice_agent.conversation.turn_machine import TurnMachine

_PAUSE_SECONDS = 2.0
# People key a PIN in groups, and a group alone would be taken for an entry and shown to the model.
_GROUP_PAUSE_SECONDS = 4.0
_LONGEST = 32


class Keypad:
    def __init__(
        self, turns: TurnMachine, on_entry: Callable[[str, float], None], on_star: Callable[[], None]
    ) -> None:
        self._turns = turns
        self._on_entry = on_entry
        self._on_star = on_star
        self._keys = ""
        self._began = 0.0
        self._pause: asyncio.TimerHandle | None = None

    def press(self, key: str) -> None:
        if key == "*":
            self.clear()
            self._on_star()
            return
        if self._pause:
            self._pause.cancel()
        self._began = self._began if self._keys else time.monotonic()
        self._keys += key
        self._turns.mark(Activity.KEYPAD, True)
        if key == "#" or len(self._keys) >= _LONGEST:
            self._enter()
        else:
            seconds = _PAUSE_SECONDS if len(self._keys) == 1 else _GROUP_PAUSE_SECONDS
            self._pause = asyncio.get_running_loop().call_later(seconds, self._enter)

    def clear(self) -> None:
        self._keys = ""
        self._turns.mark(Activity.KEYPAD, False)
        if self._pause:
            self._pause.cancel()

    def _enter(self) -> None:
        keys = self._keys
        self.clear()
        self._on_entry(keys, self._began)
