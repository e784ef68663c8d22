"""Puts a held call to the owner, and takes their next words as the answer."""

import asyncio
import time
from dataclasses import dataclass, field

from livekit.agents import llm
from livekit.agents.voice import SpeechHandle

from knowledge.approvals import Way
from policy.answers import Answer, answer
from policy.read_back import ReadBack
from voice_agent.conversation.floor import Floor
from voice_agent.tools.call import Call
from voice_agent.tools.holding import Reply

# People answer while the closing question is still being asked.
_QUESTION_SECONDS = 2.0
# So few words that are neither yes nor no were probably one of them, misheard.
_MUMBLE_WORDS = 2
_READINGS = 3


@dataclass
class _Question:
    call: Call
    read_back: ReadBack
    speech: SpeechHandle
    may_repeat: bool
    asked_at: float = field(default_factory=time.time)
    closed: asyncio.Event = field(default_factory=asyncio.Event)
    reply: Reply | None = None
    repeat: bool = False


class Asking:
    def __init__(self, floor: Floor) -> None:
        self._floor = floor
        self._one_at_a_time = asyncio.Lock()
        self._open: _Question | None = None

    @property
    def about_to_ask(self) -> bool:
        return self._one_at_a_time.locked() and self._open is None

    async def __call__(self, call: Call, read_back: ReadBack) -> Reply:
        """Once the talk has moved on, a yes is to something else. Only a new read-back can then be answered."""
        while True:
            async with self._one_at_a_time:
                if reply := await self._ask(call, read_back):
                    return reply
            call.repeated.clear()
            await call.repeated.wait()

    def hear(self, message: llm.ChatMessage, way: Way) -> bool:
        """Take the owner's turn. True if it needs no reply, since the question is put again."""
        question = self._open
        if question is None or question.closed.is_set() or message.created_at < question.asked_at:
            return False
        said = message.text_content or ""
        given = answer(said)
        if given is Answer.NO or (given is Answer.YES and _heard_before(question, message)):
            question.reply = Reply(given is Answer.YES, way)
            question.call.at_rest.clear()
        else:
            question.repeat = question.may_repeat and (
                given is Answer.YES or len(said.split()) <= _MUMBLE_WORDS
            )
        question.closed.set()
        return question.repeat

    async def needs_no_reply(self) -> bool:
        """For a reply that is begun ahead of the turn's end: it waits to learn what the turn was."""
        if (question := self._open) is None:
            return False
        await question.closed.wait()
        return question.repeat

    async def _ask(self, call: Call, read_back: ReadBack) -> Reply | None:
        for reading in range(1, _READINGS + 1):
            await self._floor.until_free()
            speech = self._floor.say(read_back.text)
            if not read_back.complete:
                return None
            question = self._open = _Question(call, read_back, speech, may_repeat=reading < _READINGS)
            self._floor.asking = True
            try:
                await question.closed.wait()
            finally:
                self._floor.asking = False
                question.closed.set()
                self._open = None
            if not question.repeat:
                return question.reply
        return None


def _heard_before(question: _Question, yes: llm.ChatMessage) -> bool:
    """Whether the whole statement had been played when the owner said this."""
    for played in question.speech.chat_items:
        if isinstance(played, llm.ChatMessage) and question.read_back.was_said_in(played.text_content or ""):
            ended = played.metrics.get("stopped_speaking_at", 0)
            return yes.metrics.get("stopped_speaking_at", time.time()) >= ended - _QUESTION_SECONDS
    return False
