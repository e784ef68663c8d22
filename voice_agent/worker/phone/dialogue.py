"""Stretches of a call in which code speaks and listens, and the model hears nothing."""

import asyncio
import contextlib
import math
import time
from collections import deque
from collections.abc import AsyncIterator, Callable
from typing import NamedTuple

from livekit.agents import llm

from policy.answers import Answer
from policy.consent import Method
from voice_agent.conversation.floor import Floor

_STEP_SECONDS = 0.05
# People answer while the last words of a question are still being said.
_OVERLAP_SECONDS = 2.0
# For a speaker who never pauses, or a line that carries only noise.
_LONGEST_WAIT_SECONDS = 30


class Heard(NamedTuple):
    text: str
    # By time.monotonic.
    began: float
    keyed: bool = False


class Dialogue:
    def __init__(self, floor: Floor, keys_under_way: Callable[[], bool], answer_seconds: float) -> None:
        self._floor = floor
        self._keys_under_way = keys_under_way
        self._answer_seconds = answer_seconds
        self._heard: deque[Heard] = deque()
        self._one_at_a_time = asyncio.Lock()
        self._closed = False
        # Whether it is the other party's turn.
        self.waiting = False
        # Whether they have said or keyed anything since a question began.
        self.answered = False
        # When the latest line began to be heard, by time.monotonic.
        self.sounded_at = math.inf
        # Is shown all that is heard, whether or not it is listened for.
        self.watch: Callable[[Heard], object] = lambda heard: None

    @contextlib.asynccontextmanager
    async def holding_the_floor(self) -> AsyncIterator[None]:
        async with self._one_at_a_time:
            self._heard.clear()
            self._floor.taken = True
            try:
                yield
            finally:
                self._floor.taken = self.waiting = False

    def hear(self, heard: Heard) -> None:
        self._heard.append(heard)
        self.watch(heard)

    def any_heard(self, matches: Callable[[Heard], bool]) -> bool:
        return any(map(matches, self._heard))

    def close(self) -> None:
        self._closed = True

    async def say(self, line: str, cut_short_by: Callable[[Heard], bool] = lambda heard: False) -> bool:
        """Whether all of it was played. Nobody can talk over it, and what they say meanwhile is still heard."""
        if self._closed:
            return False
        speech, self.sounded_at = self._floor.say(line, interruptible=False), math.inf
        try:
            while not (speech.done() or self._closed or any(map(cut_short_by, self._heard))):
                if self._floor.is_playing(speech):
                    self.sounded_at = min(self.sounded_at, time.monotonic())
                await asyncio.sleep(_STEP_SECONDS)
        finally:
            if not speech.done():
                speech.interrupt(force=True)
        played = [item for item in speech.chat_items if isinstance(item, llm.ChatMessage)]
        return (
            speech.done()
            and not (self._closed or speech.interrupted)
            and any(not item.interrupted for item in played)
        )

    async def listen(
        self, seconds: float | None = None, *, since: float = 0, invited: bool = True
    ) -> Heard | None:
        """The next thing said after `since`; None after that many seconds of silence."""
        quiet, began = 0.0, time.monotonic()
        seconds = self._answer_seconds if seconds is None else seconds
        try:
            while not self._closed and time.monotonic() - began < seconds + _LONGEST_WAIT_SECONDS:
                while self._heard:
                    if (heard := self._heard.popleft()).began >= since:
                        return heard
                if quiet >= seconds:
                    break
                stirring = self._floor.hearing or self._keys_under_way()
                quiet, self.waiting = 0 if stirring else quiet + _STEP_SECONDS, invited and not stirring
                await asyncio.sleep(_STEP_SECONDS)
            return None
        finally:
            self.waiting = False

    async def ask(
        self, question: str, again: str, understand: Callable[[str], Answer], *, early: bool
    ) -> tuple[Answer, Method]:
        """Key 1 is a yes. `early` lets an answer cut the question short; otherwise it has to be heard out first."""

        def meaning(heard: Heard) -> Answer:
            if heard.keyed:
                return {"1": Answer.YES, "2": Answer.NO, "*": Answer.NO}.get(
                    heard.text.rstrip("#"), Answer.UNCLEAR
                )
            return understand(heard.text)

        # What was begun before the question could be heard, such as a "Yes?" on picking up, is no answer to it.
        asked = math.inf

        def cuts_short(heard: Heard) -> bool:
            return (
                early and heard.began >= min(asked, self.sounded_at) and meaning(heard) is not Answer.UNCLEAR
            )

        for line in (question, again):
            played = await self.say(line, cuts_short)
            if early:
                asked = min(asked, self.sounded_at)
            elif line is question:
                if not played:
                    break
                asked = time.monotonic() - _OVERLAP_SECONDS
            heard = await self.listen(since=asked)
            answers = [one for one in (heard, *self._heard) if one and one.began >= asked]
            self._heard.clear()
            self.answered |= bool(answers)
            # The last word counts, and a no anywhere beats it.
            refusal = next((one for one in answers if meaning(one) is Answer.NO), None)
            if answers and meaning(last := refusal or answers[-1]) is not Answer.UNCLEAR:
                return meaning(last), Method.KEYPAD if last.keyed else Method.SPOKEN
        return Answer.UNCLEAR, Method.NO_CLEAR_ANSWER
