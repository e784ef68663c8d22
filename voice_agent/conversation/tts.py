"""Text to speech: a reply from its first clause on, and a fixed line from the audio that was kept of it."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterable, Callable, Iterable
from contextlib import aclosing

from livekit import rtc
from livekit.agents import utils
from livekit.agents.types import USERDATA_TIMED_TRANSCRIPT, TimedString

from voice_agent.conversation.clauses import FirstClause
from voice_agent.conversation.holding_phrase import HoldingPhrase
from voice_agent.models.audio_cache import AudioCache
from voice_agent.models.errors import ModelError
from voice_agent.models.replayable_text import ReplayableText
from voice_agent.models.tts import Frames, is_fallback_audio
from voice_agent.models.voices import Voices


class SpeechOutput:
    def __init__(
        self,
        voice: Voices,
        holding: HoldingPhrase,
        kept: AudioCache | None,
        fixed_lines: Iterable[str],
        on_lost: Callable[[ModelError], None],
        *,
        slow_model: bool = False,
    ) -> None:
        """Without `kept`, the speed levers are off. `on_lost` is told when no voice is left."""
        self._voice = voice
        self._holding = holding
        self._kept = kept
        self._fixed = {line.strip() for line in (*fixed_lines, holding.text)}
        self._on_lost = on_lost
        self._slow_model = slow_model
        # The holding phrase's audio, for each language that has been spoken.
        self._phrases = {holding.text: kept.read(holding.text) if kept else None}

    @property
    def _phrase(self) -> bytes | None:
        return self._phrases.get(self._holding.text)

    async def prepare(self) -> None:
        """The holding phrase is needed just when the voice may be away."""
        if not self._phrase:
            with contextlib.suppress(ModelError):
                text = self._holding.text
                frames = [frame async for frame in self._voice.synthesize(text)]
                self._phrases[text] = b"".join(frame.data.tobytes() for frame in frames)
                await self._keep(text, frames)

    def ready(self, line: str) -> Frames | None:
        if line.strip() == self._holding.text:
            samples = self._phrase
        else:
            samples = self._kept.read(line.strip()) if self._kept and line.strip() in self._fixed else None
        if not samples:
            return None

        async def frames() -> Frames:
            yield self._frame(samples, TimedString(line, start_time=0.0))

        return frames()

    async def speak(self, text: AsyncIterable[str]) -> Frames:
        written = ReplayableText(text)
        try:
            is_phrase = await written.is_just(self._holding.text)
            ready = self.ready(written.so_far) if is_phrase else None
            speech = ready or self._synthesize(written)
            async with aclosing(speech if is_phrase else self._with_holding_phrase(speech)) as frames:
                async for frame in frames:
                    yield frame
        except ModelError as error:
            self._on_lost(error)
            raise
        finally:
            await written.aclose()

    async def _with_holding_phrase(self, speech: Frames) -> Frames:
        """Before the speech or inside it, wherever it is late. The times of its words move back by as much."""
        holding, inserted, position, played_by = self._holding, 0.0, 0.0, 0.0
        coming = asyncio.ensure_future(anext(speech, None))
        try:
            while True:
                if played_by:
                    await asyncio.wait([coming], timeout=played_by + holding.seconds - time.time())
                phrase, text = self._phrase, holding.text
                if phrase and not (coming.done() if played_by else await holding.comes_in_time(coming)):
                    holding.said()
                    frame = self._frame(phrase, TimedString(f"{text} ", start_time=position))
                    inserted, position, played_by = inserted + frame.duration, position + frame.duration, 0
                    yield frame
                    # So that nothing said over the phrase is taken for an answer to what follows it.
                    await asyncio.sleep(frame.duration)
                    continue
                if (next_frame := await coming) is None:
                    return
                if not played_by:
                    holding.over()
                if inserted:
                    _shift(next_frame, inserted)
                position += next_frame.duration
                played_by = max(played_by, time.time()) + next_frame.duration
                coming = asyncio.ensure_future(anext(speech, None))
                yield next_frame
        finally:
            await utils.aio.cancel_and_wait(coming)
            await speech.aclose()

    async def _synthesize(self, text: ReplayableText) -> Frames:
        heard = []
        tokenizer = FirstClause(alone=bool(self._kept), slow=self._slow_model)
        async with aclosing(self._voice.speak(text, tokenizer)) as frames:
            async for frame in frames:
                if any(line.startswith(text.so_far.strip()) for line in self._fixed):
                    heard.append(frame)
                yield frame
        await self._keep(text.so_far.strip(), heard)

    async def _keep(self, line: str, frames: list[rtc.AudioFrame]) -> None:
        if self._kept and frames and line in self._fixed and not any(map(is_fallback_audio, frames)):
            await asyncio.to_thread(
                self._kept.write, line, b"".join(frame.data.tobytes() for frame in frames)
            )

    def _frame(self, samples: bytes, *said: TimedString) -> rtc.AudioFrame:
        rate, channels = self._voice.model.sample_rate, self._voice.model.num_channels
        frame = rtc.AudioFrame(samples, rate, channels, len(samples) // (2 * channels))
        frame.userdata[USERDATA_TIMED_TRANSCRIPT] = list(said)
        return frame


def _shift(frame: rtc.AudioFrame, seconds: float) -> None:
    for words in frame.userdata.get(USERDATA_TIMED_TRANSCRIPT, ()):
        if utils.is_given(words.start_time):
            words.start_time += seconds
        if utils.is_given(words.end_time):
            words.end_time += seconds
