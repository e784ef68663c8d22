"""A recording, heard as a conversation would hear it."""

import asyncio
import contextlib
from collections.abc import AsyncIterable, AsyncIterator

import numpy as np
from livekit import rtc
from livekit.agents import APIError, stt, utils

from policy.errors import UnavailableError
from voice_agent.conversation.stt import UtteranceSTT
from voice_agent.models.stt import Recognizer
from voice_agent.runtime.audio import Samples

SAMPLE_RATE = 16000
_FRAME_SAMPLES = 480
# A call has silence around a turn, by which its end is found.
_SILENCE_SECONDS = 1
# How long a stream is given for its last words, since it does not end by itself.
_LAST_WORDS_SECONDS = 3


async def transcribed(samples: Samples, recognizer: Recognizer) -> list[str]:
    """The pieces in which the recogniser gives its words."""
    padded = np.pad(samples, _SILENCE_SECONDS * SAMPLE_RATE)
    parts = np.split(padded, range(_FRAME_SAMPLES, len(padded), _FRAME_SAMPLES))
    frames = [rtc.AudioFrame(part.tobytes(), SAMPLE_RATE, 1, len(part)) for part in parts]
    pieces: list[str] = []
    await (_streamed if recognizer.streams else _by_utterance)(frames, recognizer, pieces)
    return pieces


async def _by_utterance(frames: list[rtc.AudioFrame], recognizer: Recognizer, pieces: list[str]) -> None:
    done = asyncio.Event()
    utterances = UtteranceSTT(
        recognizer.recognize, eager=False, on_busy=lambda busy: None if busy else done.set()
    )
    async with contextlib.aclosing(utterances.detector.stream()) as detected:
        for frame in frames:
            detected.push_frame(frame)
        detected.end_input()
        async for _ in detected:
            pass

    async def replayed() -> AsyncIterator[rtc.AudioFrame]:
        for frame in frames:
            yield frame

    collecting = asyncio.create_task(_collect(utterances.transcripts(replayed()), pieces))
    collecting.add_done_callback(lambda _: done.set())
    try:
        if utterances.busy:
            await done.wait()
        if collecting.done():
            collecting.result()
    finally:
        await utils.aio.cancel_and_wait(collecting)


async def _streamed(frames: list[rtc.AudioFrame], recognizer: Recognizer, pieces: list[str]) -> None:
    async with recognizer.model.stream() as stream:
        collecting = asyncio.create_task(_collect(stream, pieces))
        try:
            for frame in frames:
                if collecting.done():
                    break
                stream.push_frame(frame)
                # Providers refuse audio that comes faster than it is spoken.
                await asyncio.sleep(frame.duration)
            else:
                await asyncio.wait([collecting], timeout=_LAST_WORDS_SECONDS)
            if collecting.done():
                collecting.result()
        except APIError as error:
            raise UnavailableError(
                f"The recogniser's stream failed ({type(error).__name__}).", "Run `voice-agent doctor`."
            ) from None
        finally:
            await utils.aio.cancel_and_wait(collecting)


async def _collect(events: AsyncIterable[stt.SpeechEvent], pieces: list[str]) -> None:
    async for event in events:
        if event.type is stt.SpeechEventType.FINAL_TRANSCRIPT and event.alternatives:
            pieces.append(event.alternatives[0].text)
