"""A spoken conversation in a room, from its greeting to its last recorded word."""

import asyncio
import contextlib
import time
from collections.abc import Callable

from livekit import rtc
from livekit.agents import (
    NOT_GIVEN,
    AgentSession,
    AgentStateChangedEvent,
    CloseEvent,
    ErrorEvent,
    UserStateChangedEvent,
    llm,
    room_io,
    stt,
)
from livekit.agents.voice import SpeechHandle

from knowledge.approvals import Way
from knowledge.journal.entries import Turn
from knowledge.model_choices import Stage
from knowledge.text import storable
from voice_agent.conversation import turn_detection
from voice_agent.conversation.agent import GatedAgent
from voice_agent.conversation.agent_session import UnrecordedSession
from voice_agent.conversation.approval import ApprovalDialogue
from voice_agent.conversation.holding_phrase import HoldingPhrase
from voice_agent.conversation.join import Joined
from voice_agent.conversation.model_log import ModelLog
from voice_agent.conversation.playout import Playout
from voice_agent.conversation.recall import Recall, until_done
from voice_agent.conversation.stream_watch import StreamWatch
from voice_agent.conversation.stt import UtteranceSTT
from voice_agent.conversation.tool_calls import ToolCalls
from voice_agent.conversation.transcript import Transcript
from voice_agent.conversation.tts import SpeechOutput
from voice_agent.conversation.turn_state import TurnState
from voice_agent.models.audio_cache import KeptAudio
from voice_agent.models.errors import ModelError
from voice_agent.models.pipeline import VoiceModels
from voice_agent.models.selection import LOCAL
from voice_agent.models.vad import VoiceDetector
from voice_agent.tools.gate import Gate

# How long the end of a conversation waits for the words that were being transcribed.
_LAST_WORDS_SECONDS = 10
_CONNECT_SECONDS = 0.5


