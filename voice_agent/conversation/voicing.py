"""Text to speech: a reply from its first clause on, and a fixed line from the audio that was kept of it."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterable
from contextlib import aclosing
from typing import Any

from livekit import rtc
from livekit.agents import APIConnectOptions, tts, utils
from livekit.agents.types import USERDATA_TIMED_TRANSCRIPT, TimedString

from voice_agent.conversation.clauses import FirstClause
from voice_agent.models.kept_audio import KeptAudio

_Frames = AsyncIterator[rtc.AudioFrame]


class Voicing:
    def __init__(
        self, voice: tts.TTS[Any], options: APIConnectOptions, kept: KeptAudio, fixed_lines: Iterable[str]
    ) -> None:
        self._voice = voice
        self._options = options
        self._kept = kept
        self._fixed = {line.strip() for line in fixed_lines}
        # Whether what is synthesised now may be in a fallback's voice.
        self.in_doubt: Callable[[], bool] = lambda: False

    def ready(self, line: str) -> _Frames | None:
        if line.strip() not in self._fixed or not (samples := self._kept.read(line.strip())):
            return None

        def frame(part: bytes, *said: TimedString) -> rtc.AudioFrame:
            made = rtc.AudioFrame(part, rate, channels, len(part) // (2 * channels))
            made.userdata[USERDATA_TIMED_TRANSCRIPT] = list(said)
            return made

        async def frames() -> _Frames:
            yield frame(samples[:opening], TimedString(line, start_time=0.0))
            if rest := samples[opening:]:
                # Captions are paced by an analysis of the audio, which must not come before the first sound.
                await asyncio.sleep(0.02)
                yield frame(rest)

        rate, channels = self._voice.sample_rate, self._voice.num_channels
        opening = 2 * channels * (rate * 9 // 10)
        return frames()

    async def speak(self, text: AsyncIterable[str]) -> _Frames:
        written, heard = "", bytearray()
        voice = self._voice
        if not voice.capabilities.streaming:
            voice = tts.StreamAdapter(tts=voice, sentence_tokenizer=FirstClause())

        async def write(stream: tts.SynthesizeStream) -> None:
            nonlocal written
            async for part in text:
                written += part
                stream.push_text(part)
            stream.end_input()

        async with aclosing(voice.stream(conn_options=self._options)) as stream:
            writing = asyncio.create_task(write(stream))
            try:
                async for event in stream:
                    if any(line.startswith(written.strip()) for line in self._fixed):
                        heard += event.frame.data.tobytes()
                    yield event.frame
            finally:
                await utils.aio.cancel_and_wait(writing)
                if voice is not self._voice:
                    await voice.aclose()
        if heard and written.strip() in self._fixed and not self.in_doubt():
            await asyncio.to_thread(self._kept.write, written.strip(), bytes(heard))
