"""A spoken conversation in a room, from its greeting to its last recorded word.

This builds its parts, each from those before it: `SpeechInput` hears, `Speaker` speaks, `ToolCalls` follows the
tools, and `GatedAgent` is what livekit-agents calls. They share one `TurnMachine`.
"""

import asyncio
import contextlib
import time
from collections.abc import Iterator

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
)

from knowledge.approvals import Way
from knowledge.journal.entries import Turn
from knowledge.model_choices import Stage
from knowledge.text import storable
from voice_agent.conversation import turn_detection
from voice_agent.conversation.agent import GatedAgent
from voice_agent.conversation.approval import ApprovalDialogue
from voice_agent.conversation.audio_track import AudioTrack
from voice_agent.conversation.captions import Captions
from voice_agent.conversation.clauses import without_markdown
from voice_agent.conversation.holding_phrase import HoldingPhrase
from voice_agent.conversation.join import Joined
from voice_agent.conversation.model_log import ModelLog
from voice_agent.conversation.overlaps import Overlaps
from voice_agent.conversation.playout import Playout
from voice_agent.conversation.recall import Recall, until_done
from voice_agent.conversation.speaker import Speaker
from voice_agent.conversation.speech_input import Listener, SpeechInput
from voice_agent.conversation.tasks import Tasks
from voice_agent.conversation.tool_calls import ToolCalls
from voice_agent.conversation.transcript import Transcript
from voice_agent.conversation.tts import SpeechOutput
from voice_agent.conversation.turn_context import TurnContext
from voice_agent.conversation.turn_events import Activity, Failed, UserJoined, UserLeft
from voice_agent.conversation.turn_machine import TurnMachine
from voice_agent.conversation.turn_state import Floor
from voice_agent.models.audio_cache import AudioCache
from voice_agent.models.errors import ModelError
from voice_agent.models.livekit_internals import VoiceSession
from voice_agent.models.pipeline import VoiceModels
from voice_agent.models.selection import chats_locally
from voice_agent.models.stt import Recognizer
from voice_agent.models.tts import Voice
from voice_agent.tools.gate import Gate

# How long the end of a conversation waits for the words that were being transcribed.
_LAST_WORDS_SECONDS = 10
_PREWARM_SECONDS = 0.5


