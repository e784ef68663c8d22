"""Whose turn it is to speak, and lines that code has the agent say."""

import asyncio
import time
from collections.abc import Callable

from livekit.agents import NOT_GIVEN, AgentSession, llm
from livekit.agents.voice import SpeechHandle

from voice_agent.conversation.holding_phrase import HoldingPhrase
from voice_agent.conversation.tts import SpeechOutput


class TurnState:
    def __init__(
        self,
        session: AgentSession[None],
        words_pending: Callable[[], bool],
        holding: HoldingPhrase,
        speech_output: SpeechOutput | None,
    ) -> None:
        self.holding = holding
        self.speech_output = speech_output
        self._session = session
        self._words_pending = words_pending
        self._own_lines: set[str] = set()
        # False while nobody is there to hear.
        self.attended = True
        # True while code holds a dialogue of its own. The model then neither hears nor speaks.
        self.taken = False
        # True while a read-back waits for its answer.
        self.asking = False
        # Until then, by time.time, the other side may only have paused.
        self.theirs_until = 0.0

    @property
    def realtime(self) -> bool:
        return isinstance(self._session.llm, llm.RealtimeModel)

    @property
    def silent(self) -> bool:
        return self._session.user_state != "speaking" and self._session.current_speech is None

    @property
    def agent_speaks(self) -> bool:
        """More than the holding phrase."""
        return self._session.agent_state == "speaking" and not self.holding.alone

    @property
    def hearing(self) -> bool:
        """Whether the other side is speaking, or their words are still being made out."""
        return self._session.user_state == "speaking" or self._words_pending()

    @property
    def free(self) -> bool:
        """Whether nobody speaks, and no reply is on its way."""
        return self.silent and self._session.agent_state == "listening" and not self._words_pending()

    @property
    def owes_reply(self) -> bool:
        """Whether the other side is done, and has heard no more than the holding phrase since."""
        replying = self._session.agent_state == "thinking" or self.holding.alone or self._words_pending()
        return replying and not self.taken and self._session.user_state != "speaking"

    def is_playing(self, speech: SpeechHandle) -> bool:
        return self.agent_speaks and self._session.current_speech is speech

    async def until_free(self) -> None:
        while not (self.attended and self.free):
            await asyncio.sleep(0.05)

    async def until_open_for_news(self) -> None:
        """Not between a read-back and its answer: a yes to the news would approve the call."""
        while self.asking or not (self.attended and self.free):
            await asyncio.sleep(0.05)

    async def until_ours(self) -> None:
        """A reply that is ready early waits. If they go on meanwhile, it is never heard."""
        if (left := self.theirs_until - time.time()) > 0:
            await asyncio.sleep(left)

    def say(self, line: str, *, interruptible: bool = True) -> SpeechHandle:
        """A realtime model has no voice but its own, so it is asked to say the line, and may stray."""
        self._own_lines.add(line)
        if self.realtime:
            return self._session.generate_reply(
                instructions=f"Say exactly this, word for word, and nothing else: {line}", tool_choice="none"
            )
        ready = self.speech_output and self.speech_output.ready(line)
        if ready and line != self.holding.text:
            self.holding.over()
        return self._session.say(line, audio=ready or NOT_GIVEN, allow_interruptions=interruptible)

    def is_own(self, text: str) -> bool:
        return text.replace(self.holding.text, "").strip() in ("", *self._own_lines)
