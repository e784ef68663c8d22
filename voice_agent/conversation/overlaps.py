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
from voice_agent.conversation.turn_machine import TurnMachine
from voice_agent.language import backchannels
from voice_agent.models import echo
from voice_agent.runtime.audio import Samples

# The voice detector reports a sound about this long after it began, at most.
_ONSET_SECONDS = 0.3
# There and back, over a mobile network.
_ECHO_DELAY_SECONDS = 1.0
# One may be chance.
_ECHOES = 2
# A voice is told from the echo under it only if it is so many times as loud.
_OVER_ECHO = 1.5
# Words that follow this soon on real ones belong to them.
_SAME_TURN_SECONDS = 1.5
# Words come within this long of their sound's end.
_WORDS_SECONDS = 3
_LAST_WORDS_SECONDS = 1.2
_REMEMBERED_FRAMES = 300
_REMEMBERED_SOUNDS = 20


@dataclass
class _Sound:
    began: float
    # Whether the agent was speaking, and not asking.
    over_statement: bool
    ended: float = math.inf
    # Known once it has ended.
    is_echo: bool | None = None


class Overlaps:
    def __init__(self, track: AudioTrack, turns: TurnMachine) -> None:
        self._turns = turns
        self._track = track
        self._frames: deque[tuple[float, rtc.AudioFrame]] = deque(maxlen=_REMEMBERED_FRAMES)
        self._sounds: deque[_Sound] = deque(maxlen=_REMEMBERED_SOUNDS)
        self._echoes = 0
        # Of the loudest echo so far.
        self._echo_level = 0.0
        self._last_turn_at = -math.inf

    @property
    def line_echoes(self) -> bool:
        return self._echoes >= _ECHOES

    def hear(self, frame: rtc.AudioFrame) -> None:
        self._frames.append((time.monotonic(), frame))
        if self.line_echoes and self._track.playing and self._speaks_over_echo():
            self._echoes = _ECHOES - 1

    def sound_began(self) -> None:
        self._sounds.append(_Sound(time.monotonic(), self._track.playing and not self._is_at_question()))

    def sound_ended(self) -> None:
        if self._sounds:
            sound = self._sounds[-1]
            since = sound.began - _ONSET_SECONDS
            sound.ended, sound.is_echo = time.monotonic(), self._is_echo(since)
            if sound.is_echo:
                self._echoes += 1
                self._echo_level = max(self._echo_level, echo.level(*self._heard_since(since)))
            else:
                # Once someone has spoken, the next sound pauses the agent again.
                self._echoes = min(self._echoes, _ECHOES - 1)

    def is_turn(self, words: str, *, final: bool) -> bool:
        """It errs towards yes. The words may be of any recent sound, so all of those have to agree."""
        now = time.monotonic()
        sounds = [sound for sound in self._sounds if sound.ended > now - _WORDS_SECONDS]
        if final:
            self._sounds = deque(
                (sound for sound in sounds if sound.is_echo is None), maxlen=_REMEMBERED_SOUNDS
            )
        if sounds and (self._are_listening_noise(words, sounds) or (final and self._are_echo(words, sounds))):
            return False
        if final:
            self._last_turn_at = now
        return True

    def _is_at_question(self) -> bool:
        """Whether a bare "yes" would answer something now."""
        said, to_come = self._track.words()
        pending, at_the_end = (
            self._turns.state.question is not None,
            self._track.seconds_left < _LAST_WORDS_SECONDS,
        )
        if not (said or to_come):
            return at_the_end
        return backchannels.is_at_question(said, to_come) or (pending and at_the_end)

    def _are_listening_noise(self, words: str, sounds: list[_Sound]) -> bool:
        alone = sounds[0].began > self._last_turn_at + _SAME_TURN_SECONDS
        return alone and all(sound.over_statement for sound in sounds) and backchannels.is_backchannel(words)

    def _are_echo(self, words: str, sounds: list[_Sound]) -> bool:
        # A recogniser that streams can be done before the voice detector is.
        return backchannels.could_be_echo(words, self._track.recent_text) and all(
            self._is_echo(sound.began - _ONSET_SECONDS) if sound.is_echo is None else sound.is_echo
            for sound in sounds
        )

    def _speaks_over_echo(self) -> bool:
        """An echo keeps the detector from finding the end of a "stop", so its words would come only after ours."""
        since = time.monotonic() - echo.SHORTEST_SECONDS
        level = echo.level(*self._heard_since(since))
        return level > _OVER_ECHO * self._echo_level and not self._is_echo(since)

    def _is_echo(self, since: float) -> bool:
        heard, rate = self._heard_since(since)
        sent = self._track.sent_since(since - _ECHO_DELAY_SECONDS)
        return bool(heard.size and sent.size) and echo.is_echo(heard, rate, sent, audio_track.SAMPLE_RATE)

    def _heard_since(self, moment: float) -> tuple[Samples, int]:
        """With its sample rate."""
        parts = [np.frombuffer(frame.data, np.int16) for at, frame in self._frames if at >= moment]
        rate = self._frames[-1][1].sample_rate if self._frames else audio_track.SAMPLE_RATE
        return np.concatenate([np.zeros(0, np.int16), *parts]), rate
