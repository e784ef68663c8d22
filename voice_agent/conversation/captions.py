"""The agent's words as text, in step with its voice, and how many of them were heard when it was cut off.

livekit-agents' own synchroniser analyses the audio, at a tenth of a call's processor time. It also goes by the clock,
and so is ahead or behind whenever synthesis or the machine cannot keep up.
"""

import asyncio
import contextlib
import math
from dataclasses import dataclass, field
from typing import NoReturn

from livekit.agents.voice import io

from voice_agent.conversation.audio_track import AudioTrack, played

# Shorter than most words.
_STEP_SECONDS = 0.2
# The pace that is assumed until the length of the audio is known.
_CHARACTERS_A_SECOND = 16


@dataclass
class _Caption:
    """Of one speech."""

    # Texts after their starts, in seconds. Text without a time belongs to the part before it.
    parts: list[tuple[float, str]] = field(default_factory=list)
    timed: bool = False
    text_ended: bool = False
    audio_seconds: float = 0.0
    # Whether both the text and the audio came to their end by themselves.
    whole: bool = False
    # How many characters are to be shown in all, once the audio is over.
    last: float | None = None

    @property
    def text(self) -> str:
        return "".join(text for _, text in self.parts)

    def words_by(self, position: float, *, audio_is_all: bool) -> str:
        start, text = self.parts[-1] if self.parts else (0.0, "")
        expected = 0.0 if audio_is_all else start + len(text) / _CHARACTERS_A_SECOND
        return played(self.parts, max(self.audio_seconds, expected), position)


class Captions(io.TextOutput):
    def __init__(self, output: io.TextOutput, track: AudioTrack, *, paced: bool) -> None:
        super().__init__(label="Captions", next_in_chain=output)
        self._output = output
        self._track = track
        self._paced = paced
        self._current = _Caption(text_ended=True, last=0)
        self._unshown: asyncio.Queue[_Caption] = asyncio.Queue()
        self._changed = asyncio.Event()
        track.on("playback_started", lambda _: self._changed.set())

    async def run(self) -> NoReturn:
        while True:
            await self._show(await self._unshown.get())
            self._output.flush()

    async def capture_text(self, text: str) -> None:
        caption = self._begin() if self._current.text_ended else self._current
        if isinstance(start := getattr(text, "start_time", None), float):
            caption.timed = True
            caption.parts.append((start, text))
        else:
            start, before = caption.parts.pop() if caption.parts else (0.0, "")
            caption.parts.append((start, before + text))
        if not self._paced:
            self._changed.set()

    def flush(self) -> None:
        self._current.text_ended = True
        self._changed.set()

    def add_audio(self, seconds: float) -> None:
        (self._current if self._current.last is None else self._begin()).audio_seconds += seconds

    def finish(self, position: float, *, interrupted: bool) -> str:
        """Returns the words that were heard, for a speech that was interrupted or whose voice failed."""
        caption = self._current
        if caption.last is not None:
            return ""
        heard = caption.words_by(position, audio_is_all=caption.timed or (caption.whole and interrupted))
        caption.last = len(heard) if interrupted else math.inf
        caption.text_ended |= interrupted
        self._changed.set()
        return heard

    def _begin(self) -> _Caption:
        self.finish(0, interrupted=True)
        self._current.text_ended = True
        self._changed.set()
        self._current = _Caption()
        self._unshown.put_nowait(self._current)
        return self._current

    async def _show(self, caption: _Caption) -> None:
        shown = 0
        while True:
            self._changed.clear()
            over = caption.text_ended and (caption.last is not None or not self._paced)
            if words := self._due(caption)[shown:]:
                shown += len(words)
                await self._output.capture_text(words)
            if over:
                return
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_STEP_SECONDS if self._track.playing else None):
                    await self._changed.wait()

    def _due(self, caption: _Caption) -> str:
        text = caption.text
        if not self._paced:
            return text
        if caption.last is not None:
            return text[: int(min(caption.last, len(text)))]
        caption.whole = caption.text_ended and self._track.seconds_left < math.inf
        return caption.words_by(self._track.seconds_played, audio_is_all=caption.whole)
