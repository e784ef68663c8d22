"""The agent's side of the floor: lines that code composes, the model's replies, and cutting either short."""

import asyncio

from livekit.agents import NOT_GIVEN, AgentSession, SpeechCreatedEvent, llm
from livekit.agents.voice import SpeechHandle

from voice_agent.conversation.holding_phrase import HoldingPhrase
from voice_agent.conversation.tts import SpeechOutput
from voice_agent.conversation.turn_events import Activity, AgentStateChanged
from voice_agent.conversation.turn_machine import TurnMachine
from voice_agent.models import livekit_internals


class Speaker:
    def __init__(
        self,
        session: AgentSession[None],
        turns: TurnMachine,
        holding: HoldingPhrase,
        output: SpeechOutput | None,
    ) -> None:
        """A realtime model has a voice of its own, and no `output`."""
        self.holding = holding
        self.output = output
        self.realtime = isinstance(session.llm, llm.RealtimeModel)
        self._session = session
        self._turns = turns
        self._lines: set[str] = set()
        self._unfinished: dict[SpeechHandle, Activity] = {}
        self._closed = False
        session.on("speech_created", self._on_created)
        session.on("agent_state_changed", lambda event: turns.send(AgentStateChanged(event.new_state)))
        session.on("close", self._on_close)

    @property
    def may_fill(self) -> bool:
        """Whether a filler would be heard now, and not behind other speech or over the user."""
        user = self._turns.state.user
        return user.present and not user.speaking and self._session.current_speech is None

    def say(self, line: str, *, interruptible: bool = True) -> SpeechHandle:
        """A realtime model is asked to say the line, and may stray."""
        self._lines.add(line)
        if self.realtime:
            speech = self._session.generate_reply(
                instructions=f"Say exactly this, word for word, and nothing else: {line}", tool_choice="none"
            )
        else:
            ready = self.output and self.output.ready(line)
            if ready and line != self.holding.text:
                self.holding.over()
            speech = self._session.say(line, audio=ready or NOT_GIVEN, allow_interruptions=interruptible)
        self._unfinished[speech] = Activity.LINE
        self._report()
        return speech

    def reply(self, words: str = "") -> SpeechHandle:
        """Have the model reply, to words that did not come as a turn, or to none."""
        return self._session.generate_reply(user_input=words or NOT_GIVEN)

    def expect_reply(self) -> None:
        """Keep the floor until the next turn of the loop, by when livekit-agents has queued the reply, if any."""
        self._turns.mark(Activity.REPLY, True)
        asyncio.get_running_loop().call_soon(self._report)

    def interrupt(self) -> None:
        if not self._closed:
            self._session.interrupt(force=True)

    def go_on(self) -> None:
        """With a speech that a sound has paused, if there is one."""
        livekit_internals.resume_paused_speech(self._session)

    def is_playing(self, speech: SpeechHandle) -> bool:
        return self._turns.state.agent_speaks and self._session.current_speech is speech

    def is_line(self, text: str) -> bool:
        """Whether code composed it, and not the model."""
        return text.replace(self.holding.text, "").strip() in ("", *self._lines)

    def _on_created(self, event: SpeechCreatedEvent) -> None:
        self._unfinished[event.speech_handle] = Activity.REPLY
        event.speech_handle.add_done_callback(self._on_done)
        self.expect_reply()

    def _on_done(self, speech: SpeechHandle) -> None:
        del self._unfinished[speech]
        self._report()
        self._turns.wake()

    def _report(self) -> None:
        # A reply that was begun ahead of the turn's end is not scheduled, and may never be.
        queued = {activity for speech, activity in self._unfinished.items() if speech.scheduled}
        for activity in (Activity.LINE, Activity.REPLY):
            self._turns.mark(activity, activity in queued)

    def _on_close(self, _: object) -> None:
        self._closed = True
