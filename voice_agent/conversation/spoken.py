"""A spoken conversation in a room, from its greeting to its last recorded word."""

import asyncio
import contextlib
import time
from collections.abc import Callable

from livekit import rtc
from livekit.agents import NOT_GIVEN, AgentSession, CloseEvent, ErrorEvent, llm, room_io

from knowledge.journal.entries import Failure, Turn
from knowledge.model_choices import Stage
from knowledge.text import storable
from voice_agent.conversation.hearing import Hearing
from voice_agent.conversation.join import Joined
from voice_agent.conversation.speaker import Speaker
from voice_agent.conversation.transcript import Transcript
from voice_agent.models.voice import VoiceModels, describe

# How long the end of a conversation waits for the words that were being transcribed.
_LAST_WORDS_SECONDS = 10


class SpokenConversation:
    def __init__(self, joined: Joined) -> None:
        self._joined = joined
        self._last_failures: dict[str, str] = {}
        self._greeted = False
        self._closed = False
        self._warming: list[asyncio.Task[object]] = []
        # Why the conversation cannot go on, once that is so.
        self.broken: str | None = None
        # When either side last began or ceased to do something, by time.monotonic.
        self.last_progress = time.monotonic()

        models = self._models = VoiceModels(joined.selection, joined.keys, self._on_model_failure)
        options = models.connect_options()
        self._realtime = isinstance(models.llm, llm.RealtimeModel)
        self._hearing = None
        if models.stt and not models.stt_streams:
            self._hearing = Hearing(models.stt, models.vad, options.stt_conn_options)
        self._session: AgentSession[None] = AgentSession(
            stt=models.stt or NOT_GIVEN,
            llm=models.llm,
            tts=models.tts or NOT_GIVEN,
            vad=models.vad,
            # Both are named: left open, livekit-agents may pick a detector in LiveKit's cloud.
            turn_handling={
                "turn_detection": "realtime_llm" if self._realtime else "vad",
                "interruption": {"mode": "vad"},
            },
            use_tts_aligned_transcript=True,
            # During its warm-up the session is deaf, and an owner who speaks at once would lose words.
            aec_warmup_duration=None,
            user_away_timeout=None,
            session_close_transcript_timeout=0 if self._hearing else 2,
            conn_options=options,
        )
        self._transcript = Transcript(self._session, joined.recorder, models)
        self._speaker = Speaker(joined, self._transcript, self._hearing)
        self._session.on("error", self._on_error)
        self._session.on("close", self._on_close)
        self._session.on("agent_state_changed", self._on_progress)
        self._session.on("user_state_changed", self._on_progress)

    @property
    def busy(self) -> bool:
        """Whether either side is speaking, or a reply is still to come."""
        return (
            not self._greeted
            or self._session.user_state == "speaking"
            or self._session.agent_state != "listening"
            or self._session.current_speech is not None
            or self._transcript.unanswered
            or self._transcribing()
        )

    async def start(self, room: rtc.Room, identity: str) -> None:
        joined = self._joined
        self._warming = [
            asyncio.create_task(self._models.warm(joined.prompt, joined.greeting, joined.gate.offered)),
            # The first search opens connections, which takes longer than a turn allows.
            asyncio.create_task(joined.recall.within(joined.greeting, 0)),
        ]
        await self._session.start(
            self._speaker,
            room=room,
            record=False,
            session_host=False,
            room_options=room_io.RoomOptions(
                participant_identity=identity,
                close_on_disconnect=False,
                text_input=room_io.TextInputOptions(text_input_cb=self._on_typed),
            ),
        )

    def greet(self) -> None:
        if self._realtime:
            self._session.generate_reply(instructions=f"Greet the owner with: {self._joined.greeting}")
        else:
            self._session.say(self._joined.greeting)
        self._greeted = True

    def pause(self) -> None:
        """The other side has gone. Whoever was speaking is cut off, and nothing is answered."""
        if self._closed or not self._speaker.answering:
            return
        self._speaker.answering = False
        self._transcript.cut_off = self._session.user_state == "speaking"
        self._session.interrupt(force=True)
        if self._hearing:
            self._hearing.fall_silent()

    def resume(self) -> None:
        self._speaker.answering = True
        self._transcript.cut_off = False

    async def aclose(self) -> None:
        with contextlib.suppress(RuntimeError):  # it never started
            self.pause()
        await _until(lambda: not self._transcribing(), _LAST_WORDS_SECONDS)
        await self._session.aclose()
        self._transcript.finish(self._hearing.release() if self._hearing else "")
        for task in self._warming:
            task.cancel()
        await self._joined.recall.aclose()
        await self._models.aclose()

    def _transcribing(self) -> bool:
        return self._hearing is not None and self._hearing.busy

    async def _on_typed(self, session: AgentSession[None], event: room_io.TextInputEvent) -> None:
        text, limit = storable(event.text).strip(), self._joined.settings.typed_characters
        if not text:
            return
        await session.interrupt(force=True)
        if len(text) <= limit:
            self._transcript.typed.append(text)
            session.generate_reply(user_input=text)
            return
        self._joined.recorder.record(Turn(role="user", text=text[:limit], typed=True, interrupted=True))
        refusal = f"That message is longer than the limit of {limit} characters. Please send it in parts."
        if self._realtime:
            session.generate_reply(instructions=f"Tell the owner: {refusal}")
        else:
            session.say(refusal)

    def _on_model_failure(self, stage: Stage, message: str, recovered: bool) -> None:
        # A provider that is down fails the same way at every turn and every retry.
        if self._last_failures.get(stage) != message or not recovered:
            self._joined.recorder.record(Failure(stage=stage, message=message, recovered=recovered))
        self._last_failures[stage] = message

    def _on_error(self, event: ErrorEvent) -> None:
        """Only what no retry and no fallback could mend comes here as unrecoverable."""
        stage = event.error.type.partition("_")[0]
        if stage == Stage.REALTIME:
            message = describe(event.error.error, self._joined.selection[Stage.REALTIME][0])
            self._on_model_failure(Stage.REALTIME, message, event.error.recoverable)
        if not event.error.recoverable and self.broken is None:
            self.broken = f"The {stage} stage failed. {self._last_failures.get(stage, '')}".strip()

    def _on_progress(self, _: object) -> None:
        self.last_progress = time.monotonic()

    def _on_close(self, event: CloseEvent) -> None:
        self._closed = True
        if event.error and self.broken is None:
            self.broken = "A model failed."


async def _until(condition: Callable[[], bool], seconds: float) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while not condition():
                await asyncio.sleep(0.02)