class VoiceConversation:
    def __init__(self, joined: Joined, listener: Listener) -> None:
        self._joined = joined
        self._listener = listener
        self._has_spoken = False
        self._awaiting_words: asyncio.Task[object] | None = None
        self._retired: list[tuple[Gate, Recall]] = []
        self._log = ModelLog(joined.recorder)

        turns = self.turns = TurnMachine()
        self._tasks = Tasks(turns, essential=False)
        self._audio_tasks = Tasks(turns, essential=True)
        models = self._models = VoiceModels(
            joined.selection,
            joined.keys,
            self._log,
            joined.spoken_form,
            self._on_model_error,
            joined.terms,
            joined.language,
        )
        turn_context = TurnContext(joined)
        self._track = AudioTrack()
        self._overlaps = Overlaps(self._track, turns)
        self._input = SpeechInput(
            joined, models.recognizer, turns, turn_context, self._overlaps, listener, self._on_model_error
        )
        session = self._session = _session(joined, models, self._input)
        holding = HoldingPhrase(joined.phrases.one_moment, joined.settings.holding_phrase_seconds, turns)
        speaker = self.speaker = Speaker(session, turns, holding, self._speech_output(holding))
        self._transcript = Transcript(session, joined.recorder, models)
        self._approval = ApprovalDialogue(turns, speaker)
        self._tool_calls = ToolCalls(session, turns, speaker, joined, self._approval.ask)
        self._agent = GatedAgent(
            joined,
            models.chat,
            turns,
            self._input,
            speaker,
            turn_context,
            self._transcript,
            self._tool_calls,
            self._approval,
            self._on_model_error,
        )
        joined.language.on_change(self._on_language)
        session.on("error", self._on_error)
        session.on("close", self._on_close)
        session.on("agent_state_changed", self._on_agent_state)
        session.on("user_state_changed", self._on_user_state)

    @property
    def source(self) -> rtc.AudioSource:
        """For sound that is not the agent's speech, while there is none."""
        return self._track.source

    @property
    def voice(self) -> Voice:
        """In the line's first language."""
        assert self._models.voice, "a call never has a realtime model"
        return self._models.voice

    @property
    def recognizer(self) -> Recognizer:
        assert self._models.recognizer, "a call never has a realtime model"
        return self._models.recognizer

    @property
    def user_turns(self) -> list[llm.ChatMessage]:
        return [message for message in self._agent.chat_ctx.messages() if message.role == "user"]

    async def start(self, room: rtc.Room, opening: str) -> None:
        """`opening` is the agent's first line, which a local model reads ahead with its prompt."""
        joined, session, self.room = self._joined, self._session, room
        self._audio_tasks.start(self._track.run(room))
        # Once it is asked to, LiveKit publishes the track on threads of its own, while the session starts.
        await asyncio.sleep(0)
        if chat := self._models.chat:
            self._tasks.start(
                chat.warm(joined.system_prompt.text, opening, joined.gate.toolbox.definitions())
            )
        is_test = joined.recorder.session.is_test
        # A real caller has no keyboard.
        may_type = is_test or not joined.on_the_phone
        session.output.audio = self._track
        await session.start(
            self._agent,
            room=room,
            record=False,
            session_host=False,
            room_options=room_io.RoomOptions(
                participant_identity=joined.recorder.session.participant,
                close_on_disconnect=False,
                audio_input=turn_detection.audio_input(joined.settings, realtime=self.speaker.realtime),
                audio_output=False,
                text_output=room_io.TextOutputOptions(sync_transcription=False),
                text_input=may_type and room_io.TextInputOptions(text_input_cb=self._on_typed),
            ),
        )
        assert session.output.transcription, "the room has just set it"
        # A test call's script goes by the words, and wants them whole and at once.
        captions = Captions(session.output.transcription, self._track, paced=not is_test)
        session.output.transcription = captions
        session.output.audio = Playout(self._track, captions, self.turns, self._overlaps)
        self._audio_tasks.start(captions.run())

    def begin(self) -> None:
        """The user is there, and the first line is on its way."""
        self.turns.mark(Activity.STARTUP, False)
        self._tasks.start(self._prewarm())

    def note(self, words: str) -> None:
        """Add words that code has answered to the transcript, and to what the model reads."""
        if words:
            self._transcript.add(message := llm.ChatMessage(role="user", content=[words]))
            self._tasks.start(self._agent.note_unanswered(message))

    async def switch(self, to: Joined) -> None:
        """Go on under the policy of a second join."""
        joined = self._joined
        self._retired.append((joined.gate, joined.recall))
        joined.system_prompt.close()
        to.language.change_to(joined.language.code)
        joined.language.on_change(lambda: to.language.change_to(joined.language.code))
        to.recall.of_turn = joined.recall.of_turn
        joined.system_prompt, joined.gate, joined.recall, joined.farewell = (
            to.system_prompt,
            to.gate,
            to.recall,
            to.farewell,
        )
        await self._agent.update_tools(self._agent.gated_tools())
        to.gate.toolbox.connect()

    @contextlib.contextmanager
    def not_listening(self) -> Iterator[None]:
        """The user's audio is dropped where it comes in. If the conversation ends meanwhile, it stays so."""
        self._input.stop_listening()
        self._session.input.set_audio_enabled(False)
        try:
            yield
        finally:
            if self.turns.state.end_reason is None:
                self._session.input.set_audio_enabled(True)
                self._input.listen_again()

    def pause(self) -> None:
        """The user has gone. Whoever was speaking is cut off, and nothing is answered."""
        if (user := self.turns.state.user).present:
            self.turns.send(UserLeft())
            self._transcript.cut_off = user.speaking
            self.speaker.interrupt()
            self._input.fall_silent()

    def resume(self) -> None:
        self.turns.send(UserJoined())
        if self.turns.state.user.present:
            self._transcript.cut_off = False

    async def aclose(self) -> None:
        """The user's last words come first, since they may answer a question or withdraw consent."""
        with contextlib.suppress(RuntimeError):  # it never started
            self.pause()
        all_heard = await self.turns.until(lambda _: not self._input.transcribing, _LAST_WORDS_SECONDS)
        self._tool_calls.close()
        await self._session.finish()
        self._audio_tasks.cancel()
        await self._track.aclose()
        await self._joined.gate.aclose()
        for gate, recall in self._retired:
            await gate.aclose()
            await recall.aclose()
        if not all_heard:
            self._listener.on_unheard()
        self._transcript.finish(self._input.close())
        self._tasks.cancel()
        self._joined.system_prompt.close()
        await self._joined.recall.aclose()
        await self._models.aclose()

    async def _prewarm(self) -> None:
        """Opening a connection takes longer than a turn allows, and would take processor time from the greeting."""
        await asyncio.sleep(_PREWARM_SECONDS)
        joined = self._joined
        joined.gate.toolbox.connect()
        self._tasks.start(joined.recall.within(joined.greeting, 0))
        if self.speaker.output:
            self._tasks.start(self.speaker.output.prepare())
        if joined.settings.speed_levers:
            self._tasks.start(self._models.keep_connected())

    def _speech_output(self, holding: HoldingPhrase) -> SpeechOutput | None:
        joined, voice = self._joined, self._models.voices
        if not voice:
            return None
        folder = joined.settings.home.kept_audio(joined.recorder.session.account_id)
        kept = AudioCache(folder, voice.identity) if joined.settings.speed_levers else None
        greeting = () if joined.greeting_is_personal else (joined.greeting,)
        lines = (*greeting, *joined.phrases.in_every_call)
        return SpeechOutput(
            voice, holding, kept, lines, self._on_model_error, slow_model=chats_locally(joined.selection)
        )

    def _on_language(self) -> None:
        self.speaker.holding.text = self._joined.phrases.one_moment
        if self.speaker.output:
            self._tasks.start(self.speaker.output.prepare())

    def _on_typed(self, _: AgentSession[None], event: room_io.TextInputEvent) -> None:
        if (text := storable(event.text).strip()) and not self._listener.intercept(text, time.monotonic()):
            self._tasks.start(self._answer_typed(text), Activity.TYPED_TURN)

    async def _answer_typed(self, text: str) -> None:
        settings, speaker = self._joined.settings, self.speaker
        limit = settings.typed_characters
        await self._session.interrupt(force=True)
        if len(text) > limit:
            self._joined.recorder.record(Turn(role="user", text=text[:limit], typed=True, interrupted=True))
            speaker.say(
                f"That message is longer than the limit of {limit} characters. Please send it in parts."
            )
            return
        self._transcript.typed.append(text)
        message = llm.ChatMessage(role="user", content=[text])
        # A realtime model is not asked to answer a yes or a no: it would do so before the result has come.
        asked_again = self._approval.hear(message, Way.TYPED)
        if asked_again or (speaker.realtime and Activity.TOOL_CALL in self.turns.state.under_way):
            await self._agent.note_unanswered(message)
            return
        if speaker.realtime:
            await until_done(
                self._tasks.start(self._agent.refresh_prompt()), settings.recall_deadline_ms / 1000
            )
        speaker.reply(text)

    def _on_user_state(self, event: UserStateChangedEvent) -> None:
        if event.new_state == "speaking":
            self._input.speech_began()
            self._tasks.start(self._agent.refresh_prompt())
            return
        self._input.speech_ended()
        if not self.speaker.realtime:
            self.speaker.holding.wait_from(event.created_at)
            if self._awaiting_words:
                self._awaiting_words.cancel()
            self._awaiting_words = self._tasks.start(self._hold_for_words())
            self._tasks.start(self._go_on_unless_it_was_a_turn())

    def _on_agent_state(self, event: AgentStateChangedEvent) -> None:
        if event.old_state == "speaking":
            self._has_spoken = True
            if self.speaker.realtime:
                self.speaker.holding.over()

    async def _go_on_unless_it_was_a_turn(self) -> None:
        """A turn has ended the paused speech by then."""
        await self.turns.until(
            lambda state: not (state.hearing or Activity.WITHDRAWAL_CHECK in state.under_way)
        )
        self.speaker.go_on()

    async def _hold_for_words(self) -> None:
        """While the recogniser is slow, there is no reply yet for the holding phrase to be part of."""
        speaker, holding = self.speaker, self.speaker.holding
        while True:
            await asyncio.sleep(holding.remaining)
            if not (self._input.delayed and speaker.may_fill and self._has_spoken):
                break
            holding.said()
            speaker.say(holding.text)
        state = self.turns.state
        if state.floor is Floor.FREE or state.agent_speaks or (state.keying and not state.owes_reply):
            holding.over()

    def _on_model_error(self, error: ModelError, recovered: bool = False) -> None:
        """For what no retry and no fallback could mend."""
        self._log.failed(error, recovered=recovered)
        if error.stage is Stage.STT:
            self._listener.on_unheard()
        if not recovered:
            # A call's reason for ending is kept also without consent.
            self.turns.send(Failed(str(error.for_session(explained=not self._joined.on_the_phone))))

    def _on_error(self, event: ErrorEvent) -> None:
        realtime = self._models.realtime
        if (
            realtime
            and isinstance(event.error, llm.RealtimeModelError)
            and (fatal := realtime.on_error(event.error))
        ):
            self._on_model_error(fatal)

    def _on_close(self, event: CloseEvent) -> None:
        if event.error:
            self.turns.send(Failed("A model failed."))


def _session(joined: Joined, models: VoiceModels, speech_input: SpeechInput) -> VoiceSession:
    return VoiceSession(
        stt=models.recognizer.model if models.recognizer else NOT_GIVEN,
        llm=models.llm,
        tts=models.voice.model if models.voice else NOT_GIVEN,
        vad=speech_input.detector,
        turn_handling=turn_detection.turn_handling(
            joined.settings, joined.language, realtime=bool(models.realtime)
        ),
        use_tts_aligned_transcript=True,
        tts_text_transforms=[without_markdown, "filter_emoji"],
        # During its warm-up the session is deaf, and an owner who speaks at once would lose words.
        aec_warmup_duration=None,
        user_away_timeout=None,
        session_close_transcript_timeout=0 if speech_input.by_utterance else 2,
        conn_options=models.connect_options(),
    )
