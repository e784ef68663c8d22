"""Asking and listening within a booking's script, and the ways out of it."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from datetime import datetime
from typing import TypeVar
from zoneinfo import ZoneInfo

from knowledge.bookings import Booking
from voice_agent.conversation.turn_events import PendingQuestion
from voice_agent.language import booking_words
from voice_agent.language.answers import Answer, words
from voice_agent.language.booking_words import Patterns, Request, Sentences
from voice_agent.language.phrases.transfers import TRANSFER_PHRASES
from voice_agent.language.spoken_times import say_moment
from voice_agent.models import intent
from voice_agent.models.intent import Question, Reading
from voice_agent.worker.phone.dialogue import Dialogue, Heard, Reply

# A slower calendar would leave the line silent.
_QUIET_SECONDS = 2
_Result = TypeVar("_Result")


class Left(Exception):
    """The script ends with nothing booked or changed."""

    def __init__(self, why: str, line: str = "", *, words: str = "", offers_message: bool = False) -> None:
        # For the model.
        self.why = why
        # For the caller, before the sentence that nothing was done.
        self.line = line
        # What they said that is for the model to answer. They may then go on with the booking.
        self.words = words
        self.offers_message = offers_message


class Declined(Left):
    """It ends so by the caller's own choice."""


class Talk:
    def __init__(self, dialogue: Dialogue, note: Callable[[str], None], zone: ZoneInfo) -> None:
        self.dialogue = dialogue
        self.note = note
        self._zone = zone

    @property
    def language(self) -> str:
        return self.dialogue.language

    @property
    def lines(self) -> Sentences:
        return booking_words.words_of(self.language).say

    @property
    def patterns(self) -> Patterns:
        return booking_words.words_of(self.language).hear

    @property
    def now(self) -> datetime:
        return datetime.now(self._zone)

    def about(self, booking: Booking) -> dict[str, str]:
        """For a sentence's placeholders."""
        digits = " ".join(booking.reference)
        return {
            "service": booking.service,
            "moment": say_moment(booking.local_start, self.language),
            "reference": f"{digits[:5]},{digits[5:]}",
        }

    async def ask(
        self, question: str, answers: Callable[[Heard], bool] = lambda heard: False
    ) -> Heard | None:
        """None after silence. A turn that `answers` cuts the question short."""
        await self.dialogue.say(question, answers)
        heard = await self.dialogue.listen()
        if heard is None and self.dialogue.closed:
            raise Left("The call is over.")
        return heard

    async def confirm(
        self, question: str, request: Request | None, changes: Callable[[str], bool] = lambda said: False
    ) -> Reply:
        """A turn that `changes` something is a no, however it begins."""

        def read(said: str) -> Reading:
            # "Yes, cancel it" would be a refusal of any other question.
            affirms = rf"\b(?:{self.patterns.affirms[request]})\b" if request else "$"
            reading = self.reading(re.sub(affirms, "", said, flags=re.IGNORECASE))
            is_aside = reading.answer is Answer.YES and self.wants_someone(said)
            return Reading(Answer.NO, more=True) if changes(said) and not is_aside else reading

        wordings = (question, self.lines.again, self.dialogue.phrases.by_key)
        return await self.dialogue.ask(PendingQuestion.CONFIRMATION, wordings, read, early=False)

    def reading(self, said: str) -> Reading:
        return intent.answer(said, Question.CONFIRM, self.language)

    def wants_someone(self, said: str) -> bool:
        """Whether they ask for a person, or have a message for one."""
        phrases = self.dialogue.phrases
        message = f"{phrases.wants_message}|{phrases.wants_call_back}|{phrases.passes_on}"
        person = TRANSFER_PHRASES[self.language].wants_a_person
        return bool(re.search(message, said, re.IGNORECASE) or re.search(person, words(said)))

    async def waiting_for(self, work: Awaitable[_Result]) -> _Result:
        task = asyncio.ensure_future(work)
        try:
            if not (await asyncio.wait([task], timeout=_QUIET_SECONDS))[0]:
                await self.dialogue.say(self.dialogue.phrases.one_moment)
            return await task
        finally:
            task.cancel()
