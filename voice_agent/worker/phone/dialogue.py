"""Scripts: stretches of a call in which code speaks and listens, and the model hears nothing."""

import asyncio
import contextlib
import math
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from typing import NamedTuple

from livekit.agents import llm

from policy.consent import Method
from voice_agent.conversation.speaker import Speaker
from voice_agent.conversation.turn_events import (
    Activity,
    AwaitingAnswer,
    PendingQuestion,
    ScriptEnded,
    ScriptStarted,
)
from voice_agent.conversation.turn_machine import TurnMachine
from voice_agent.language.answers import Answer
from voice_agent.language.phrases import Phrasebook
from voice_agent.models import intent
from voice_agent.models.intent import Reading
from voice_agent.worker.phone.turn_buffer import TurnBuffer

# People answer while the last words of a question are still being said.
_OVERLAP_SECONDS = 2.0
# For a speaker who never pauses, or a line that carries only noise.
LONGEST_WAIT_SECONDS = 30
# For the words of someone who answered and hung up.
_LAST_WORDS_SECONDS = 3
_KEYS = {"1": Answer.YES, "2": Answer.NO, "*": Answer.NO}


class Heard(NamedTuple):
    """A whole turn, or one entry on the keypad."""

    text: str
    # By time.monotonic.
    began: float
    keyed: bool = False


class Reply(NamedTuple):
    answer: Answer
    method: Method
    # What they said with it, and whether that is more than the answer.
    words: str = ""
    more: bool = False


