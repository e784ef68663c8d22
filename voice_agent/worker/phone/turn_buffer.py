"""A turn, gathered from the pieces in which a recogniser gives it."""

import math
import time

from voice_agent.conversation.turn_detection import HESITATION_SECONDS
from voice_agent.conversation.turn_state import TurnState
from voice_agent.language.current import CurrentLanguage
from voice_agent.language.phrases import Phrasebook
from voice_agent.language.sentences import Ending, ending
from voice_agent.models import intent

# A sentence that was left open is waited for this many times as long.
_PATIENCE = 2.5
# Words come within this long of their sound's end.
_WORDS_SECONDS = 3


class TurnBuffer:
    """Times are by time.monotonic."""

    def __init__(self, language: CurrentLanguage | Phrasebook, pause_seconds: float) -> None:
        """With a phrasebook, it keeps to that language."""
        self._language = CurrentLanguage(language.code) if isinstance(language, Phrasebook) else language
        self._pause_seconds = pause_seconds
        self._pieces: list[str] = []
        self._last_piece_began = self._last_piece_at = 0.0
        self.began = 0.0

    def __bool__(self) -> bool:
        return bool(self._pieces)

    @property
    def phrases(self) -> Phrasebook:
        return self._language.phrases

    @property
    def text(self) -> str:
        return intent.joined(self._pieces)

    def add(self, words: str, began: float) -> None:
        self.began = self.began if self._pieces else began
        self._pieces.append(words)
        self._last_piece_began, self._last_piece_at = began, time.monotonic()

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
        made_out, ended = max(self._last_piece_at, state.user.heard_out), state.user.ended
        # The time that the recogniser took is part of the pause. Typed words have no sound to count from.
        spoken = self._last_piece_began <= ended and made_out - ended < _WORDS_SECONDS
        return max(made_out, (ended if spoken else made_out) + self._pause())

    def take(self) -> str:
        text, self._pieces = self.text, []
        return text

    def _pause(self) -> float:
        """A yes gets no shorter one, since a "but" may follow. Every script asks a closed question."""
        match ending("?", self.text, self.phrases):
            case Ending.HESITATION:
                return max(self._pause_seconds * _PATIENCE, HESITATION_SECONDS)
            case Ending.UNFINISHED:
                return self._pause_seconds * _PATIENCE
            case _:
                return self._pause_seconds
