"""What each booking tool does on one call, and what the caller and the model are told of it."""

import asyncio
import json
import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace

from knowledge.bookings import Booking
from knowledge.calls import Call
from knowledge.database import DatabaseAwayError
from knowledge.lines import Line
from knowledge.notifications import Event
from policy.errors import NotFoundError
from policy.intake import Purpose
from voice_agent.calendars.appointments import Appointments, BookingInDoubtError, CalendarAwayError
from voice_agent.conversation.join import Joined
from voice_agent.conversation.tasks import Tasks
from voice_agent.conversation.turn_events import Activity
from voice_agent.language import booking_words, spoken_times
from voice_agent.language.answers import Answer
from voice_agent.language.booking_words import Request, says
from voice_agent.models import intent
from voice_agent.tools import entrypoint_tools
from voice_agent.tools.entrypoint_tools import BOOKING_IS_OPEN, TAKE_MESSAGE
from voice_agent.tools.tool import Caller, CallerDeclinedError, ToolFailedError
from voice_agent.worker.phone.booking.draft import Draft
from voice_agent.worker.phone.booking.ownership import Ownership
from voice_agent.worker.phone.booking.script import BookingScript
from voice_agent.worker.phone.booking.talk import Declined, Left, Talk
from voice_agent.worker.phone.live_call import LiveCall
from voice_agent.worker.phone.sms_offer import offer_sms

# How far back the caller's words are read: a model may ask a question or two before it calls the tool.
_TURNS = 3
# So that one call cannot fill the calendar.
_MOST_BOOKINGS = 5


