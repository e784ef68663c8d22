"""Tells whether what the user says over the agent is a turn, or only a listening noise or our own echo.

Any sound pauses the agent. It goes on if this finds no turn in it, and stops for good otherwise.
"""

import math
import time
from collections import deque
from dataclasses import dataclass

import numpy as np
from livekit import rtc

from voice_agent.conversation import audio_track
from voice_agent.conversation.audio_track import AudioTrack
from voice_agent.language import backchannels
from voice_agent.models import echo

# The voice detector reports a sound about this long after it began, at most.
_ONSET_SECONDS = 0.3
# There and back, over a mobile network.
_ECHO_DELAY_SECONDS = 1.0
# One may be chance.
_ECHOES = 2
# Words that follow this soon on real ones belong to them.
_SAME_TURN_SECONDS = 1.5
_REMEMBERED_FRAMES = 300


@dataclass
class _Sound:
    began: float
    over_agent: bool
    # Whether a bare "yes" would answer something at that point of the agent's speech.
    at_question: bool
    # Known once it has ended.
    is_echo: bool | None = None


class Overlaps:
    def __init__(self, track: AudioTrack) -> None:
        self._track = track
        self._frames: deque[tuple[float, rtc.AudioFrame]] = deque(maxlen=_REMEMBERED_FRAMES)
        self._sounds: deque[_Sound] = deque(maxlen=20)
        self._echoes = 0
        self._last_turn_at = -math.inf

    @property
    def line_echoes(self) -> bool:
        return self._echoes >= _ECHOES

    def hear(self, frame: rtc.AudioFrame) -> None:
        self._frames.append((time.monotonic(), frame))

    def sound_began(self) -> None:
        at_question = backchannels.is_at_question(*self._track.words())
        self._sounds.append(_Sound(time.monotonic(), self._track.playing, at_question))

    def sound_ended(self) -> None:
        if self._sounds:
            sound = self._sounds[-1]
            sound.is_echo = self._is_echo(sound)
            self._echoes += sound.is_echo

    def is_turn(self, words: str, began: float, *, final: bool) -> bool:
        """`began` is when the speech with these words did, by time.monotonic."""
        sounds = [sound for sound in self._sounds if sound.began >= began - _ONSET_SECONDS]
        # A recogniser that streams can be done before the voice detector is.
        echoes = (self._is_echo(sound) if sound.is_echo is None else sound.is_echo for sound in sounds)
        if sounds and final and not backchannels.has_stop_word(words) and all(echoes):
            return False
        listening = sounds and all(sound.over_agent and not sound.at_question for sound in sounds)
        if (
            listening
            and began > self._last_turn_at + _SAME_TURN_SECONDS
            and backchannels.is_backchannel(words)
        ):
            return False
        if final:
            self._last_turn_at = time.monotonic()
        return True

    def _is_echo(self, sound: _Sound) -> bool:
        since = sound.began - _ONSET_SECONDS
        sent = self._track.sent_since(since - _ECHO_DELAY_SECONDS)
        frames = [frame for at, frame in self._frames if at >= since]
        if not (frames and sent.size):
            return False
        heard = np.concatenate([np.frombuffer(frame.data, np.int16) for frame in frames])
        return echo.is_echo(heard, frames[0].sample_rate, sent, audio_track.SAMPLE_RATE)
