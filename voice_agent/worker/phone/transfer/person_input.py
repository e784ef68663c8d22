"""The words and keys of a person who was rung. They reach neither the chat model nor the journal."""

import contextlib
import math
import time
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterable
from functools import partial

from livekit import rtc
from livekit.agents import APIError, stt, utils, vad

from voice_agent.conversation.stt import UtteranceSTT
from voice_agent.conversation.turn_events import Activity, UserStartedSpeaking, UserStoppedSpeaking
from voice_agent.conversation.turn_machine import TurnMachine
from voice_agent.models.errors import ModelError
from voice_agent.models.stt import Recognizer
from voice_agent.models.vad import VoiceDetector
from voice_agent.worker.phone.beep import BeepDetector
from voice_agent.worker.phone.dialogue import Heard
from voice_agent.worker.phone.transfer.waiting import meanwhile
from voice_agent.worker.phone.turn_buffer import TurnBuffer

SAMPLE_RATE = 16000
# For a recording that never pauses, or a line that carries only noise.
_LONGEST_TURN_SECONDS = 20
_BETWEEN_TURNS_SECONDS = 2


class PersonInput:
    def __init__(self, turns: TurnMachine, recognizer: Recognizer, pieces: TurnBuffer) -> None:
        self._turns = turns
        self._recognizer = recognizer
        self._pieces = pieces
        self._heard: deque[Heard] = deque()
        self._beeps = BeepDetector()
        self._words_at = 0.0
        self.beeped = False

    @property
    def has_key(self) -> bool:
        return any(heard.keyed for heard in self._heard)

    def press(self, key: str) -> None:
        self._heard.append(Heard(key, time.monotonic(), keyed=True))
        self._turns.wake()

    def hear(self, words: str, began: float) -> None:
        # A turn that ended while the agent spoke has not been taken yet.
        self._gather(at_once=began > self._words_at + _BETWEEN_TURNS_SECONDS)
        self._words_at = time.monotonic()
        self._pieces.add(words, began)
        self._turns.wake()

    async def next(self, seconds: float) -> Heard | None:
        """The next key or whole turn. None after that many seconds of silence."""
        silent_by, deadline = math.inf, time.monotonic() + seconds + _LONGEST_TURN_SECONDS
        while True:
            now, state = time.monotonic(), self._turns.state
            self._gather(at_once=now >= deadline)
            if self._heard:
                return self._heard.popleft()
            silent_by = math.inf if state.hearing or self._pieces else min(silent_by, now + seconds)
            if now >= min(silent_by, deadline):
                return None
            if state.making_out:
                await self._turns.changed(self._pieces.ends_at(state))
                deadline += time.monotonic() - now
            else:
                await self._turns.changed(min(deadline, silent_by, self._pieces.ends_at(state)))

    async def listen_to(self, audio: AsyncGenerator[rtc.AudioFrame]) -> None:
        """Until it is cancelled. If the recogniser fails, keys still work."""
        async with contextlib.aclosing(audio):
            with contextlib.suppress(APIError):
                await (self._streamed if self._recognizer.streams else self._by_utterance)(audio)

    async def _by_utterance(self, audio: AsyncIterable[rtc.AudioFrame]) -> None:
        busy = partial(self._turns.mark, Activity.TRANSCRIPTION)
        utterances = UtteranceSTT(self._recognize, eager=False, on_busy=busy)

        async def collect() -> None:
            async for event in utterances.transcripts(utils.aio.Chan[rtc.AudioFrame]()):
                self.hear(event.alternatives[0].text, utterances.began)

        async with meanwhile(collect()):
            await self._detect(audio, utterances.detector)

    async def _streamed(self, audio: AsyncIterable[rtc.AudioFrame]) -> None:
        async with self._recognizer.model.stream() as stream:

            async def pushed() -> AsyncGenerator[rtc.AudioFrame]:
                async for frame in audio:
                    with contextlib.suppress(RuntimeError):  # the stream has failed
                        stream.push_frame(frame)
                    yield frame

            async with meanwhile(self._detect(pushed(), VoiceDetector())):
                async for event in stream:
                    if (
                        event.type is stt.SpeechEventType.FINAL_TRANSCRIPT
                        and event.alternatives[0].text.strip()
                    ):
                        self.hear(event.alternatives[0].text, self._turns.state.user.began)

    async def _detect(self, audio: AsyncIterable[rtc.AudioFrame], detector: VoiceDetector) -> None:
        async def follow(events: vad.VADStream) -> None:
            async for event in events:
                if event.type is vad.VADEventType.START_OF_SPEECH:
                    self._turns.send(UserStartedSpeaking())
                elif event.type is vad.VADEventType.END_OF_SPEECH:
                    self._turns.send(UserStoppedSpeaking())

        try:
            async with meanwhile(follow(detector.stream())):
                async for frame in audio:
                    detector.push_frame(frame)
                    # Before any speech, a tone is the network's.
                    if self._turns.state.user.began and self._beeps.ends_in(frame):
                        self.beeped = True
                        self._turns.wake()
        finally:
            self._turns.send(UserStoppedSpeaking())

    async def _recognize(self, frames: list[rtc.AudioFrame]) -> stt.SpeechEvent | None:
        try:
            return await self._recognizer.recognize(frames)
        except ModelError:
            return None

    def _gather(self, *, at_once: bool = False) -> None:
        if self._pieces and (at_once or time.monotonic() >= self._pieces.ends_at(self._turns.state)):
            self._heard.append(Heard(self._pieces.take(), self._pieces.began))
