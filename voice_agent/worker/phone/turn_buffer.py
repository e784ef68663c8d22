"""A turn, gathered from the pieces in which a recogniser gives it."""

import math
import time

from voice_agent.conversation.turn_state import TurnState
from voice_agent.language.phrases import Phrasebook
from voice_agent.language.sentences import is_unfinished
from voice_agent.models import intent

# A sentence that was left open is waited for this many times as long.
_PATIENCE = 2.5


class TurnBuffer:
    """Times are by time.monotonic."""

    def __init__(self, phrases: Phrasebook, pause_seconds: float) -> None:
        self._phrases = phrases
        self._pause_seconds = pause_seconds
        self._pieces: list[str] = []
        self._last_piece_at = 0.0
        self.began = 0.0

    def __bool__(self) -> bool:
        return bool(self._pieces)

    @property
    def text(self) -> str:
        return intent.joined(self._pieces)

    def add(self, words: str, began: float) -> None:
        self.began = self.began if self._pieces else began
        self._pieces.append(words)
        self._last_piece_at = time.monotonic()

    def follow(self, words: str, began: float) -> bool:
        """Add to the turn, or begin the next one if the pause was long enough. Whether it is the same turn."""
        if began > self._last_piece_at + self._pause():
            self.take()
        same = bool(self)
        self.add(words, began)
        return same

    def ends_at(self, state: TurnState) -> float:
        """When the turn is over, unless they go on."""
        if state.hearing or not self._pieces:
            return math.inf
        return max(self._last_piece_at, state.user.heard_out) + self._pause()

    def take(self) -> str:
        text, self._pieces = self.text, []
        return text

    def _pause(self) -> float:
        return self._pause_seconds * (_PATIENCE if is_unfinished(self.text, self._phrases) else 1)
