"""Leaves out the word timings of a voice that may not quote the text that it was sent.

The timed words become the transcript, in which an approval looks for its read-back. "Nine thirty" for "9:30" is
never found there. Without timings the transcript is the text itself, cut by the clock when it is interrupted.
"""

from typing import Any, Self

from livekit.agents import tts
from livekit.agents.types import USERDATA_TIMED_TRANSCRIPT


def drop_alignment(voice: Any) -> None:
    if not (voice.capabilities.aligned_transcript and voice.capabilities.streaming):
        # A voice that does not stream is timed by the sentence, from our own text.
        return
    # Not enough by itself: the playhead reads the timings from the frames.
    voice.capabilities.aligned_transcript = False
    stream = voice.stream
    voice.stream = lambda **options: _UntimedStream(stream(**options))


class _UntimedStream:
    def __init__(self, stream: tts.SynthesizeStream) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> tts.SynthesizedAudio:
        audio = await anext(self._stream)
        audio.frame.userdata.pop(USERDATA_TIMED_TRANSCRIPT, None)
        return audio

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stream.aclose()
