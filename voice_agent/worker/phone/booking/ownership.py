"""The booking that a caller can show is theirs.

It is one made on this call or under their PIN, or one whose reference they give together with its number, name or
day. They hear the same questions whether or not a reference exists, so nothing is learnt by trying one.
"""

import re
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager
from uuid import UUID

from knowledge import booking_references, bookings
from knowledge.bookings import REFERENCE_DIGITS, Booking
from knowledge.calls import Call
from knowledge.database import Database
from knowledge.sessions import Session
from voice_agent.calendars.appointments import Appointments
from voice_agent.language import booking_words, person_names, spoken_times
from voice_agent.language.answers import Answer
from voice_agent.models import intent
from voice_agent.worker.phone.booking.talk import Left, Talk

_QUESTIONS = 3
# Between the groups of a reference that is not whole yet.
_GROUP_SECONDS = 2.0
_NOT_SHOWN = "The caller has not shown that a booking is theirs. You know nothing of any."


class Ownership:
    def __init__(
        self,
        database: Database,
        session: Session,
        call: Call,
        appointments: Appointments,
        talk: Talk,
        calls_under_pin: Callable[[], Awaitable[frozenset[UUID]]],
        keying: Callable[[Callable[[str], bool]], AbstractContextManager[object]],
    ) -> None:
        """While `keying` holds, the digits that it accepts are not taken for a PIN."""
        self._database, self._session, self._call = database, session, call
        self._appointments, self._talk = appointments, talk
        self._calls_under_pin, self._keying = calls_under_pin, keying
        self._shown: set[str] = set()

    async def booking(self, said: str) -> Booking:
        """`said` is how they spoke of it. Raises Left."""
        talk, refused = self._talk, set[UUID]()
        reference, question = self._reference_in(said), talk.lines.which_reference
        for attempt in range(_QUESTIONS + 1):
            # Each time, since a PIN may be keyed in place of an answer.
            if not reference and (found := await self._among_own(said, refused)):
                return found
            if not reference and attempt < _QUESTIONS:
                reference = await self._ask_for_reference(question)
                question = f"{talk.lines.not_caught} {talk.lines.which_reference}"
            if reference:
                if found := await self._by_reference(reference):
                    return found
                reference, question = None, f"{talk.lines.no_match} {talk.lines.which_reference}"
        raise Left(_NOT_SHOWN, talk.lines.cannot_look_up, offers_message=True)

    async def _among_own(self, said: str, refused: set[UUID]) -> Booking | None:
        talk, calls = self._talk, {self._session.id, *await self._calls_under_pin()}
        async with self._database.account(self._session.account_id) as scope:
            own = [
                one
                for one in await bookings.upcoming_of_calls(scope, calls)
                if one.line_id == self._call.line_id
            ]
        own += filter(None, [await self._appointments.by_reference(one) for one in self._shown])
        own = list({one.id: one for one in own if one.id not in refused}.values())
        wish = spoken_times.read(said, talk.language, talk.now)
        if len(meant := [one for one in own if wish.fits(one.local_start)]) == 1:
            return meant[0]
        for one in meant or own:
            reply = await talk.confirm(talk.lines.is_it_this.format(**talk.about(one)), None)
            talk.note(reply.words)
            if reply.answer is Answer.YES:
                return one
            refused.add(one.id)
        return None

    async def _ask_for_reference(self, question: str) -> str | None:
        talk, said = self._talk, ""
        with self._keying(lambda digits: len(digits) == REFERENCE_DIGITS):
            heard = await talk.ask(question)
            while heard:
                if talk.wants_someone(heard.text):
                    raise Left(_NOT_SHOWN, words=heard.text)
                talk.note("" if heard.keyed else heard.text)
                if reference := self._reference_in(said := intent.joined([said, heard.text.rstrip("#")])):
                    return reference
                heard = await talk.dialogue.listen(_GROUP_SECONDS, invited=False)
        has_none = talk.reading(said).answer is Answer.NO and not re.search(r"\d", said)
        if has_none or booking_words.says(talk.patterns.gives_up, said):
            raise Left(_NOT_SHOWN, talk.lines.cannot_look_up, offers_message=True)
        return None

    async def _by_reference(self, reference: str) -> Booking | None:
        talk, session = self._talk, self._session
        async with self._database.account(session.account_id) as scope:
            if not await booking_references.spend_try(scope, session.id):
                raise Left(_NOT_SHOWN, talk.lines.cannot_look_up, offers_message=True)
        found = await self._appointments.by_reference(reference)
        if not (found and found.number and found.number == self._call.number):
            heard = await talk.ask(talk.lines.which_proof)
            talk.note(proof := heard.text if heard and not heard.keyed else "")
            if not (found and self._proves(proof, found)):
                return None
        async with self._database.account(session.account_id) as scope:
            await booking_references.refund_try(scope, session.id)
        self._shown.add(reference)
        return found

    def _proves(self, said: str, booking: Booking) -> bool:
        """One name and one day are compared, so that a list of them proves nothing."""
        talk = self._talk
        given = person_names.name_in(said, talk.language)
        name, rest = (given.text, given.rest) if given else ("", said)
        day = booking.local_start.date()
        is_its_day = spoken_times.read(rest, talk.language, talk.now).days == frozenset({day})
        return is_its_day or booking_words.is_same_name(" ".join(name.split()[-2:]), booking.name)

    def _reference_in(self, said: str) -> str | None:
        return booking_words.reference_in(said, self._talk.language, REFERENCE_DIGITS)
