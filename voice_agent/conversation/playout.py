"""The words of a reply that was cut off, by how much of its audio was played.

livekit-agents goes by the clock, and so is ahead or behind whenever synthesis or the machine cannot keep up.
"""

import asyncio
import re
import time
from collections.abc import Sequence

from livekit import rtc
from livekit.agents.types import USERDATA_TIMED_TRANSCRIPT
from livekit.agents.voice import io

from voice_agent.conversation.turn_machine import TurnMachine


class Playout(io.AudioOutput):
    def __init__(
        self,
        output: io.AudioOutput,
        subscribed: "asyncio.Future[None] | None",
        turns: TurnMachine,
    ) -> None:
        super().__init__(
            label="Playout",
            capabilities=io.AudioOutputCapabilities(pause=True),
            next_in_chain=output,
            sample_rate=output.sample_rate,
        )
        # livekit-agents puts a proxy before a bare sink, and that has to see the frames too.
        self._output = self.next_in_chain or output
        self._subscribed = subscribed
        self._turns = turns
        self._parts: list[tuple[float, str]] = []
        self._seconds = 0.0
        self._open = False

    async def capture_frame(self, frame: rtc.AudioFrame) -> None:
        if self._subscribed and not self._subscribed.done():
            # The room's output awaits it bare. A greeting that is cut off there would cancel it, and mute the session.
            await asyncio.shield(self._subscribed)
        if not self._open:
            if (left := self._turns.state.user.may_go_on_until - time.monotonic()) > 0:
                await asyncio.sleep(left)
            self._open, self._parts, self._seconds = True, [], 0.0
        for part in frame.userdata.get(USERDATA_TIMED_TRANSCRIPT, ()):
            self._parts.append(
                (part.start_time if isinstance(part.start_time, float) else self._seconds, part)
            )
        self._seconds += frame.duration
        await self._output.capture_frame(frame)
        await super().capture_frame(frame)

    def flush(self) -> None:
        self._open = False
        super().flush()
        self._output.flush()

    def clear_buffer(self) -> None:
        self._output.clear_buffer()

    def on_playback_finished(
        self, *, playback_position: float, interrupted: bool, synchronized_transcript: str | None = None
    ) -> None:
        # Audio that came without its text, as a realtime model's does, is left to the clock.
        if interrupted and self._parts:
            synchronized_transcript = played(self._parts, self._seconds, playback_position)
        super().on_playback_finished(
            playback_position=playback_position,
            interrupted=interrupted,
            synchronized_transcript=synchronized_transcript,
        )


def played(parts: Sequence[tuple[float, str]], seconds: float, position: float) -> str:
    """`parts` are texts after their starts. Within one, the words are taken to be spread by their lengths."""
    said = ""
    for (start, text), end in zip(parts, [*(start for start, _ in parts[1:]), seconds], strict=True):
        if position >= end:
            said += text
        elif position > start:
            reached = len(text) * (position - start) / (end - start)
            words = re.finditer(r"[\u3040-\u9fff]|[^\s\u3040-\u9fff]+", text)
            said += text[: max((word.end() for word in words if sum(word.span()) / 2 <= reached), default=0)]
    return said