class SpokenConversation:
    def __init__(self, joined: Joined) -> None:
        self._joined = joined
        self._greeted = self._has_spoken = False
        self._connecting: asyncio.TimerHandle | None = None
        self._closed = False
        self._retired: list[tuple[Gate, Recall]] = []
        self._background: list[asyncio.Task[object]] = []
        # Why the conversation cannot go on, once that is so.
        self.broken: str | None = None
        # When either side last began or ceased to do something, by time.monotonic.
        self.last_progress = time.monotonic()

        self._log = ModelLog(joined.recorder)
        models = self._models = VoiceModels(joined.selection, joined.keys, self._log)
        settings, detector = joined.settings, VoiceDetector()
        self._holding = HoldingPhrase(joined.phrases.one_moment, settings.holding_phrase_seconds)
        self._awaiting_words: asyncio.Task[None] | None = None
        self._utterance_stt = self._stream = None
        if models.recognizer and models.recognizer.streams:
            models.recognizer.on_lost = self._on_model_error
            self._stream = StreamWatch(lambda: self.on_unheard())
        elif models.recognizer:
            # A local recogniser does one thing at a time, so a wrong guess would hold up the right one.
            eager = settings.speed_levers and joined.selection[Stage.STT][0].provider != LOCAL
            self._utterance_stt = UtteranceSTT(self._recognize, detector, eager=eager)
        self._session = UnrecordedSession(
            stt=models.recognizer.model if models.recognizer else NOT_GIVEN,
            llm=models.llm,
            tts=models.voice.model if models.voice else NOT_GIVEN,
            vad=detector,
            turn_handling=turn_detection.turn_handling(
                settings, joined.phrases, realtime=isinstance(models.llm, llm.RealtimeModel)
            ),
            use_tts_aligned_transcript=True,
            # During its warm-up the session is deaf, and an owner who speaks at once would lose words.
            aec_warmup_duration=None,
            user_away_timeout=None,
            session_close_transcript_timeout=0 if self._utterance_stt else 2,
            conn_options=models.connect_options(),
        )
        self._transcript = Transcript(self._session, joined.recorder, models)
        self.turn_state = TurnState(
            self._session,
            lambda: (
                self._transcript.unanswered
                or self._transcribing()
                or bool(self._stream and self._stream.busy)
            ),
            self._holding,
            self._speech_output(),
        )
        self._tool_calls = ToolCalls(self._session, self.turn_state, joined)
        self._asking = joined.gate.holding.approver = ApprovalDialogue(self.turn_state)
        self._gated_agent = GatedAgent(
            joined,
            models,
            self._transcript,
            self._utterance_stt,
            self.turn_state,
            self._tool_calls,
            self._asking,
            self._on_model_error,
        )
        # For an entrypoint that listens in: it gets the words and when they began, and True keeps them back.
        self.overhear: Callable[[str, float], bool] = lambda words, began: False
        # Told when speech could not be made out.
        self.on_unheard: Callable[[], None] = lambda: None
        self.on_audio: Callable[[rtc.AudioFrame], None] = lambda frame: None
        # Of the other side's latest stretch of speech, by time.monotonic.
        self.speech_began = self.speech_ended = 0.0
        self._gated_agent.on_audio = lambda frame: self.on_audio(frame)
        self._gated_agent.keeps_back = self._keeps_back
        if self._utterance_stt:
            self._utterance_stt.on_unheard = lambda: self.on_unheard()
        self._session.on("error", self._on_error)
        self._session.on("close", self._on_close)
        self._session.on("agent_state_changed", self._on_progress)
        self._session.on("user_state_changed", self._on_progress)

    @property
    def busy(self) -> bool:
        """Whether either side is speaking, or a reply is still to come."""
        return (
            not (self._greeted and self.turn_state.free)
            or self._tool_calls.under_way
            or self._asking.about_to_ask
        )

    async def start(self, room: rtc.Room, identity: str) -> None:
        joined = self._joined
        if chat := self._models.chat:
            warming = chat.warm(joined.system_prompt.text, joined.opening, joined.gate.toolbox.definitions())
            self._background.append(asyncio.create_task(warming))
        is_test = joined.recorder.session.is_test
        # A real caller has no keyboard.
        may_type = is_test or not joined.on_the_phone
        # Captions that keep pace with the voice fall behind on a busy machine, and then lose their last words.
        captions = room_io.TextOutputOptions(sync_transcription=False) if is_test else NOT_GIVEN
        await self._session.start(
            self._gated_agent,
            room=room,
            record=False,
            session_host=False,
            room_options=room_io.RoomOptions(
                participant_identity=identity,
                close_on_disconnect=False,
                audio_input=turn_detection.audio_input(
                    joined.settings, whole_utterances=bool(self._utterance_stt)
                ),
                text_output=captions,
                text_input=may_type and room_io.TextInputOptions(text_input_cb=self._on_typed),
            ),
        )
        if output := self._session.output.audio:
            self._session.output.audio = Playout(
                output, self._session.room_io.subscribed_fut, self.turn_state.until_ours
            )

    def greet(self) -> None:
        self.turn_state.say(self._joined.opening)
        self.begin()

    def begin(self) -> None:
        self._greeted = True
        # Once the greeting is on its way, since they take processor time from it.
        self._connecting = asyncio.get_running_loop().call_later(_CONNECT_SECONDS, self._connect)

    def cut_in(self) -> None:
        """Stop whatever the agent is saying."""
        if not self._closed:
            self._session.interrupt(force=True)

    def answer(self, words: str | None) -> SpeechHandle:
        """Have the model reply, to words that did not come as a turn, or to none."""
        return self._session.generate_reply(user_input=words or NOT_GIVEN)

    def note(self, words: str) -> None:
        """Add words that code has answered to the transcript, and to what the model reads."""
        if words:
            self._transcript.add(message := llm.ChatMessage(role="user", content=[words]))
            self._background.append(asyncio.create_task(self._gated_agent.note_unanswered(message)))

    async def switch(self, to: Joined) -> None:
        """Go on under the policy of a second join."""
        joined = self._joined
        self._retired.append((joined.gate, joined.recall))
        joined.system_prompt.close()
        to.recall.of_turn = joined.recall.of_turn
        joined.system_prompt, joined.gate, joined.recall, joined.farewell = (
            to.system_prompt,
            to.gate,
            to.recall,
            to.farewell,
        )
        await self._gated_agent.update_tools(self._gated_agent.gated_tools())
        to.gate.toolbox.connect()

    def pause(self) -> None:
        """The other side has gone. Whoever was speaking is cut off, and nothing is answered."""
        if self._closed or not self.turn_state.attended:
            return
        self.turn_state.attended = False
        self._transcript.cut_off = self._session.user_state == "speaking"
        self._session.interrupt(force=True)
        if self._utterance_stt:
            self._utterance_stt.fall_silent()

    def resume(self) -> None:
        self.turn_state.attended = True
        self._transcript.cut_off = False

    async def aclose(self) -> None:
        with contextlib.suppress(RuntimeError):  # it never started
            self.pause()
        await _until(lambda: not self._transcribing(), _LAST_WORDS_SECONDS)
        unheard = self._transcribing()
        self._tool_calls.close()
        if self._stream:
            self._stream.close()
        if self._connecting:
            self._connecting.cancel()
        await self._session.aclose()
        await self._joined.gate.aclose()
        for gate, recall in self._retired:
            await gate.aclose()
            await recall.aclose()
        if unheard:
            self.on_unheard()
        last_words = self._utterance_stt.release() if self._utterance_stt else ""
        self._transcript.finish("" if last_words and self._keeps_back(last_words) else last_words)
        for task in filter(None, (*self._background, self._awaiting_words)):
            task.cancel()
        self._joined.system_prompt.close()
        await self._joined.recall.aclose()
        await self._models.aclose()

    def _connect(self) -> None:
        """Opening a connection takes longer than a turn allows."""
        joined = self._joined
        joined.gate.toolbox.connect()
        self._background.append(asyncio.create_task(joined.recall.within(joined.greeting, 0)))
        if self.turn_state.speech_output:
            self._background.append(asyncio.create_task(self.turn_state.speech_output.prepare()))
        if joined.settings.speed_levers:
            self._background.append(asyncio.create_task(self._models.keep_connected()))

    def _speech_output(self) -> SpeechOutput | None:
        joined, models = self._joined, self._models
        if not models.voice:
            return None
        models.voice.spoken_form = joined.spoken_form
        folder = joined.settings.home.kept_audio(joined.recorder.session.account_id)
        kept = KeptAudio(folder, models.voice.identity) if joined.settings.speed_levers else None
        lines = (joined.greeting, *joined.phrases.in_every_call)
        return SpeechOutput(models.voice, self._holding, kept, lines, self._on_model_error)

    async def _recognize(self, frames: list[rtc.AudioFrame]) -> stt.SpeechEvent | None:
        assert self._models.recognizer
        try:
            return await self._models.recognizer.recognize(frames)
        except ModelError as error:
            self._on_model_error(error)
            return None

    def _keeps_back(self, words: str) -> bool:
        if self._stream:
            self._stream.words_came()
        return self.overhear(words, self._utterance_stt.began if self._utterance_stt else self.speech_began)

    def _transcribing(self) -> bool:
        return self._utterance_stt is not None and self._utterance_stt.busy

    async def _on_typed(self, session: AgentSession[None], event: room_io.TextInputEvent) -> None:
        text, limit = storable(event.text).strip(), self._joined.settings.typed_characters
        # An entrypoint that listens in gets typed words as it gets a transcript.
        if not text or self.overhear(text, time.monotonic()):
            return
        await session.interrupt(force=True)
        if len(text) > limit:
            self._joined.recorder.record(Turn(role="user", text=text[:limit], typed=True, interrupted=True))
            self.turn_state.say(
                f"That message is longer than the limit of {limit} characters. Please send it in parts."
            )
            return
        self._transcript.typed.append(text)
        message = llm.ChatMessage(role="user", content=[text])
        # A realtime model is not asked to answer a yes or a no: it would do so before the result has come.
        asked_again = self._asking.hear(message, Way.TYPED)
        if asked_again or (self.turn_state.realtime and self._tool_calls.under_way):
            await self._gated_agent.note_unanswered(message)
        else:
            if self.turn_state.realtime:
                await until_done(self._catch_up(), self._joined.settings.recall_deadline_ms / 1000)
            session.generate_reply(user_input=text)

    def _on_model_error(self, error: ModelError, recovered: bool = False) -> None:
        """For what no retry and no fallback could mend."""
        self._log.failed(error, recovered=recovered)
        if error.stage is Stage.STT:
            self.on_unheard()
        if not recovered and self.broken is None:
            # A call's reason for ending is kept also without consent.
            self.broken = str(error.for_session(explained=not self._joined.on_the_phone))

    def _on_error(self, event: ErrorEvent) -> None:
        realtime = self._models.realtime
        if (
            realtime
            and isinstance(event.error, llm.RealtimeModelError)
            and (fatal := realtime.on_error(event.error))
        ):
            self._on_model_error(fatal)

    def _on_progress(self, event: AgentStateChangedEvent | UserStateChangedEvent) -> None:
        self.last_progress = time.monotonic()
        if isinstance(event, UserStateChangedEvent) and event.new_state == "speaking":
            self.speech_began = self.last_progress
            if self._stream:
                self._stream.speech_began()
            self._catch_up()
        elif isinstance(event, UserStateChangedEvent) and not self.turn_state.realtime:
            self.speech_ended = self.last_progress
            if self._stream:
                self._stream.speech_ended()
            self._holding.wait_from(event.created_at)
            if self._awaiting_words:
                self._awaiting_words.cancel()
            self._awaiting_words = asyncio.create_task(self._hold_for_words())
        elif event.old_state == "speaking" and isinstance(event, AgentStateChangedEvent):
            self._has_spoken, self._holding.alone = True, False
            if self.turn_state.realtime:
                self._holding.over()

    async def _hold_for_words(self) -> None:
        """While the recogniser is slow, there is no reply yet for the holding phrase to be part of."""
        recognizer, turn_state = self._models.recognizer, self.turn_state
        while True:
            await asyncio.sleep(self._holding.remaining)
            awaited = self._transcribing() or (recognizer and recognizer.reconnecting)
            if not (awaited and turn_state.silent and turn_state.attended and self._has_spoken):
                break
            self._holding.said()
            turn_state.say(self._holding.text)
        if turn_state.free or turn_state.agent_speaks:
            self._holding.over()

    def _catch_up(self) -> "asyncio.Task[None]":
        task = asyncio.create_task(self._gated_agent.catch_up())
        self._background = [*(other for other in self._background if not other.done()), task]
        return task

    def _on_close(self, event: CloseEvent) -> None:
        self._closed = True
        if event.error and self.broken is None:
            self.broken = "A model failed."


async def _until(condition: Callable[[], bool], seconds: float) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while not condition():
                await asyncio.sleep(0.02)
