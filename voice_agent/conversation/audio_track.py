"""The agent's audio track, which can be paused and go on without losing a sound.

livekit-agents' own output drops what it had queued at each pause, and that can be a digit of a phone number.
"""

import asyncio
import contextlib
import math
import re
import time
from collections import deque
from collections.abc import Sequence
from typing import NoReturn

import numpy as np
from livekit import rtc
from livekit.agents.types import USERDATA_TIMED_TRANSCRIPT
from livekit.agents.voice import io

from telephony import leg
from voice_agent.runtime.audio import Samples

SAMPLE_RATE = 24000
_QUEUE_MS = 200
# Each frame is a round trip to LiveKit's library. A pause clears its queue, so a long one delays nothing.
_FRAME = SAMPLE_RATE * _QUEUE_MS // 1000
# After a pause it goes back to the last gap between words, if there is one this near.
_REWIND = SAMPLE_RATE * 2 // 5
_GAP = SAMPLE_RATE // 50
_GAP_LEVEL = 0.1
_REMEMBERED_FRAMES = 170
# Sentences or words, as the voice gives them.
_REMEMBERED_TEXTS = 100
_MOST_BEHIND_SECONDS = 5


class AudioTrack(io.AudioOutput):
    """Positions count the samples of the present speech."""

    def __init__(self) -> None:
        super().__init__(
            label="AudioTrack", capabilities=io.AudioOutputCapabilities(pause=True), sample_rate=SAMPLE_RATE
        )
        self._source = rtc.AudioSource(SAMPLE_RATE, 1, queue_size_ms=_QUEUE_MS)
        self._subscribed = asyncio.Event()
        self._changed = asyncio.Event()
        self._paused = False
        self._finishing: asyncio.TimerHandle | None = None
        # What was sent lately, after the time at which it began to play.
        self._recent: deque[tuple[float, Samples]] = deque(maxlen=_REMEMBERED_FRAMES)
        self._recent_texts: deque[str] = deque(maxlen=_REMEMBERED_TEXTS)
        self._audio = bytearray()
        # Texts after their starts, in seconds.
        self._parts: list[tuple[float, str]] = []
        self._sent = self._furthest = self._resumed_from = 0
        self._open = self._started = self._whole = False
        self._room: rtc.Room | None = None
        self._clearing: set[asyncio.Task[None]] = set()

    @property
    def source(self) -> rtc.AudioSource:
        """For sound that is not the agent's speech, while there is none."""
        return self._source

    @property
    def playing(self) -> bool:
        """Whether a speech has begun to be heard and is not over. It may be paused."""
        return self._started

    @property
    def seconds_played(self) -> float:
        return self._position() / SAMPLE_RATE

    @property
    def seconds_left(self) -> float:
        """Infinite while more audio may come."""
        return (self._length() - self._position()) / SAMPLE_RATE if self._whole else math.inf

    @property
    def recent_text(self) -> str:
        """Empty with a voice whose audio comes without its text."""
        return "".join(self._recent_texts)

    def words(self) -> tuple[str, str]:
        """Of the present speech: those that have been played, and those that are known to follow."""
        said = played(self._parts, self._length() / SAMPLE_RATE, self.seconds_played)
        return said, "".join(text for _, text in self._parts)[len(said) :]

    def sent_since(self, moment: float) -> Samples:
        parts = (part for at, part in self._recent if at + len(part) / SAMPLE_RATE > moment)
        return np.concatenate([np.zeros(0, np.int16), *parts])

    async def run(self, room: rtc.Room) -> NoReturn:
        track = rtc.LocalAudioTrack.create_audio_track("voice", self._source)
        options = rtc.TrackPublishOptions(source=rtc.TrackSource.SOURCE_MICROPHONE)
        await (await room.local_participant.publish_track(track, options)).wait_for_subscription()
        self._room = room
        self._subscribed.set()
        while True:
            await self._changed.wait()
            self._changed.clear()
            while not self._paused and (part := self._samples(self._sent, self._sent + _FRAME)).size:
                if not self._started:
                    self._started = True
                    self.on_playback_started(created_at=time.time())
                self._sent += len(part)
                self._recent.append((time.monotonic() + self._source.queued_duration, part))
                await self._source.capture_frame(rtc.AudioFrame(part.tobytes(), SAMPLE_RATE, 1, len(part)))
            if self._whole and not (self._paused or self._finishing):
                self._finishing = asyncio.get_running_loop().call_later(
                    self._source.queued_duration, self._finish
                )

    async def until_subscribed(self) -> None:
        await self._subscribed.wait()

    async def aclose(self) -> None:
        self._room = None
        self._stop()
        await self._source.aclose()

    async def capture_frame(self, frame: rtc.AudioFrame) -> None:
        await super().capture_frame(frame)
        for part in frame.userdata.get(USERDATA_TIMED_TRANSCRIPT, ()):
            start = part.start_time if isinstance(part.start_time, float) else self._length() / SAMPLE_RATE
            self._parts.append((start, part))
            self._recent_texts.append(f"{part} ")
        self._open = True
        self._audio += frame.data.cast("B")
        self._changed.set()

    def flush(self) -> None:
        super().flush()
        self._whole = self._open
        self._changed.set()

    def clear_buffer(self) -> None:
        if self._open:
            self._stop()
            self._finish(interrupted=True)

    def pause(self) -> None:
        if not self._paused:
            self._paused = True
            self._stop()
            self._sent = self._resumed_from = self._last_gap(self._sent)

    def resume(self) -> None:
        self._paused = False
        self._changed.set()

    def _length(self) -> int:
        return len(self._audio) // 2

    def _samples(self, start: int, end: int) -> Samples:
        return np.frombuffer(self._audio[2 * start : 2 * end], np.int16)

    def _playhead(self) -> int:
        return max(0, self._sent - round(self._source.queued_duration * SAMPLE_RATE))

    def _position(self) -> int:
        return max(self._furthest, self._playhead())

    def _stop(self) -> None:
        """What was queued, here or at a carrier, counts as not sent."""
        self._sent = self._playhead()
        if self._sent > self._resumed_from:
            self._sent = max(self._resumed_from, self._sent - round(self._clear_leg() * SAMPLE_RATE))
        self._furthest, self._resumed_from = max(self._furthest, self._sent), self._sent
        self._source.clear_queue()
        while self._recent and self._recent[-1][0] > time.monotonic():
            self._recent.pop()
        if self._finishing:
            self._finishing.cancel()
        self._finishing = None

    def _clear_leg(self) -> float:
        """Has a telephone's leg drop what it has been sent and has not played. Returns how many seconds that is."""
        for far in self._room.remote_participants.values() if self._room else ():
            if behind := re.fullmatch(r"\d+(\.\d+)?", far.attributes.get(leg.BEHIND, "")):
                self._clearing.add(task := asyncio.create_task(self._ask_to_clear(far.identity)))
                task.add_done_callback(self._clearing.discard)
                return min(float(behind[0]), _MOST_BEHIND_SECONDS)
        return 0

    async def _ask_to_clear(self, identity: str) -> None:
        if self._room:
            with contextlib.suppress(rtc.RpcError):  # they have hung up
                await self._room.local_participant.perform_rpc(
                    destination_identity=identity, method=leg.CLEAR, payload=""
                )

    def _last_gap(self, position: int) -> int:
        before = self._samples(position - min(position, _REWIND) // _GAP * _GAP, position)
        levels = before.reshape(-1, _GAP).std(axis=1)[::-1]
        gaps = np.flatnonzero(levels <= _GAP_LEVEL * levels.max(initial=0))
        if gaps.size:
            return position - int(gaps[0]) * _GAP
        return position if position > _REWIND else 0

    def _finish(self, *, interrupted: bool = False) -> None:
        position = self._position() if interrupted else self._length()
        self._audio, self._parts, self._finishing = bytearray(), [], None
        self._sent = self._furthest = self._resumed_from = 0
        self._open = self._started = self._whole = False
        self.on_playback_finished(playback_position=position / SAMPLE_RATE, interrupted=interrupted)


def played(parts: Sequence[tuple[float, str]], seconds: float, position: float) -> str:
    """`parts` are texts after their starts. Within one, the words are taken to be spread by their lengths."""
    if not parts:
        return ""
    said = ""
    for (start, text), end in zip(parts, [*(start for start, _ in parts[1:]), seconds], strict=True):
        if position >= end:
            said += text
        elif position > start:
            reached = len(text) * (position - start) / (end - start)
            words = re.finditer(r"[\u3040-\u9fff]|[^\s\u3040-\u9fff]+", text)
            said += text[: max((word.end() for word in words if sum(word.span()) / 2 <= reached), default=0)]
    return said
