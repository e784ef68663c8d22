"""The voice detector of one session, whose findings others can read without running a second one.

It has livekit-agents' model and rules. That library's stream passes each window through four tasks and an executor,
which takes several times as long as the model does.
"""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Callable
from typing import cast

import numpy as np
from livekit import local_inference, rtc
from livekit.agents import vad

Listener = Callable[[vad.VADEvent], None]

_SPEECH_PROBABILITY = 0.5
# Below this, a speaker is taken to have fallen silent.
QUIET_PROBABILITY = 0.35
_MODEL_RATE = 16000
_WINDOW = local_inference.VAD_WINDOW_SAMPLES
_WINDOW_SECONDS = _WINDOW / _MODEL_RATE
_ONSET_SECONDS = 0.05
_LEAD_IN_SECONDS = 0.5
_LONGEST_SECONDS = 60
_RESET_WINDOWS = 60
# While nobody speaks, their events are passed on this many at a time.
_IDLE_WINDOWS = 30


class VoiceDetector(vad.VAD):
    # livekit-agents reads it under this name.
    min_silence_duration = 0.25

    def __init__(self, listener: Listener = lambda event: None) -> None:
        """The listener gets each event before the session does."""
        super().__init__(capabilities=vad.VADCapabilities(update_interval=_WINDOW_SECONDS))
        self._stream: _Stream | None = None
        self._listener = listener

    def stream(self) -> vad.VADStream:
        self._stream = _Stream(self._listener, self.min_silence_duration)
        return cast(vad.VADStream, self._stream)

    def push_frame(self, frame: rtc.AudioFrame) -> None:
        if self._stream:
            self._stream.push_frame(frame)


class _Stream:
    def __init__(self, listener: Listener, closing_silence: float) -> None:
        self._listener = listener
        self._closing_silence = closing_silence
        self._model = local_inference.VAD()
        self._events: deque[vad.VADEvent] = deque()
        self._wake = asyncio.Event()
        self._ended = False
        self.flush()

    def flush(self) -> None:
        """What comes next has nothing to do with what came before."""
        self._model.reset()
        self._rate = 0
        self._resampler: rtc.AudioResampler | None = None
        # What is still to be judged, as it came and at the model's rate.
        self._input, self._resampled = bytearray(), bytearray()
        self._stretch = bytearray()
        self._windows = self._quiet_windows = 0
        self._speaking = self._was_idle = False
        # Since the speech began or ended, and of the unbroken run of windows with a voice or without one.
        self._speech_seconds = self._silence_seconds = self._voiced_run = self._silent_run = 0.0

    def push_frame(self, frame: rtc.AudioFrame) -> None:
        if self._ended:
            return
        if not self._rate:
            self._rate = frame.sample_rate
            if self._rate != _MODEL_RATE:
                quality = rtc.AudioResamplerQuality.QUICK
                self._resampler = rtc.AudioResampler(self._rate, _MODEL_RATE, quality=quality)
        self._input += frame.data
        for part in self._resampler.push(frame) if self._resampler else [frame]:
            self._resampled += part.data
        while len(self._resampled) >= 2 * _WINDOW:
            self._judge_window()

    def end_input(self) -> None:
        self._ended = True
        self._wake.set()

    async def aclose(self) -> None:
        self.end_input()

    async def __aiter__(self) -> AsyncIterator[vad.VADEvent]:
        while self._events or not self._ended:
            if self._events:
                self._listener(event := self._events.popleft())
                yield event
            else:
                self._wake.clear()
                await self._wake.wait()

    def _judge_window(self) -> None:
        began, size = time.perf_counter(), self._size(_WINDOW_SECONDS)
        probability = self._model.predict(np.frombuffer(self._resampled[: 2 * _WINDOW], np.int16))
        window = self._input[:size]
        del self._resampled[: 2 * _WINDOW], self._input[:size]
        if len(self._stretch) < self._size(_LEAD_IN_SECONDS + _LONGEST_SECONDS):
            self._stretch += window
        self._windows += 1
        self._quiet_windows = self._quiet_windows + 1 if probability < QUIET_PROBABILITY else 0
        # The model adapts to loud speech, and would then miss a soft "yes".
        if self._quiet_windows == _RESET_WINDOWS:
            self._model.reset()
        if self._speaking:
            self._speech_seconds += _WINDOW_SECONDS
        else:
            self._silence_seconds += _WINDOW_SECONDS
        event = self._event(vad.VADEventType.INFERENCE_DONE, window)
        event.probability, event.inference_duration = probability, time.perf_counter() - began
        event.raw_accumulated_speech, event.raw_accumulated_silence = self._voiced_run, self._silent_run
        voiced = probability > QUIET_PROBABILITY if self._speaking else probability >= _SPEECH_PROBABILITY
        if voiced and not self._speaking and self._voiced_run + _WINDOW_SECONDS >= _ONSET_SECONDS:
            # The session pauses the agent on this figure, and would otherwise get it a window later.
            event.speech_duration = self._voiced_run + _WINDOW_SECONDS
        self._send(event)
        if voiced:
            self._on_voice()
        else:
            self._on_silence()

    def _on_voice(self) -> None:
        self._voiced_run, self._silent_run = self._voiced_run + _WINDOW_SECONDS, 0.0
        if not self._speaking and self._voiced_run >= _ONSET_SECONDS:
            self._speaking, self._speech_seconds, self._silence_seconds = True, self._voiced_run, 0.0
            self._send(self._event(vad.VADEventType.START_OF_SPEECH, self._stretch))

    def _on_silence(self) -> None:
        self._voiced_run, self._silent_run = 0.0, self._silent_run + _WINDOW_SECONDS
        if self._speaking and self._silent_run >= self._closing_silence:
            self._speaking, self._silence_seconds = False, self._silent_run
            self._speech_seconds = max(0.0, self._speech_seconds - self._silent_run)
            self._send(self._event(vad.VADEventType.END_OF_SPEECH, self._stretch))
            self._speech_seconds = 0.0
        if not self._speaking:
            del self._stretch[: -self._size(_LEAD_IN_SECONDS)]

    def _size(self, seconds: float) -> int:
        return 2 * round(seconds * self._rate)

    def _event(self, kind: vad.VADEventType, audio: bytearray) -> vad.VADEvent:
        return vad.VADEvent(
            type=kind,
            samples_index=self._windows * _WINDOW,
            timestamp=self._windows * _WINDOW_SECONDS,
            speech_duration=self._speech_seconds,
            silence_duration=self._silence_seconds,
            frames=[rtc.AudioFrame(bytes(audio), self._rate, 1, len(audio) // 2)],
            speaking=self._speaking,
        )

    def _send(self, event: vad.VADEvent) -> None:
        self._events.append(event)
        idle = event.type is vad.VADEventType.INFERENCE_DONE and not (self._speaking or self._voiced_run)
        if not (idle and self._was_idle) or len(self._events) >= _IDLE_WINDOWS:
            self._wake.set()
        self._was_idle = idle
