"""Speech to text with a model that takes whole utterances.

livekit-agents' own adapter passes on each stretch of speech by itself. If a speaker pauses and the model is
slow, the turn then ends on the first stretch, and the agent answers half a question. Here the words are held
until every stretch so far is transcribed. A failed request costs its stretch, and not the stream.

The detector needs a quarter of a second of silence to call a stretch over. The model is asked at the first moment
of it, and its answer is dropped if the speaker goes on.

A model that costs nothing can also be asked at intervals while the person speaks. Those words are only a preview.
"""

import asyncio
import time
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable, Sequence
from typing import NamedTuple

import numpy as np
from livekit import rtc
from livekit.agents import stt, utils, vad

from voice_agent.language.noise import is_hallucinated
from voice_agent.models.vad import QUIET_PROBABILITY, VoiceDetector

# With the silence that the detector keeps around it.
_COUGH_SECONDS = 2.5
# A word's last consonant may outlast the detector's verdict by a window, unless that one is this faint already.
_QUIET_WINDOWS = 2
_FAINT_SHARE = 0.03
# Each guess sends, and pays for, all of the stretch so far.
_GUESSES = 3
_LONGEST_GUESS_SECONDS = 20
# Often enough to preview most of a turn, and seldom enough that its end rarely finds the model busy.
_PREVIEW_SECONDS = 1.1
# Above this, the detector is sure of speech. Noise that sets it off seldom stays there.
_CLEAR_PROBABILITY = 0.8
# Of the silence that ended a stretch, this much may open the next one.
_SHARED_SILENCE_SECONDS = 0.2

# None where it has failed.
Recognize = Callable[[list[rtc.AudioFrame]], Awaitable[stt.SpeechEvent | None]]
_Words = asyncio.Task[list[stt.SpeechData]]


class _Stretch(NamedTuple):
    frames: list[rtc.AudioFrame]
    guess: _Words | None
    speech_seconds: float
    clear_seconds: float


