"""Speech to text with a model that takes whole utterances.

livekit-agents' own adapter passes on each stretch of speech by itself. If a speaker pauses and the model is
slow, the turn then ends on the first stretch, and the agent answers half a question. Here the words are held
until every stretch so far is transcribed. A failed request costs its stretch, and not the stream.
"""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterable, AsyncIterator, Callable
from typing import Any

from livekit import rtc
from livekit.agents import APIConnectOptions, APIError, stt, utils, vad

# With the silence that the detector keeps around it.
_COUGH_SECONDS = 2.5


class Hearing:
    def __init__(self, model: stt.STT[Any], detector: vad.VAD, options: APIConnectOptions) -> None:
        self._model = model
        self._detector = detector
        self._options = options
        self._stream: vad.VADStream | None = None
        self._sample_rate = 0
        self._speaking = False
        self._waiting = 0
        self._held: list[stt.SpeechData] = []
        # When the speech that is being made out began, by time.monotonic.
        self.began = 0.0
        # Told of speech, longer than a cough, in which no word was made out.
        self.on_unheard: Callable[[], None] = lambda: None
        # Told the words so far, while more are to come.
        self.on_held: Callable[[str], None] = lambda words: None

    @property
    def busy(self) -> bool:
        """Whether there is speech whose words have not been passed on."""
        return self._speaking or self._waiting > 0

    async def transcripts(self, audio: AsyncIterable[rtc.AudioFrame]) -> AsyncIterator[stt.SpeechEvent]:
        stream = self._stream = self._detector.stream()
        stretches: asyncio.Queue[list[rtc.AudioFrame]] = asyncio.Queue()

        async def listen() -> None:
            async for frame in audio:
                self._sample_rate = frame.sample_rate
                stream.push_frame(frame)

        async def split() -> None:
            async for event in stream:
                if event.type is vad.VADEventType.START_OF_SPEECH:
                    self.began = self.began if self.busy else time.monotonic() - event.speech_duration
                    self._speaking = True
                elif event.type is vad.VADEventType.END_OF_SPEECH:
                    self._speaking = False
                    self._waiting += 1
                    stretches.put_nowait(event.frames)

        tasks = [asyncio.create_task(listen()), asyncio.create_task(split())]
        try:
            while True:
                frames = await stretches.get()
                # The model has reported the failure to the session by now.
                held = len(self._held)
                with contextlib.suppress(APIError):
                    heard = await self._model.recognize(frames, conn_options=self._options)
                    self._held += [said for said in heard.alternatives[:1] if said.text.strip()]
                if held == len(self._held) and sum(frame.duration for frame in frames) > _COUGH_SECONDS:
                    self.on_unheard()
                if self._held and self._waiting == 1 and not self._speaking:
                    words = stt.SpeechData(language=self._held[0].language, text=self.release())
                    yield stt.SpeechEvent(stt.SpeechEventType.FINAL_TRANSCRIPT, alternatives=[words])
                elif self._held:
                    self.on_held(self._words())
                self._waiting -= 1
        finally:
            self._stream, self._speaking, self._waiting = None, False, 0
            await utils.aio.cancel_and_wait(*tasks)
            await stream.aclose()

    def release(self) -> str:
        """The words that are being held, which are then no longer held."""
        words, self._held = self._words(), []
        return words

    def fall_silent(self) -> None:
        """End the stretch that was under way when the audio stopped."""
        if self._stream and self._speaking:
            self._stream.push_frame(utils.audio.silence_frame(1.0, self._sample_rate))

    def _words(self) -> str:
        return " ".join(said.text.strip() for said in self._held)
