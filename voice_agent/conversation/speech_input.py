"""The user's side of the floor: from their audio to the words that the session gets."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Callable
from functools import partial

from livekit import rtc
from livekit.agents import AgentSession, stt, utils, vad

from knowledge.model_choices import Stage
from knowledge.text import storable
from voice_agent.conversation.early_reply import EarlyReply
from voice_agent.conversation.join import Joined
from voice_agent.conversation.overlaps import Overlaps
from voice_agent.conversation.stream_watch import StreamWatch
from voice_agent.conversation.stt import UtteranceSTT
from voice_agent.conversation.turn_context import TurnContext
from voice_agent.conversation.turn_detection import HESITATION_SECONDS
from voice_agent.conversation.turn_events import Activity, UserStartedSpeaking, UserStoppedSpeaking
from voice_agent.conversation.turn_machine import TurnMachine
from voice_agent.models.errors import ModelError
from voice_agent.models.selection import LOCAL
from voice_agent.models.stt import Recognizer
from voice_agent.models.vad import VoiceDetector

Audio = AsyncIterable[rtc.AudioFrame]
# The session drops a turn that ends during speech which cannot be interrupted, and does not say so.
_DROPPED_TURN_SECONDS = 2


class Listener:
    """For an entrypoint that hears everything before the model does. This one lets it all pass."""

    def intercept(self, words: str, began: float) -> bool:
        """True keeps the words from the model and from the journal. `began` is by time.monotonic."""
        return False

    def needs_every_word(self) -> bool:
        """Whether even a listening noise is to reach `intercept`."""
        return False

    def on_unheard(self) -> None:
        """Some speech could not be made out."""

    def on_audio(self, frame: rtc.AudioFrame) -> None:
        """Each frame of the user's audio."""