class UtteranceSTT:
    def __init__(
        self,
        recognize: Recognize,
        *,
        eager: bool,
        previews: bool = False,
        terms: Sequence[str] = (),
        on_busy: Callable[[bool], None] = lambda busy: None,
        on_unheard: Callable[[], None] = lambda: None,
        on_partial: Callable[[str], None] = lambda words: None,
    ) -> None:
        """`on_unheard` is told of speech, longer than a cough, in which no word was made out, and `on_partial`
        the words so far, while more are to come.
        """
        self.detector = VoiceDetector(self._on_detected)
        self._recognize = recognize
        self._on_busy = on_busy
        self._on_unheard = on_unheard
        self._on_partial = on_partial
        self._eager = eager
        self._previews = previews
        self._terms = terms
        self._preview_at = 0.0
        self._sample_rate = 0
        self._speaking = False
        self._stretches: asyncio.Queue[_Stretch] = asyncio.Queue()
        self._waiting = 0
        self._held: list[stt.SpeechData] = []
        self._so_far: list[rtc.AudioFrame] = []
        self._quiet_windows = 0
        self._loudest = 0.0
        self._clear_seconds = 0.0
        # By the detector's clock.
        self._last_ended = 0.0
        self._heard_before_seconds = 0.0
        self._guesses_left = 0
        self._guess: _Words | None = None
        self._requests: set[_Words] = set()
        # When the speech that is being made out began, by time.monotonic.
        self.began = 0.0

    @property
    def busy(self) -> bool:
        """Whether there is speech whose words have not been passed on."""
        return self._speaking or self._waiting > 0

    async def transcripts(self, audio: AsyncIterable[rtc.AudioFrame]) -> AsyncIterator[stt.SpeechEvent]:
        async def discard() -> None:
            """The same audio comes from the detector."""
            async for _ in audio:
                pass

        discarding = asyncio.create_task(discard())
        try:
            while True:
                frames, guess, speech, clear = await self._stretches.get()
                heard = await (guess or self._ask(frames))
                heard = [said for said in heard if not is_hallucinated(said.text, speech, clear, self._terms)]
                self._held += heard
                if not heard and sum(frame.duration for frame in frames) > _COUGH_SECONDS:
                    self._on_unheard()
                if self._held and self._waiting == 1 and not self._speaking:
                    words = stt.SpeechData(language=self._held[0].language, text=self.release())
                    yield stt.SpeechEvent(stt.SpeechEventType.FINAL_TRANSCRIPT, alternatives=[words])
                elif self._held:
                    self._on_partial(self._words())
                self._waiting -= 1
                self._on_busy(self.busy)
        finally:
            self._stretches, self._speaking, self._waiting = asyncio.Queue(), False, 0
            await utils.aio.cancel_and_wait(discarding, *self._requests)
            self._on_busy(False)

    def release(self) -> str:
        """The words that are being held, which are then no longer held."""
        words, self._held = self._words(), []
        return words

    def fall_silent(self) -> None:
        """End the stretch that was under way when the audio stopped."""
        if self._speaking:
            self.detector.push_frame(utils.audio.silence_frame(1.0, self._sample_rate))

    def _on_detected(self, event: vad.VADEvent) -> None:
        if event.type is vad.VADEventType.START_OF_SPEECH:
            self.began = self.began if self.busy else time.monotonic() - event.speech_duration
            self._speaking, self._sample_rate = True, event.frames[0].sample_rate
            # After a short pause, the detector's lead-in reaches into the last word, which would be heard twice.
            lead_in_began = event.timestamp - sum(frame.duration for frame in event.frames)
            overlap = self._last_ended - _SHARED_SILENCE_SECONDS - lead_in_began
            self._heard_before_seconds = max(overlap, 0) if self._last_ended < event.timestamp else 0
            self._so_far, self._quiet_windows, self._loudest = self._new_audio(event), 0, 0.0
            self._guesses_left = _GUESSES if self._eager else 0
            self._preview_at = _PREVIEW_SECONDS
            self._on_busy(True)
        elif event.type is vad.VADEventType.END_OF_SPEECH:
            self._stretches.put_nowait(
                _Stretch(self._new_audio(event), self._guess, event.speech_duration, self._clear_seconds)
            )
            self._last_ended, self._clear_seconds = event.timestamp, 0.0
            self._speaking, self._so_far, self._guess = False, [], None
            self._waiting += 1
        else:
            if event.probability > _CLEAR_PROBABILITY:
                self._clear_seconds += self.detector.capabilities.update_interval
            elif event.probability < QUIET_PROBABILITY and not self._speaking:
                self._clear_seconds = 0.0
            if self._speaking:
                self._on_window(event)

    def _new_audio(self, event: vad.VADEvent) -> list[rtc.AudioFrame]:
        if not self._heard_before_seconds:
            return list(event.frames)
        whole = rtc.combine_audio_frames(event.frames)
        samples = whole.data[int(self._heard_before_seconds * whole.sample_rate) :]
        return [rtc.AudioFrame(samples.tobytes(), whole.sample_rate, 1, len(samples))]

    def _on_window(self, event: vad.VADEvent) -> None:
        if event.probability > QUIET_PROBABILITY:
            # Its request runs on: cancelling it would cost the connection.
            self._guess, self._quiet_windows = None, 0
        else:
            self._quiet_windows += 1
        if event.speech_duration > _LONGEST_GUESS_SECONDS:
            self._guesses_left = 0
        if self._guesses_left:
            self._so_far += event.frames
            level = _level(event.frames[0])
            self._loudest = max(self._loudest, level)
            needed = 1 if level < _FAINT_SHARE * self._loudest else _QUIET_WINDOWS
            if self._quiet_windows >= needed and not (self._guess or self._requests):
                self._guesses_left -= 1
                self._guess = self._ask_early(event)
            elif (
                self._previews
                and event.speech_duration >= self._preview_at
                and not (self._quiet_windows or self._requests)
            ):
                self._ask_early(event)

    def _ask_early(self, event: vad.VADEvent) -> _Words:
        def preview(request: _Words) -> None:
            went_on = self._speaking and request is not self._guess
            if went_on and not (request.cancelled() or request.exception()) and (heard := request.result()):
                self._on_partial(self._words(heard))

        # A longer stretch takes the model longer.
        self._preview_at = max(event.speech_duration + _PREVIEW_SECONDS, 1.3 * event.speech_duration)
        request = self._ask(list(self._so_far))
        if self._previews:
            request.add_done_callback(preview)
        return request

    def _ask(self, frames: list[rtc.AudioFrame]) -> _Words:
        async def recognise() -> list[stt.SpeechData]:
            heard = await self._recognize(frames)
            return [said for said in heard.alternatives[:1] if said.text.strip()] if heard else []

        self._requests.add(request := asyncio.create_task(recognise()))
        request.add_done_callback(self._requests.discard)
        return request

    def _words(self, more: Sequence[stt.SpeechData] = ()) -> str:
        return " ".join(said.text.strip() for said in (*self._held, *more))


def _level(frame: rtc.AudioFrame) -> float:
    """The standard deviation. On so few samples, `np.std` spends most of its time in Python."""
    samples = np.frombuffer(frame.data, np.int16).astype(float)
    variance = (samples.dot(samples) - samples.sum() ** 2 / len(samples)) / len(samples)
    return float(max(variance, 0) ** 0.5)
