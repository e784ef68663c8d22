"""Putting a caller through: who they are and why they call, the hold, and each person of a list in turn."""

import asyncio
import logging
from collections.abc import Sequence
from functools import partial
from typing import Any

from knowledge import agents, calls, notices, transfers
from knowledge.calls import Direction
from knowledge.database import DatabaseAwayError, Scope
from knowledge.sessions import EndReason
from knowledge.transfers import CONSOLE, Added, Outcome, Way
from policy import transfer_rules
from policy.errors import InvalidInputError, RefusedError, VoiceAgentError
from policy.transfer_rules import Dials
from telephony import outbound
from telephony.dialling import dial
from telephony.leg import Leg, NotAnswered
from voice_agent.conversation import prompt
from voice_agent.conversation.sip_api import sip_api_on
from voice_agent.conversation.tasks import Tasks
from voice_agent.conversation.transfer_room import Briefing
from voice_agent.conversation.turn_events import Ended
from voice_agent.language.phrases.transfers import TRANSFER_PHRASES, TransferPhrases
from voice_agent.models.errors import ModelError
from voice_agent.worker.phone.transfer import decision
from voice_agent.worker.phone.transfer.by_phone import ByPhone, Script
from voice_agent.worker.phone.transfer.caller_side import CallerSide, Parts
from voice_agent.worker.phone.transfer.decision import Decision
from voice_agent.worker.phone.transfer.in_console import InConsole
from voice_agent.worker.phone.transfer.listening import Listening
from voice_agent.worker.phone.transfer.person_input import PersonInput
from voice_agent.worker.phone.transfer.second_room import TransferRoom
from voice_agent.worker.phone.transfer.waiting import first_of, meanwhile
from voice_agent.worker.phone.turn_buffer import TurnBuffer

logger = logging.getLogger(__name__)

_LOOKUP_SECONDS = 3
_STILL_TRYING_SECONDS = 30
_LAST = (Outcome.ACCEPTED, Outcome.REPLIED, Outcome.CALLER_LEFT, Outcome.CALLER_STOPPED)