class SpeechInput:
    def __init__(
        self,
        joined: Joined,
        recognizer: Recognizer | None,
        turns: TurnMachine,
        turn_context: TurnContext,
        overlaps: Overlaps,
        listener: Listener,
        on_lost: Callable[[ModelError], None],
    ) -> None:
        """A realtime model hears for itself, and has no `recognizer`."""
        self._recognizer = recognizer
        self._turns = turns
        self._turn_context = turn_context
        self._overlaps = overlaps
        self._listener = listener
        self._on_lost = on_lost
        longest_pause = max(joined.settings.unfinished_pause_seconds, HESITATION_SECONDS)
        self._longest_endpointing = longest_pause + _DROPPED_TURN_SECONDS
        self._giving_up: asyncio.TimerHandle | None = None
        self._listening = asyncio.Event()
        self._listening.set()
        self._stops = 0
        # Of the wait for a stream's next event.
        self._deadline: asyncio.Timeout | None = None
        self._sample_rate = 0
        self._utterances = self._stream = self._early_reply = None
        on_busy = partial(turns.mark, Activity.TRANSCRIPTION)
        if recognizer and recognizer.streams:
            self._stream = StreamWatch(on_busy, listener.on_unheard)
            # A local chat model does one thing at a time, so a wrong guess would hold up the right one.
            if joined.settings.speed_levers and not turn_context.local:
                self._early_reply = EarlyReply()
        elif recognizer:
            self._utterances = UtteranceSTT(
                self._recognize,
                eager=joined.settings.speed_levers,
                previews=turn_context.local and joined.selection[Stage.STT][0].provider == LOCAL,
                terms=joined.terms,
                on_busy=on_busy,
                on_unheard=listener.on_unheard,
                on_partial=partial(self._anticipate, final=False),
            )
        self.detector = self._utterances.detector if self._utterances else VoiceDetector(self._on_detected)

    @property
    def by_utterance(self) -> bool:
        return self._utterances is not None

    @property
    def transcribing(self) -> bool:
        """Whether there is speech for which the recogniser has neither given words nor been given up on."""
        state = self._turns.state
        return Activity.TRANSCRIPTION in state.under_way or (self._stream is not None and state.user.speaking)

    @property
    def delayed(self) -> bool:
        """A stream's silence is no delay: it gives no words for a cough either."""
        return (self.by_utterance and self.transcribing) or bool(
            self._recognizer and self._recognizer.reconnecting
        )

    def transcripts(
        self,
        audio: Audio,
        streamed: Callable[[Audio], AsyncIterable[stt.SpeechEvent]],
        session: AgentSession[None],
    ) -> AsyncIterator[stt.SpeechEvent]:
        if self._utterances:
            events = self._passed_on(self._utterances.transcripts(self._tapped(audio)))
        else:
            events = self._passed_on(self._while_listening(self._tapped(audio), streamed))
        return self._early_reply.begun_from(events, session) if self._early_reply else events

    def speech_began(self) -> None:
        self._turns.send(UserStartedSpeaking())
        self._overlaps.sound_began()
        if self._giving_up:
            self._giving_up.cancel()
        if self._stream:
            self._stream.speech_began()

    def speech_ended(self) -> None:
        self._turns.send(UserStoppedSpeaking())
        self._overlaps.sound_ended()
        self._give_up_later()
        if self._stream:
            self._stream.speech_ended()

    def fall_silent(self) -> None:
        """The audio has stopped, perhaps in mid-sentence."""
        if self._utterances:
            self._utterances.fall_silent()

    def stop_listening(self) -> None:
        """No audio will come for a while. A stream is closed, since providers fail one that is sent nothing."""
        self._listening.clear()
        self._stops += 1
        if self._turns.state.user.speaking and self._sample_rate:
            self.detector.push_frame(utils.audio.silence_frame(1.0, self._sample_rate))
        if self._deadline and not self._deadline.expired():
            self._deadline.reschedule(0)

    def listen_again(self) -> None:
        self._listening.set()

    def close(self) -> str:
        """Returns the words that were made out and never passed on."""
        if self._giving_up:
            self._giving_up.cancel()
        if self._stream:
            self._stream.stop_waiting()
        words = self._utterances.release() if self._utterances else ""
        return "" if words and self._is_kept_back(words, final=True) else words

    async def _while_listening(
        self, audio: Audio, streamed: Callable[[Audio], AsyncIterable[stt.SpeechEvent]]
    ) -> AsyncIterator[stt.SpeechEvent]:
        """A stream for each stretch of listening. Closing one would close `audio` too, if it read that itself."""
        frames = utils.aio.Chan[rtc.AudioFrame]()

        async def forward() -> None:
            async for frame in audio:
                if self._listening.is_set():
                    frames.send_nowait(frame)
            frames.close()

        forwarding = asyncio.create_task(forward())
        try:
            while await self._listening.wait():
                events, stops = aiter(streamed(frames)), self._stops
                while event := await self._next_unless_stopped(events):
                    yield event
                if stops == self._stops:
                    return
        finally:
            await utils.aio.cancel_and_wait(forwarding)

    async def _next_unless_stopped(self, events: AsyncIterator[stt.SpeechEvent]) -> stt.SpeechEvent | None:
        deadline = self._deadline = asyncio.timeout(None if self._listening.is_set() else 0)
        try:
            async with deadline:
                return await anext(events, None)
        except TimeoutError:
            if not deadline.expired():
                raise
            return None
        finally:
            self._deadline = None

    async def _passed_on(self, events: AsyncIterable[stt.SpeechEvent]) -> AsyncIterator[stt.SpeechEvent]:
        async for event in events:
            for said in event.alternatives:
                said.text = storable(said.text)
            words = event.alternatives[0].text.strip() if event.alternatives else ""
            final = event.type is stt.SpeechEventType.FINAL_TRANSCRIPT
            if not words or self._passes(words, final=final):
                yield event
            elif final and self._stream:
                # The session would keep the interim words, and make a turn of them when it closes.
                nothing = stt.SpeechData(language=event.alternatives[0].language, text="")
                yield stt.SpeechEvent(stt.SpeechEventType.INTERIM_TRANSCRIPT, alternatives=[nothing])

    def _on_detected(self, event: vad.VADEvent) -> None:
        if self._early_reply:
            self._early_reply.on_detected(event)

    async def _tapped(self, audio: Audio) -> AsyncIterator[rtc.AudioFrame]:
        async for frame in audio:
            self._sample_rate = frame.sample_rate
            self._overlaps.hear(frame)
            self._listener.on_audio(frame)
            yield frame

    def _passes(self, words: str, *, final: bool) -> bool:
        if self._recognizer:
            self._recognizer.heard_words()
        if self._is_kept_back(words, final=final):
            return False
        self._anticipate(words, final=final)
        if final:
            self._turns.mark(Activity.ENDPOINTING, True)
            self._give_up_later()
        return True

    def _give_up_later(self) -> None:
        """The session ends no turn while the user speaks, so the time runs only in silence."""
        if self._giving_up:
            self._giving_up.cancel()
        if not self._turns.state.user.speaking:
            self._giving_up = asyncio.get_running_loop().call_later(
                self._longest_endpointing, self._turns.mark, Activity.ENDPOINTING, False
            )

    def _is_kept_back(self, words: str, *, final: bool) -> bool:
        if self._stream and final:
            self._stream.words_came()
        if not (self._overlaps.is_turn(words, final=final) or self._listener.needs_every_word()):
            return True
        began = self._utterances.began if self._utterances else self._turns.state.user.began
        return self._listener.intercept(words, began) if final else self._turns.state.scripted

    def _anticipate(self, words: str, *, final: bool) -> None:
        if not self._turns.state.scripted:
            self._turn_context.hear(words, final=final)

    async def _recognize(self, frames: list[rtc.AudioFrame]) -> stt.SpeechEvent | None:
        assert self._recognizer
        try:
            return await self._recognizer.recognize(frames)
        except ModelError as error:
            self._on_lost(error)
            return None
