"""Puts a held call to the owner, and takes their next words as the answer."""

import asyncio
import time
from dataclasses import dataclass, field

from livekit.agents import llm
from livekit.agents.voice import SpeechHandle

from knowledge.approvals import Way
from policy.read_back import ReadBack
from voice_agent.conversation.speaker import Speaker
from voice_agent.conversation.turn_events import Activity, PendingQuestion
from voice_agent.conversation.turn_machine import TurnMachine
from voice_agent.language.answers import Answer
from voice_agent.models import intent
from voice_agent.tools.pending_approvals import Reply
from voice_agent.tools.tool_call import ToolCall

# People answer while the closing question is still being asked.
_QUESTION_SECONDS = 2.0
# So few words that are neither yes nor no were probably one of them, misheard.
_MUMBLE_WORDS = 2
_READINGS = 3
# Words that begin this soon after a spoken yes belong to it, and may take it back.
_BREATH_SECONDS = 1.0


@dataclass
class _Question:
    call: ToolCall
    read_back: ReadBack
    speech: SpeechHandle
    may_repeat: bool
    asked_at: float = field(default_factory=time.time)
    closed: asyncio.Event = field(default_factory=asyncio.Event)
    reply: Reply | None = None
    repeat: bool = False
    unclear: bool = False
    said: list[str] = field(default_factory=list)
    # Until then, by time.time, a spoken yes may still go on.
    stands_at: float = 0.0

    @property
    def approved(self) -> bool:
        return self.reply is not None and self.reply.approved


class ApprovalDialogue:
    def __init__(self, turns: TurnMachine, speaker: Speaker) -> None:
        self._turns = turns
        self._speaker = speaker
        self._one_at_a_time = asyncio.Lock()
        self._open: _Question | None = None

    async def ask(self, call: ToolCall, read_back: ReadBack) -> Reply:
        """Once the talk has moved on, a yes is to something else. Only a new read-back can then be answered."""
        while True:
            async with self._one_at_a_time:
                if reply := await self._read_back(call, read_back):
                    return reply
            call.repeated.clear()
            await call.repeated.wait()

    def hear(self, message: llm.ChatMessage, way: Way) -> bool:
        """Take the owner's turn. True if it needs no reply, since the question is put again."""
        question = self._open
        if question is None or message.created_at < question.asked_at:
            return False
        goes_on = question.approved
        if question.closed.is_set() and not goes_on:
            return False
        question.said.append(message.text_content or "")
        said = intent.joined(question.said)
        given, more = intent.owners_answer(said, intent.Question.APPROVE)
        if given is Answer.NO or (given is Answer.YES and (goes_on or _heard_before(question, message))):
            question.reply = Reply(given is Answer.YES, way)
            question.call.set_idle(False)
            if way is Way.SPOKEN:
                question.stands_at = message.metrics.get("stopped_speaking_at", time.time()) + _BREATH_SECONDS
        else:
            question.reply, question.unclear = None, given is Answer.UNCLEAR
            question.call.set_idle(True)
            question.repeat = question.may_repeat and (
                given is Answer.YES or not more or _tries_to_answer(said)
            )
        question.closed.set()
        return question.repeat

    async def needs_no_reply(self) -> bool:
        """For a reply that is begun ahead of the turn's end: it waits to learn what the turn was."""
        if (question := self._open) is None:
            return False
        await question.closed.wait()
        return question.repeat

    async def _read_back(self, call: ToolCall, read_back: ReadBack) -> Reply | None:
        text = read_back.text
        for reading in range(1, _READINGS + 1):
            self._turns.mark(Activity.READ_BACK, True)
            try:
                await self._turns.until(lambda state: state.may_speak)
            finally:
                self._turns.mark(Activity.READ_BACK, False)
            speech = self._speaker.say(text)
            if not read_back.complete:
                return None
            question = self._open = _Question(call, read_back, speech, may_repeat=reading < _READINGS)
            try:
                with self._turns.asking(PendingQuestion.APPROVAL):
                    await question.closed.wait()
                    await self._until_it_stands(question)
            finally:
                question.closed.set()
                self._open = None
            if not question.repeat:
                return question.reply
            text = read_back.again if question.unclear else read_back.text
        return None

    async def _until_it_stands(self, question: _Question) -> None:
        """A tool's effect cannot be undone, so a spoken yes waits for a "but"."""
        while question.approved and question.stands_at:
            if self._turns.state.hearing:
                await self._turns.until(lambda state: not (state.hearing and question.approved))
                question.stands_at = time.time() + _BREATH_SECONDS
            elif (left := question.stands_at - time.time()) > 0:
                await self._turns.changed(time.monotonic() + left)
            else:
                return


def _tries_to_answer(said: str) -> bool:
    """Otherwise the talk has moved on, and the model replies while the call stays held."""
    return (
        len(said.split()) <= _MUMBLE_WORDS
        or intent.owners_answer(said, intent.Question.CONFIRM).answer is Answer.YES
    )


def _heard_before(question: _Question, yes: llm.ChatMessage) -> bool:
    """Whether the whole statement had been played when the owner said this."""
    for played in question.speech.chat_items:
        if isinstance(played, llm.ChatMessage) and question.read_back.was_said_in(played.text_content or ""):
            ended = played.metrics.get("stopped_speaking_at", 0)
            return yes.metrics.get("stopped_speaking_at", time.time()) >= ended - _QUESTION_SECONDS
    return False