class WarmTransfers:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._turns, self._dialogue = parts.conversation.turns, parts.dialogue
        # That of the people who are rung. The caller's may be another.
        self._language = parts.line.options.language
        self.timetable = parts.joined.timetable
        self._caller = CallerSide(parts)
        self._tasks = Tasks(self._turns, essential=True)
        self._listening = Listening(parts, self._caller, self._tasks)
        self._told = Briefing()
        self._tries = 0
        self._stopped = False
        self._greeting = ""

    @property
    def _phrases(self) -> TransferPhrases:
        return TRANSFER_PHRASES[self._dialogue.language]

    def start(self) -> None:
        """Once the call is answered."""
        self._listening.start()

    async def put_through(self, list_name: str, name: str = "", reason: str = "") -> Outcome:
        """The caller is asked for what is not given. It returns once they are through, or have been told why not."""
        return await self._begin(list_name, (name, reason), offer_message=True)

    async def straight_through(self, list_name: str | None = None, *, offer_message: bool = True) -> bool:
        """Without the questions, to the line's first list unless one is named. Whether they are through."""
        list_name = list_name or next(iter(self._parts.line.options.ordered_transfer_lists), "")
        return await self._begin(list_name, None, offer_message=offer_message) is Outcome.ACCEPTED

    def hear(self, words: str) -> None:
        self._listening.hear(words)

    def takes_key(self, key: str) -> bool:
        """Whether it was pressed on hold or for another person. The star key withdraws consent there too."""
        if not self._caller.away or key == "*":
            return False
        self._stopped = True
        self._turns.wake()
        return True

    async def aclose(self) -> None:
        """After the call's end, at which each part tells its person and closes its room."""
        # It changes nothing unless the call was left by an exception.
        self._turns.send(Ended(EndReason.ERROR))
        await self._tasks.finished()

    async def _begin(self, list_name: str, given: tuple[str, str] | None, *, offer_message: bool) -> Outcome:
        """The talk of two people outlasts the tool call that began it, and that call's deadline."""
        settled = asyncio.Future[Outcome]()
        running = self._tasks.start(self._run(list_name, given, settled, offer_message=offer_message))
        await asyncio.wait([settled, running], return_when=asyncio.FIRST_COMPLETED)
        return settled.result() if settled.done() else running.result()

    async def _run(
        self,
        list_name: str,
        given: tuple[str, str] | None,
        through: "asyncio.Future[Outcome]",
        *,
        offer_message: bool,
    ) -> Outcome:
        dialogue, usual, decided = self._dialogue, self._parts.joined.phrases, Decision(Outcome.REFUSED)
        targets = self._parts.line.options.transfer_lists.get(list_name, ())
        async with dialogue.script():
            self._tries += 1
            if targets and self._tries <= transfer_rules.TRIES_A_CALL:
                if given:
                    await self._ask(*given)
                # The owner has taken the call over meanwhile.
                if dialogue.closed:
                    return Outcome.ACCEPTED
                self._stopped = False
                async with self._caller.without_the_agent():
                    await dialogue.say(self._phrases.please_hold)
                    decided = await self._try_in_turn(list_name, targets, through)
            if decided.outcome is Outcome.REPLIED:
                answer = decided.answer if decided.answer[-1] in "!?" else f"{decided.answer}."
                await dialogue.say(usual.passing_on.format(wording=answer))
                if offer_message:
                    await dialogue.say(self._phrases.anything_else)
            elif offer_message and not self._caller.gone:
                await dialogue.say(usual.transfer_failed)
        return decided.outcome

    async def _ask(self, name: str, reason: str) -> None:
        name = name.strip() or self._told.name or await self._answer_to(self._phrases.who_is_calling)
        reason = reason.strip() or self._told.reason or await self._answer_to(self._phrases.what_about)
        self._told = decision.briefing(name, reason, self._dialogue.language)

    async def _answer_to(self, question: str) -> str:
        dialogue = self._dialogue
        heard = await dialogue.say(question) and await dialogue.listen(since=dialogue.sounded_at)
        if not heard or heard.keyed:
            return ""
        self._parts.conversation.note(heard.text)
        return heard.text

    async def _try_in_turn(
        self, list_name: str, targets: Sequence[str], through: "asyncio.Future[Outcome]"
    ) -> Decision:
        decided = Decision(Outcome.REFUSED)
        holding = self._tasks.start(self._hold())
        try:
            for target in targets:
                if left := self._why_not_waiting():
                    return left
                if added := await self._add(list_name, target):
                    settled = asyncio.Future[Decision]()
                    # The person's goodbye need not keep the caller waiting.
                    trying = self._tasks.start(self._try(added, settled, holding))
                    either: list[asyncio.Future[Any]] = [settled, trying]
                    await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
                    decided = settled.result() if settled.done() else Decision(Outcome.FAILED)
                    if decided.outcome is Outcome.ACCEPTED:
                        through.set_result(decided.outcome)
                        await asyncio.wait([trying])
                    if decided.outcome in _LAST:
                        break
            return decided
        finally:
            holding.cancel()

    async def _hold(self) -> None:
        async with meanwhile(self._caller.play_music()):
            while True:
                await asyncio.sleep(_STILL_TRYING_SECONDS)
                await self._dialogue.say(self._phrases.still_trying)

    async def _try(
        self, added: Added, settled: "asyncio.Future[Decision]", holding: "asyncio.Task[None]"
    ) -> None:
        caller = self._caller
        room = caller.second_room(added)

        def settle(decided: Decision) -> None:
            accepted = decided.outcome is Outcome.ACCEPTED
            caller.record(added, decided.outcome, decided.problem, connected=accepted, over=not accepted)
            settled.set_result(decided)

        try:
            async with room.opened():
                person = self._in_console(room) if added.way is Way.CONSOLE else self._by_phone(room)
                decided = self._why_not_waiting() or await first_of(
                    self._until_not_waiting(), person.decision()
                )
                if decided.outcome is Outcome.ACCEPTED and not person.is_there:
                    decided = Decision(Outcome.DECLINED)
                settle(decided)
                if decided.outcome is not Outcome.ACCEPTED:
                    await person.conclude(decided.outcome)
                    return
                holding.cancel()
                # The caller first, so that the person is told to speak only when they will be heard.
                await self._dialogue.say(self._phrases.connected)
                await person.conclude(Outcome.CALLER_LEFT if caller.gone else Outcome.ACCEPTED)
                await caller.talk_with(room, person.identity, lambda: person.is_there)
                caller.record(added, Outcome.ACCEPTED)
        except VoiceAgentError as error:
            if settled.done():
                raise
            # A provider's explanation may quote the briefing.
            problem = "The voice failed." if isinstance(error, ModelError) else str(error)
            settle(Decision(Outcome.FAILED, problem=problem))

    def _by_phone(self, room: TransferRoom) -> ByPhone:
        parts, settings = self._parts, self._parts.joined.settings
        leg = Leg(room.livekit, room.room, room.added.participants[0], parts.line)

        async def ring() -> NotAnswered | None:
            if room.added.way is Way.SIMULATED and (self._is_test or not parts.line.options.is_local):
                return await leg.until_active(settings.transfer_seconds)
            sip_client = await sip_api_on(room.livekit, parts.database, settings)
            return await dial(sip_client, parts.database, leg, room.added.target, settings.transfer_seconds)

        pieces = TurnBuffer(parts.joined.phrases, settings.pause_seconds)
        heard = PersonInput(room.turns, parts.conversation.recognizer, pieces)
        script = Script(self._language, self._greeting, self._spoken(), settings.answer_seconds)
        return ByPhone(room, leg, ring, heard, script)

    def _in_console(self, room: TransferRoom) -> InConsole:
        seconds = self._parts.joined.settings.ring_seconds
        return InConsole(room, partial(self._row, room.added), self._told, self._spoken(), seconds)

    def _spoken(self) -> str:
        return decision.spoken(self._told, self._parts.call.contact, self._language)

    def _why_not_waiting(self) -> Decision | None:
        if self._caller.gone:
            return Decision(Outcome.CALLER_LEFT)
        return Decision(Outcome.CALLER_STOPPED) if self._stopped else None

    async def _until_not_waiting(self) -> Decision:
        while not (decided := self._why_not_waiting()):
            await self._turns.changed()
        return decided

    @property
    def _is_test(self) -> bool:
        return self._parts.joined.recorder.session.is_test

    def _way(self, target: str) -> Way:
        """A test reaches nobody, and a simulated caller rings no real telephone."""
        parts = self._parts
        if target == CONSOLE and not self._is_test:
            return Way.CONSOLE
        simulated = self._is_test or parts.line.options.is_local or parts.leg.is_simulated
        return Way.SIMULATED if simulated else Way.PHONE

    async def _add(self, list_name: str, target: str) -> Added | None:
        """None if they may not be rung. Without Postgres nobody is, since the limits could not be kept."""
        parts, way = self._parts, self._way(target)
        try:
            async with (
                asyncio.timeout(_LOOKUP_SECONDS),
                parts.database.account(parts.line.account_id) as scope,
            ):
                agent = await agents.find(scope, parts.call.agent_id)
                calling_out = parts.call.model_copy(update={"direction": Direction.OUTBOUND})
                self._greeting = prompt.phone_greeting(agent, parts.line, calling_out)
                await calls.lock(scope)
                refusal = None if target == CONSOLE else await self._why_not_ring(scope, target, way)
                added = await transfers.add(scope, parts.call.session_id, way, target, list_name, refusal)
        except (DatabaseAwayError, TimeoutError):
            logger.warning("Session %s rings nobody while Postgres is away", parts.call.session_id)
            return None
        return None if refusal else added

    async def _why_not_ring(self, scope: Scope, target: str, way: Way) -> str | None:
        line, call, settings = self._parts.line, self._parts.call, self._parts.joined.settings
        if target in (line.number, call.number):
            return "That number is on this call already."
        try:
            await outbound.check_route(scope, line, target)
        except (RefusedError, InvalidInputError) as error:
            return str(error)
        if way is not Way.PHONE:
            return None
        today = await transfers.dials_today(scope, call.number)
        limits = Dials(settings.daily_transfer_dials, settings.daily_transfer_dials_per_caller)
        if reason := transfer_rules.why_not_ring(Dials(today.dials, today.for_caller), limits):
            await notices.post(
                scope, "call_limit", f"{reason} {today.day}", f"A caller was not put through. {reason}"
            )
        return reason

    async def _row(self, added: Added) -> Added | None:
        try:
            async with (
                asyncio.timeout(_LOOKUP_SECONDS),
                self._parts.database.account(self._parts.line.account_id) as scope,
            ):
                return await transfers.get(scope, added.id)
        except (DatabaseAwayError, TimeoutError):
            return None