class BookingDesk:
    def __init__(self, line: Line, call: Call, joined: Joined, live: LiveCall, caller: Caller) -> None:
        self._line, self._call, self._joined, self._live = line, call, joined, live
        self._database, session = caller.database, joined.recorder.session
        appointments = self._appointments = Appointments(
            caller.database, caller.settings, line, caller.account.time_zone, session
        )
        talk = self._talk = Talk(live.dialogue, live.conversation.note, appointments.zone)
        self._ownership = Ownership(
            caller.database, session, call, appointments, talk, live.returning.own_calls, live.pin.asking_for
        )
        self._tasks = Tasks(live.turns, essential=False)
        self._one_at_a_time = asyncio.Lock()
        # What an unfinished booking had come to. It is kept nowhere else.
        self._draft = Draft()
        self._made: list[Booking] = []
        # The tools that may have done their work, as far as anyone knows.
        self._in_doubt: set[str] = set()
        # By time.time: the caller's turns up to then have been dealt with.
        self._read_until = 0.0
        self._last: tuple[str, str | ToolFailedError] | None = None
        # For the tool under way: what the model is to answer, and the message if the calendar is away.
        self._more = ""
        self._request: Callable[[], str] = str

    async def run(self, tool: str, service: str | None = None) -> str:
        """Returns what the model is told. Raises ToolFailedError unless the tool did what its name says."""
        async with self._one_at_a_time:
            turns = [one for one in self._live.conversation.user_turns if one.created_at > self._read_until]
            # A model that repeats its call gets the same result, and the caller is not asked again.
            if turns or not self._last or self._last[0] != tool:
                said = [turn.text_content or "" for turn in turns[-_TURNS:]]
                self._last = tool, await self._lead(tool, said, service)
            if isinstance(outcome := self._last[1], ToolFailedError):
                raise outcome
            return outcome

    async def _lead(self, tool: str, said: list[str], service: str | None) -> str | ToolFailedError:
        dialogue, message = self._talk.dialogue, ""
        self._more, self._request = "", str
        steps: dict[str, Callable[[], Awaitable[str]]] = {
            entrypoint_tools.FIND_SLOT: lambda: self._find(said, service),
            entrypoint_tools.BOOK_APPOINTMENT: lambda: self._book(said, service),
            entrypoint_tools.MOVE_BOOKING: lambda: self._move(intent.joined(said)),
            entrypoint_tools.CANCEL_BOOKING: lambda: self._cancel(intent.joined(said)),
        }
        is_new = tool in (entrypoint_tools.FIND_SLOT, entrypoint_tools.BOOK_APPOINTMENT)
        outcome: str | ToolFailedError
        async with dialogue.script():
            try:
                outcome = await steps[tool]()
                self._in_doubt.discard(tool)
            except Left as left:
                outcome = await self._leave(left, is_new=is_new)
            except NotFoundError as error:
                outcome = await self._leave(Left(error.cause, offers_message=True), is_new=is_new)
            except (CalendarAwayError, DatabaseAwayError) as error:
                if isinstance(error, BookingInDoubtError):
                    self._in_doubt.add(tool)
                message = self._request() if self._joined.gate.offers(TAKE_MESSAGE) else ""
                away = Left(
                    "The calendar is away.", self._talk.lines.calendar_away, offers_message=not message
                )
                outcome = await self._leave(away, is_new=is_new, in_doubt=tool in self._in_doubt)
                if message:
                    await dialogue.say(self._talk.lines.passing_on)
            more = intent.joined([self._more, await dialogue.next_breath()])
        if message and not dialogue.closed:
            arguments = json.dumps({"message": message, "call_back": True})
            await (call := self._joined.gate.submit(TAKE_MESSAGE, arguments)).over.wait()
            outcome = ToolFailedError(f"{outcome} Their request was read back as a message. {call.result}")
        self._read_until = time.time()
        if dialogue.closed:
            self._talk.note(more)
        elif more:
            self._tasks.start(self._hand_over(more), Activity.AMENDMENT)
        return outcome

    async def _leave(self, left: Left, *, is_new: bool, in_doubt: bool = False) -> ToolFailedError:
        lines, self._more = self._talk.lines, left.words
        error = CallerDeclinedError if isinstance(left, Declined) else ToolFailedError
        if left.words:
            return error(f"Nothing is booked or changed yet. {left.why} {BOOKING_IS_OPEN}")
        self._draft = Draft(name=self._draft.name)
        offer = lines.offer_message if left.offers_message and self._joined.gate.offers(TAKE_MESSAGE) else ""
        if in_doubt:
            await self._talk.dialogue.say(intent.joined([lines.outcome_unknown, offer]))
            return error(f"It is not known whether it was done, and the caller has been told so. {left.why}")
        nothing = lines.nothing_booked if is_new else lines.nothing_changed
        await self._talk.dialogue.say(intent.joined([left.line, nothing, offer]))
        return error(f"Nothing is booked or changed, and the caller has been told. {left.why}")

    async def _hand_over(self, words: str) -> None:
        await self._live.turns.until(lambda state: state.may_speak or state.end_reason is not None)
        if self._live.turns.state.end_reason is None:
            await self._live.conversation.speaker.reply(words)

    def _script(self, said: list[str], service: str | None) -> BookingScript:
        """The model's choice of a service counts where the caller's words name none, as in "my tooth hurts"."""
        chosen = self._line.options.booking.find(service) if service else None
        script = BookingScript(self._talk, self._appointments, self._draft)
        if chosen and chosen != script.draft.service:
            script.draft = replace(script.draft.without_start(), service=chosen)
        for turn in said:
            script.take(turn)
        self._request = lambda: self._as_message(self._talk.lines.request_to_book, script.draft, said)
        return script

    async def _find(self, said: list[str], service: str | None) -> str:
        script = self._script(said, service)
        script.draft = script.draft.without_start()
        try:
            told = await script.tell_what_is_free()
        finally:
            self._draft = script.draft
        return f"Nothing is booked. The caller has been told: {told} {BOOKING_IS_OPEN}"

    async def _book(self, said: list[str], service: str | None) -> str:
        talk, live = self._talk, self._live
        script = self._script(said, service)
        if made := self._made_already(script.draft, said):
            await talk.dialogue.say(line := talk.lines.already_booked.format(**talk.about(made)))
            return f"It was booked before, and nothing new is. The caller has been told: {line}"
        if len(self._made) >= _MOST_BOOKINGS:
            raise Left(f"A call can book {_MOST_BOOKINGS} appointments at most.", offers_message=True)
        fields: dict[str, str | None] = {}
        named: list[str] = []

        async def intake() -> str | None:
            live.intake.begin_booking(script.draft.name)
            name, asks = script.draft.name, live.intake.missing(Purpose.BOOKINGS)
            got = await live.intake.collect(Purpose.BOOKINGS, intent.joined(said), name)
            self._more = got.more
            if not got.complete:
                raise Left("The caller did not give the details that are needed.", offers_message=True)
            fields.update({answer.name: answer.value for answer in got.answers})
            taken = got.name if asks else name or got.name
            named[:] = [one.name for one in got.answers if taken and one.value == taken]
            return taken

        async def commit(draft: Draft) -> Booking:
            assert draft.service
            assert draft.start
            # The name may have been corrected at the read-back.
            fields.update(dict.fromkeys(named, draft.name))
            return await self._appointments.book(
                draft.service, draft.start, name=draft.name, number=self._call.number, fields=fields
            )

        try:
            booking = await script.settle(commit, intake)
        finally:
            self._draft = script.draft
        self._made.append(booking)
        live.intake.end_booking()
        self._draft = Draft(name=booking.name)
        told = await self._tell(talk.lines.booked, booking, Event.BOOKING_MADE, script.more)
        if not self._more:
            self._more = await live.returning.offer(booking.name or None)
        return told

    def _made_already(self, draft: Draft, said: list[str]) -> Booking | None:
        """This call's booking, if nothing that they have said since asks for another."""
        if draft.start or draft.offer_stands or says(self._talk.patterns.another, intent.joined(said)):
            return None
        same = [one for one in self._made if not draft.service or one.service == draft.service.name]
        return next(
            (one for one in same if one.name == draft.name and draft.wish.fits(one.local_start)), None
        )

    async def _move(self, said: str) -> str:
        talk = self._talk
        about, to = self._old_and_new(said)
        booking = await self._ownership.booking(about)
        start = booking.start.astimezone(self._appointments.zone)
        wish = spoken_times.read(to or about, talk.language, talk.now, near=start.date())
        draft = Draft(self._appointments.service_of(booking), offered=(start,), name=booking.name)
        # "My appointment on Tuesday" says which it is, and not where it goes.
        draft = draft.wishing(wish) if to or wish.shift or not wish.fits(start) else draft
        script = BookingScript(talk, self._appointments, draft, booking)
        request = talk.lines.request_to_move.format(**talk.about(booking), details="{details}")
        self._request = lambda: self._as_message(request, replace(script.draft, service=None), [said])

        async def commit(draft: Draft) -> Booking:
            assert draft.start
            return await self._appointments.move(booking, draft.start)

        moved = await script.settle(commit)
        self._made = [moved if one.id == moved.id else one for one in self._made]
        return await self._tell(talk.lines.moved, moved, Event.BOOKING_MOVED, script.more)

    def _old_and_new(self, said: str) -> tuple[str, str]:
        """The two halves of "my Tuesday appointment to Friday"."""
        talk = self._talk
        for found in re.finditer(rf"\b(?:{talk.patterns.moves_to})\b", said, re.IGNORECASE):
            rest = said[found.start() :]
            is_behind = booking_words.request_in(said[found.end() :], talk.language) is not Request.MOVE
            if is_behind and spoken_times.read(rest, talk.language, talk.now, answering=True):
                return said[: found.start()], rest
        return said, ""

    async def _cancel(self, said: str) -> str:
        talk = self._talk
        booking = await self._ownership.booking(said)
        reply = await talk.confirm(talk.lines.read_back_cancel.format(**talk.about(booking)), Request.CANCEL)
        if reply.answer is not Answer.YES and reply.more:
            await talk.dialogue.say(talk.lines.nothing_changed)
            raise Declined("The caller did not confirm it.", words=reply.words)
        talk.note("" if reply.more else reply.words)
        if reply.answer is Answer.NO:
            raise Declined("The caller did not want it.")
        if reply.answer is not Answer.YES:
            raise Left("The caller did not confirm it.")
        cancelled = await talk.waiting_for(self._appointments.cancel(booking))
        self._made = [one for one in self._made if one.id != booking.id]
        more = reply.words if reply.more else ""
        return await self._tell(talk.lines.cancelled, cancelled, Event.BOOKING_CANCELLED, more)

    async def _tell(self, sentence: str, booking: Booking, event: Event, more: str) -> str:
        dialogue = self._talk.dialogue
        await dialogue.say(line := sentence.format(**self._talk.about(booking)))
        to_offer = await offer_sms(self._database, self._line, self._call, dialogue, event, str(booking.id))
        self._more = intent.joined([self._more, more, to_offer])
        return f"Done. The caller has been told: {line}"

    def _as_message(self, sentence: str, draft: Draft, said: list[str]) -> str:
        """Before a time is chosen, their own words say best when they want to come."""
        when = (
            spoken_times.say_moment(draft.start, self._talk.language) if draft.start else "".join(said[-1:])
        )
        details = (draft.service.name if draft.service else "", draft.name, when[:300].rstrip("."))
        return sentence.replace("{details}", ", ".join(filter(None, details)))
