"""The talk that settles a service, a time and a name. It asks only for what is missing, and ends with their yes."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import groupby
from typing import TypeVar

from knowledge.bookings import Booking
from policy.slots import Service
from voice_agent.calendars.appointments import Appointments, SlotTakenError
from voice_agent.language import booking_words
from voice_agent.language.answers import Answer
from voice_agent.language.booking_words import Request, says
from voice_agent.language.spoken_times import Wish, say_moment, say_time
from voice_agent.models import intent
from voice_agent.worker.phone.booking import offers
from voice_agent.worker.phone.booking.draft import Asked, Draft
from voice_agent.worker.phone.booking.talk import Declined, Left, Talk
from voice_agent.worker.phone.dialogue import Heard

_MOST_STEPS = 30
# Turns in a row that bring it no further.
_MOST_MISSES = 3
_NAME_QUESTIONS = 2
_SERVICES_NAMED = 6
# A turn this long that is not understood is about something else.
_WORDS_OF_AN_ASIDE = 7
_ASIDE = "The caller has turned to something else. Answer that, and then ask whether they want to go on."
_Choice = TypeVar("_Choice")


class BookingScript:
    def __init__(
        self, talk: Talk, appointments: Appointments, draft: Draft, moving: Booking | None = None
    ) -> None:
        self._talk, self._appointments, self._moving = talk, appointments, moving
        self._request = Request.MOVE if moving else Request.BOOK
        self._services: Sequence[Service] = () if moving else appointments.services
        only = self._services[0] if len(self._services) == 1 else None
        self.draft = replace(draft, service=draft.service or only)
        # What they said with their yes, for the model to answer.
        self.more = ""
        self._misses = 0
        self._name_questions = 0 if moving else _NAME_QUESTIONS
        self._preface = ""

    def take(self, said: str) -> None:
        """Words from before the script. They may answer an offer that an earlier one made."""
        if not self.draft.offer_stands:
            self.draft = self._after(said, Asked.OTHER)
            return
        before, self.draft = self.draft, self._after(said, Asked.TIME)
        if self.draft == before and not before.start and self._talk.reading(said) == (Answer.YES, False):
            self.draft = replace(before, start=before.offered[0])

    async def tell_what_is_free(self) -> str:
        while not self.draft.service:
            await self._ask_for_service()
        await self._look(take_exact=False)
        await self._talk.dialogue.say(line := self._preface + self._offer_line())
        return line

    async def settle(
        self,
        commit: Callable[[Draft], Awaitable[Booking]],
        intake: Callable[[], Awaitable[str | None]] | None = None,
    ) -> Booking:
        """`commit` runs only after a yes to the very draft that it gets. `intake` returns a name if it learns one."""
        for _ in range(_MOST_STEPS):
            draft = self.draft
            if not draft.service:
                await self._ask_for_service()
            elif not (draft.start or draft.offer_stands):
                await self._look(take_exact=True)
            elif not draft.start:
                await self._offer()
            elif intake:
                self.draft, intake = replace(draft, name=await intake() or draft.name), None
            elif not draft.name and self._name_questions:
                await self._ask_for_name()
            elif await self._agrees():
                try:
                    return await self._talk.waiting_for(commit(draft))
                except SlotTakenError:
                    self.draft, self.more = draft.without_start(), ""
                    await self._look(take_exact=False)
                    self._preface = f"{self._talk.lines.just_taken} "
        raise Declined("No time was agreed on.", offers_message=True)

    async def _ask_for_service(self) -> None:
        talk, names = self._talk, [service.name for service in self._services[:_SERVICES_NAMED]]
        question = talk.lines.which_service.format(services=booking_words.listed(names, talk.language))
        await self._ask(question, Asked.SERVICE)

    async def _look(self, *, take_exact: bool) -> None:
        draft, talk = self.draft, self._talk
        assert draft.service
        free = await talk.waiting_for(self._appointments.free_slots(draft.service, moving=self._moving))
        free = [one for one in free if not (self._moving and one == self._moving.start)]
        times, as_wished = offers.offer(free, draft.wish, draft.offered)
        if not times:
            raise Left("Nothing is free.", talk.lines.nothing_free, offers_message=True)
        is_exact = take_exact and as_wished and draft.wish.clocks and not draft.wish.shift
        self.draft = replace(draft, offered=times, offer_stands=True, start=times[0] if is_exact else None)
        self._preface = "" if as_wished else f"{talk.lines.not_then} "

    async def _offer(self) -> None:
        before = self.draft
        answer = await self._ask(self._offer_line(), Asked.TIME, takes_answer=True)
        # After a name in place of a choice, the read-back proposes the first, which saves a question.
        only_named = self.draft != before and replace(self.draft, name=before.name) == before
        if answer is Answer.YES or only_named:
            self.draft = replace(self.draft, start=before.offered[0])
        elif answer is Answer.NO:
            await self._ask_for_time()

    def _offer_line(self) -> str:
        talk, draft, times = self._talk, self.draft, list[str]()
        assert draft.service
        for _, (first, *others) in groupby(draft.offered, datetime.date):
            times += [
                say_moment(first, talk.language),
                *(say_time(one.time(), talk.language) for one in others),
            ]
        line = talk.lines.offer if len(times) > 1 else talk.lines.offer_one
        return line.format(service=draft.service.name, times=booking_words.listed(times, talk.language))

    async def _ask_for_time(self) -> None:
        self.draft = before = replace(self.draft, wish=Wish(), start=None)
        while self.draft == before:
            await self._ask(self._talk.lines.which_time, Asked.TIME)

    async def _ask_for_name(self) -> None:
        """Whoever gives none is booked without one, and has the reference."""
        self._name_questions -= 1
        if await self._ask(self._talk.lines.which_name, Asked.NAME, takes_answer=True) is Answer.NO:
            self._name_questions = 0

    async def _agrees(self) -> bool:
        talk, before = self._talk, self.draft
        reply = await talk.confirm(
            self._read_back(), self._request, lambda said: self._after(said, Asked.OTHER) != before
        )
        if reply.answer is Answer.YES:
            self.more = reply.words if reply.more else ""
            talk.note("" if reply.more else reply.words)
            return True
        if talk.wants_someone(reply.words):
            raise Declined(_ASIDE, words=reply.words)
        self.draft = self._after(reply.words, Asked.OTHER)
        if self.draft == before and reply.answer is Answer.UNCLEAR:
            if reply.more:
                raise Declined(_ASIDE, words=reply.words)
            talk.note(reply.words)
            raise Left("The caller did not confirm it.")
        talk.note(reply.words)
        if self.draft == before and not await self._reopens(reply.words):
            self._leave_if_given_up(reply.words)
            await self._ask_what_to_change()
        return False

    def _read_back(self) -> str:
        talk, draft = self._talk, self.draft
        assert draft.service
        assert draft.start
        moment = say_moment(draft.start, talk.language)
        if self._moving:
            return talk.lines.read_back_move.format(**talk.about(self._moving), new_moment=moment)
        line = talk.lines.read_back if draft.name else talk.lines.read_back_without_name
        return line.format(service=draft.service.name, moment=moment, name=draft.name)

    async def _ask_what_to_change(self) -> None:
        talk, before = self._talk, self.draft
        if self._moving:
            await self._ask_for_time()
            return
        heard = await talk.ask(talk.lines.what_to_change)
        said = heard.text if heard and not heard.keyed else ""
        if talk.wants_someone(said):
            raise Declined(_ASIDE, words=said)
        talk.note(said)
        self.draft = self._after(said, Asked.TIME)
        if self.draft == before and not await self._reopens(said):
            self._leave_if_given_up(said)
            if not said or talk.reading(said).answer is Answer.NO:
                raise Declined("The caller did not want it.")

    async def _reopens(self, said: str) -> bool:
        """Asks anew for the part that they call wrong."""
        patterns = self._talk.patterns
        if says(patterns.about_name, said) and not self._moving:
            self.draft, self._name_questions = replace(self.draft, name=""), _NAME_QUESTIONS
        elif says(patterns.about_service, said) and len(self._services) > 1:
            self.draft = replace(self.draft.without_start(), service=None)
        elif says(patterns.about_time, said):
            await self._ask_for_time()
        else:
            return False
        return True

    async def _ask(self, question: str, asked: Asked, *, takes_answer: bool = False) -> Answer:
        """The draft takes what they say. Returns a yes or no that changed nothing, if the question takes one."""
        talk, before = self._talk, self.draft
        question, self._preface = self._preface + question, ""
        heard = await talk.ask(question, lambda heard: self._after_turn(heard, asked) != before)
        said = heard.text if heard and not heard.keyed else ""
        if talk.wants_someone(said):
            raise Declined(_ASIDE, words=said)
        self.draft = self._after_turn(heard, asked) if heard else before
        if self.draft != before:
            talk.note(said)
            self._misses = 0
            return Answer.UNCLEAR
        answer, more = talk.reading(said)
        # To a question that asks for no yes or no, misheard words can read as a refusal.
        if answer is Answer.NO and more and not (takes_answer and asked is Asked.TIME):
            answer = Answer.UNCLEAR
        is_aside = more and ("?" in said or len(said.split()) >= _WORDS_OF_AN_ASIDE)
        other_request = booking_words.request_in(said, talk.language) not in (
            None,
            self._request,
            Request.BOOK,
        )
        if other_request or (
            is_aside and answer is Answer.UNCLEAR and not says(talk.patterns.gives_up, said)
        ):
            raise Declined(_ASIDE, words=said)
        talk.note(said)
        self._leave_if_given_up(said)
        if answer is not Answer.UNCLEAR and takes_answer:
            return answer
        if answer is Answer.NO:
            raise Declined("The caller did not want it.")
        self._misses += 1
        if self._misses >= _MOST_MISSES:
            raise Left("The caller was not understood.", offers_message=True)
        self._preface = f"{talk.lines.not_caught} " if heard else ""
        return Answer.UNCLEAR

    def _leave_if_given_up(self, said: str) -> None:
        if says(self._talk.patterns.gives_up, said):
            raise Declined("The caller did not want it.")

    def _after_turn(self, heard: Heard, asked: Asked) -> Draft:
        draft, key = self.draft, heard.text.rstrip("#")
        if not heard.keyed:
            return self._after(heard.text, asked)
        if asked is Asked.TIME and (start := _by_key(draft.offered).get(key)):
            return replace(draft, start=start)
        if asked is Asked.SERVICE and (service := _by_key(self._services).get(key)):
            return replace(draft, service=service)
        return draft

    def _after(self, said: str, asked: Asked) -> Draft:
        talk = self._talk
        if intent.withdrawal(said) is intent.Withdrawal.WITHDRAW:
            return self.draft
        # "Yes", "Sorry?" and "Never mind" are no names.
        if asked is Asked.NAME and (
            not talk.reading(said).more or "?" in said or says(talk.patterns.gives_up, said)
        ):
            asked = Asked.OTHER
        draft = self.draft.after(said, asked, self._services, talk.language, talk.now)
        return replace(draft, name=self.draft.name) if self._moving else draft


def _by_key(choices: Sequence[_Choice]) -> dict[str, _Choice]:
    return {str(number): choice for number, choice in enumerate(choices, 1)}
