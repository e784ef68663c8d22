"""An agent's voice, behind its fallback. All of its audio has the first model's sample rate."""

import asyncio
import contextlib
import time
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Callable
from typing import Any

from livekit import rtc
from livekit.agents import tokenize, tts, utils
from livekit.agents.metrics import TTSMetrics
from livekit.agents.types import USERDATA_TIMED_TRANSCRIPT, TimedString
from livekit.agents.utils import http_context

from knowledge.journal.entries import Usage
from knowledge.model_choices import ModelChoice, Stage
from policy.read_back import letters
from voice_agent.models.errors import ModelError
from voice_agent.models.factory import Factory
from voice_agent.models.failover import Failover, Observer, Unobserved, within
from voice_agent.models.keys import Keys
from voice_agent.models.replayable_text import ReplayableText
from voice_agent.models.selection import Selection
from voice_agent.models.spoken_form.form import SpokenForm, language_of
from voice_agent.models.spoken_form.stream import SpokenStream

# Set on a frame that is in another voice than the first choice's, or follows a failure.
_FALLBACK_AUDIO = "voice_agent.fallback_audio"

Frames = AsyncGenerator[rtc.AudioFrame]


class Voice:
    def __init__(
        self,
        factory: Factory,
        observer: Observer,
        spoken_form: SpokenForm | None = None,
        selection: Selection | None = None,
        sample_rate: int | None = None,
    ) -> None:
        """The last two are for a call's other languages."""
        self.failover = Failover[tts.TTS[Any]](Stage.TTS, factory, observer, selection)
        self.model = self.failover.built[0]
        self._sample_rate = sample_rate or self.model.sample_rate
        self._factory = factory
        self._observer = observer
        self._first = self.failover.candidates[0]
        self.spoken_form = spoken_form or SpokenForm(language_of(self._first.choice))

    @property
    def identity(self) -> str:
        """All that decides how the first choice sounds."""
        url = self._factory.keys.settings.openai_base_url
        return f"{self._first.choice.model_dump_json()} {url} {self._sample_rate} {self.spoken_form.identity}"

    async def speak(
        self,
        text: ReplayableText,
        tokenizer: tokenize.SentenceTokenizer,
        voice_for: "Callable[[str], Voice] | None" = None,
    ) -> Frames:
        """With the time of each word or sentence, as it was written. Raises ModelError.

        A voice that streams is given the text as it comes. If it fails, the rest goes sentence by sentence,
        each in the voice that `voice_for` gives it.
        """
        position, letters_said, began = 0.0, 0, time.monotonic()
        streams = self.model.capabilities.streaming and self.model.sample_rate == self._sample_rate
        if self.model is self._first.model and streams and not self._first.error:
            try:
                async with contextlib.aclosing(self._stream(text.parts())) as frames:
                    async for frame in frames:
                        position += frame.duration
                        letters_said += len(
                            letters("".join(frame.userdata.get(USERDATA_TIMED_TRANSCRIPT, ())))
                        )
                        yield frame
                return
            except Exception as error:
                self._observer.failed(self.failover.note_failure(self._first, error, began))
        broke_off, sentences = position > 0, tokenizer.stream()
        async with _fed(sentences, text.parts(letters_said)):
            async for sentence in sentences:
                words = [TimedString(sentence.token, start_time=position)]
                voice = voice_for(sentence.token) if voice_for else self
                async with contextlib.aclosing(voice.sentence(sentence.token.strip())) as frames:
                    async for frame in frames:
                        frame.userdata[USERDATA_TIMED_TRANSCRIPT], words = words, []
                        frame.userdata[_FALLBACK_AUDIO] = broke_off or is_fallback_audio(frame)
                        position += frame.duration
                        yield frame

    def synthesize(self, text: str) -> Frames:
        """Raises ModelError."""
        spoken = self.spoken_form.of(text)

        async def request(model: tts.TTS[Any], choice: ModelChoice) -> Frames:
            options = self._factory.one_attempt(choice)
            resampler = None
            if model.sample_rate != self._sample_rate:
                resampler = rtc.AudioResampler(model.sample_rate, self._sample_rate)
            async with model.synthesize(spoken, conn_options=options) as stream:
                async for audio in within(stream, options.timeout):
                    for frame in resampler.push(audio.frame) if resampler else [audio.frame]:
                        frame.userdata[_FALLBACK_AUDIO] = choice is not self._first.choice
                        yield frame
            for frame in resampler.flush() if resampler else ():
                yield frame

        return self.failover.stream(request)

    async def sentence(self, sentence: str) -> Frames:
        """One that breaks off is said once more."""
        for again in (False, True) if sentence else ():
            begun = False
            try:
                async with contextlib.aclosing(self.synthesize(sentence)) as frames:
                    async for frame in frames:
                        begun, frame.userdata[_FALLBACK_AUDIO] = True, again or is_fallback_audio(frame)
                        yield frame
                return
            except ModelError:
                if again or not begun:
                    raise

    async def _stream(self, parts: AsyncIterable[str]) -> Frames:
        self._factory.check_allowance(Stage.TTS, self.model)
        options = self._factory.one_attempt(self._first.choice)
        stream = self.model.stream(conn_options=options)
        text = SpokenStream(self.spoken_form)
        async with _fed(stream, text.spoken(parts)) as writing:
            while audio := await _next(stream, writing, options.timeout):
                if timed := audio.frame.userdata.get(USERDATA_TIMED_TRANSCRIPT):
                    audio.frame.userdata[USERDATA_TIMED_TRANSCRIPT] = text.written(timed)
                yield audio.frame