class Dialogue:
    def __init__(
        self, turns: TurnMachine, speaker: Speaker, pieces: TurnBuffer, answer_seconds: float
    ) -> None:
        self._turns = turns
        self._speaker = speaker
        self._pieces = pieces
        self._answer_seconds = answer_seconds
        self._heard: deque[Heard] = deque()
        self._watchers: list[Callable[[Heard], None]] = []
        self._one_at_a_time = asyncio.Lock()
        self._closed_at = math.inf
        # Whether they have said or keyed anything since a question began.
        self.answered = False
        # When the latest line began to be heard, by time.monotonic.
        self.sounded_at = math.inf

    @property
    def phrases(self) -> Phrasebook:
        """In the language that the call is in now."""
        return self._pieces.phrases

    @property
    def language(self) -> str:
        return self.phrases.code

    @property
    def closed(self) -> bool:
        return self._closed_at < math.inf

    @contextlib.asynccontextmanager
    async def script(self) -> AsyncIterator[None]:
        async with self._one_at_a_time:
            self._heard.clear()
            self._pieces.take()
            self._turns.send(ScriptStarted())
            try:
                yield
            finally:
                self._turns.send(ScriptEnded())

    @contextlib.contextmanager
    def watched_by(self, watcher: Callable[[Heard], None]) -> Iterator[None]:
        """It is shown all that has been heard and not taken yet, and all that follows, listened for or not."""
        for heard in list(self._heard):
            watcher(heard)
        self._watchers.append(watcher)
        try:
            yield
        finally:
            self._watchers.remove(watcher)

    def hear(self, words: str, began: float) -> None:
        self._pieces.add(words, began)
        self._turns.wake()

    def hear_keys(self, keys: str, began: float) -> None:
        self._add(Heard(keys, began, keyed=True))

    def close(self) -> None:
        self._closed_at = min(self._closed_at, time.monotonic())
        self._turns.wake()

    async def say(self, line: str, cut_short_by: Callable[[Heard], bool] = lambda heard: False) -> bool:
        """Whether all of it was played. Nobody can talk over it, and what they say meanwhile is still heard."""
        if self.closed:
            return False
        speech, self.sounded_at = self._speaker.say(line, interruptible=False), math.inf
        try:
            while not (speech.done() or self.closed or any(map(cut_short_by, self._heard))):
                if self._speaker.is_playing(speech):
                    self.sounded_at = min(self.sounded_at, time.monotonic())
                await self._turns.changed(self._pieces.ends_at(self._turns.state))
                self._gather()
        finally:
            if not speech.done():
                speech.interrupt(force=True)
        played = [item for item in speech.chat_items if isinstance(item, llm.ChatMessage)]
        return (
            speech.done()
            and not (self.closed or speech.interrupted)
            and any(not item.interrupted for item in played)
        )

    async def listen(
        self, seconds: float | None = None, *, since: float = 0, invited: bool = True
    ) -> Heard | None:
        """The next turn begun after `since`; None after that many seconds of silence."""
        turns, seconds = self._turns, self._answer_seconds if seconds is None else seconds
        silent_by, deadline = math.inf, time.monotonic() + seconds + LONGEST_WAIT_SECONDS
        try:
            while True:
                now, state = time.monotonic(), turns.state
                deadline = min(deadline, self._closed_at + _LAST_WORDS_SECONDS)
                last = now >= deadline or (self.closed and not state.hearing)
                self._gather(at_once=last)
                while self._heard:
                    if (heard := self._heard.popleft()).began >= since:
                        return heard
                active = state.hearing or state.keying or bool(self._pieces)
                # They may be listening to us, as when their keys were not taken.
                told = seconds > 0 and Activity.LINE in state.under_way
                silent_by = math.inf if active or told else min(silent_by, now + seconds)
                if last or now >= silent_by:
                    return None
                turns.send(AwaitingAnswer(invited and not active))
                if state.making_out and not self.closed:
                    await turns.changed(self._pieces.ends_at(state))
                    deadline += time.monotonic() - now
                else:
                    await turns.changed(min(deadline, silent_by, self._pieces.ends_at(state)))
        finally:
            turns.send(AwaitingAnswer(False))

    async def next_breath(self) -> str:
        """What they have said, or begun to say, since they were last listened to."""
        said = []
        while heard := await self.listen(0, invited=False):
            said += [] if heard.keyed else [heard.text]
        return intent.joined(said)

    async def ask(
        self,
        question: PendingQuestion,
        wordings: Sequence[str],
        read: Callable[[str], Reading],
        *,
        early: bool,
        star: Answer = Answer.NO,
    ) -> Reply:
        """Each wording is for an unclear answer to the one before. Silence gets the first two.

        Key 1 is a yes. `early` lets a yes cut the question short; otherwise it has to be heard out first.
        If the call changes its language, they may not have understood the question, and nothing they say is a yes.
        """
        readings: dict[Heard, Reading] = {}
        language = self.language

        def meaning(heard: Heard) -> Reading:
            if heard.keyed:
                return Reading({**_KEYS, "*": star}.get(heard.text.rstrip("#"), Answer.UNCLEAR), more=False)
            if heard not in readings:
                readings[heard] = read(heard.text)
            return readings[heard]

        # What was begun before the question could be heard, such as a "Yes?" on picking up, is no answer to it.
        sounded = heard_out = math.inf

        def counts(heard: Heard) -> bool:
            if heard.began < min(sounded, self.sounded_at):
                return False
            return early or heard.began >= heard_out or meaning(heard).answer is Answer.NO

        def cuts_short(heard: Heard) -> bool:
            return self.language != language or (
                counts(heard) and meaning(heard).answer is not Answer.UNCLEAR
            )

        reply = Reply(Answer.UNCLEAR, Method.NO_CLEAR_ANSWER)
        with self._turns.asking(question):
            for attempt, line in enumerate(wordings):
                played = await self.say(line, cuts_short)
                sounded = min(sounded, self.sounded_at)
                if played:
                    heard_out = min(heard_out, time.monotonic() - _OVERLAP_SECONDS)
                elif not early and heard_out == math.inf and not any(map(cuts_short, self._heard)):
                    break
                has_changed = self.language != language and self._heard and not self._pieces
                turns = self._unread() if has_changed else await self._answers(counts, sounded)
                answers = list(filter(counts, turns))
                self.answered |= bool(answers)
                # The last word counts, and a no anywhere beats it.
                refusal = next((one for one in answers if meaning(one).answer is Answer.NO), None)
                spoken = [one for one in turns if not one.keyed]
                if spoken:
                    # "And my number is ..." is no answer, and still counts when the answer comes.
                    words = intent.joined([reply.words if reply.more else "", *(one.text for one in spoken)])
                    more = reply.more or any(meaning(one).more for one in spoken)
                    reply = reply._replace(words=words, more=more)
                if self.language != language and not (refusal and refusal.keyed):
                    return reply
                if (
                    answers
                    and (given := meaning(last := refusal or answers[-1]).answer) is not Answer.UNCLEAR
                ):
                    method = Method.KEYPAD if last.keyed else Method.SPOKEN
                    return (
                        reply._replace(answer=given, method=method)
                        if spoken or reply.more
                        else Reply(given, method)
                    )
                if self.closed or (attempt and not answers):
                    break
            return reply

    async def _answers(self, counts: Callable[[Heard], bool], since: float) -> list[Heard]:
        """The turns up to one that counts, and those that follow it at once."""
        turns: list[Heard] = []
        while heard := await self.listen(0 if any(map(counts, turns)) else None, since=since):
            turns.append(heard)
            if counts(heard) and not (self._heard or self._pieces):
                break
        return turns

    def _unread(self) -> list[Heard]:
        turns, self._heard = list(self._heard), deque()
        return turns

    def _gather(self, *, at_once: bool = False) -> None:
        if self._pieces and (at_once or time.monotonic() >= self._pieces.ends_at(self._turns.state)):
            self._add(Heard(self._pieces.take(), self._pieces.began))

    def _add(self, heard: Heard) -> None:
        self._heard.append(heard)
        for watcher in self._watchers:
            watcher(heard)
        self._turns.wake()