async def recording(
    text: str, selection: Selection, keys: Keys, on_used: Callable[[Usage], None] = lambda used: None
) -> bytes:
    """A WAV file, outside any session. `on_used` is told of each request, also of a fallback's."""

    def count(stage: Stage, model: tts.TTS[Any]) -> None:
        [provider] = [choice.provider for _, choice, built in factory.built if built is model]

        def used(metrics: TTSMetrics) -> None:
            on_used(
                Usage(
                    stage=stage,
                    provider=provider,
                    model=model.model,
                    input_tokens=metrics.input_tokens,
                    output_tokens=metrics.output_tokens,
                    characters=metrics.characters_count,
                    audio_seconds=round(metrics.audio_duration, 3),
                )
            )

        model.on("metrics_collected", used)

    factory = Factory(selection, keys, on_built=count)
    async with http_context.open(), contextlib.aclosing(factory):
        frames = [frame async for frame in Voice(factory, Unobserved()).synthesize(text)]
    return rtc.combine_audio_frames(frames).to_wav_bytes()


def is_fallback_audio(frame: rtc.AudioFrame) -> bool:
    return bool(frame.userdata.get(_FALLBACK_AUDIO))


@contextlib.asynccontextmanager
async def _fed(
    stream: tts.SynthesizeStream | tokenize.SentenceStream, parts: AsyncIterable[str]
) -> AsyncIterator["asyncio.Task[None]"]:
    async def write() -> None:
        async for part in parts:
            stream.push_text(part)
        stream.end_input()

    writing = asyncio.create_task(write())
    try:
        yield writing
    finally:
        await utils.aio.cancel_and_wait(writing)
        await stream.aclose()


async def _next(
    stream: tts.SynthesizeStream, writing: "asyncio.Task[None]", seconds: float
) -> tts.SynthesizedAudio | None:
    """The deadline runs only once the text is whole. Until then, it may be the chat model that is slow."""
    coming = asyncio.ensure_future(anext(stream, None))
    try:
        await asyncio.wait([coming, writing], return_when=asyncio.FIRST_COMPLETED)
        async with asyncio.timeout(seconds):
            return await coming
    finally:
        await utils.aio.cancel_and_wait(coming)
