"""Ringing one person's telephone, and asking whether they take the call.

They are told of the caller only after they have answered a question, which a recording does not.
"""

import asyncio
import math
import re
import time
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from livekit import rtc

from knowledge.sessions import EndReason
from knowledge.transfers import Outcome, Way
from telephony.leg import Leg, NotAnswered
from voice_agent.conversation import transfer_room
from voice_agent.conversation.transfer_room import Question
from voice_agent.language.answers import Answer, words
from voice_agent.language.phrases.transfers import TRANSFER_PHRASES
from voice_agent.language.pickup import Pickup
from voice_agent.models import intent
from voice_agent.worker.phone.dialogue import Heard
from voice_agent.worker.phone.transfer import decision, person_input
from voice_agent.worker.phone.transfer.decision import Decision
from voice_agent.worker.phone.transfer.person_input import PersonInput
from voice_agent.worker.phone.transfer.relay import audio_of
from voice_agent.worker.phone.transfer.second_room import TransferRoom
from voice_agent.worker.phone.transfer.waiting import first_of, meanwhile
from voice_agent.worker.room_status import best_effort

_HELLO_SECONDS = 1.5
# A person who picks up soon stops to hear who is calling. A recording does not.
_MONOLOGUE_SECONDS = 9
# However they answer, the caller waits no longer for one person who has picked up.
_LONGEST_SECONDS = 120
# For the last of a line to reach the telephone.
_IN_FLIGHT_SECONDS = 0.4
_TRIES = 3
# So many of a question's words in a row are its echo, and no answer.
_ECHO_WORDS = 4
_NOT_ANSWERED = {
    EndReason.BUSY: Outcome.BUSY,
    EndReason.DECLINED: Outcome.DECLINED,
    EndReason.NO_ANSWER: Outcome.NO_ANSWER,
}
_BY_KEY = {"1": Outcome.ACCEPTED, "2": Outcome.DECLINED, "3": Outcome.REPLIED}


class Script(NamedTuple):
    language: str
    # Who the agent is, and then who the caller is.
    greeting: str
    briefing: str
    answer_seconds: float


class ByPhone:
    def __init__(
        self,
        room: TransferRoom,
        leg: Leg,
        ring: Callable[[], Awaitable[NotAnswered | None]],
        heard: PersonInput,
        script: Script,
    ) -> None:
        self._room, self._leg, self._ring, self._input, self._script = room, leg, ring, heard, script
        self._phrases = TRANSFER_PHRASES[script.language]
        self.identity = room.added.participants[0]
        self._simulated = room.added.way is Way.SIMULATED
        self._picked_up = self._is_person = self._screened = self._sounds_recorded = False
        self._typed: set[asyncio.Task[None]] = set()
        leg.on_key(heard.press)
        leg.on_change(room.turns.wake)
        if self._simulated:
            room.room.register_text_stream_handler(transfer_room.TEXT_TOPIC, self._on_typed)

    @property
    def is_there(self) -> bool:
        return self._leg.is_up

    async def decision(self) -> Decision:
        if self._simulated:
            await self._room.serve({})
        if failure := await self._ring():
            return Decision(_NOT_ANSWERED.get(failure.reason, Outcome.FAILED), problem=failure.problem)
        self._picked_up = True
        audio = audio_of(self._room.room, self.identity, person_input.SAMPLE_RATE)
        async with meanwhile(self._input.listen_to(audio)):
            return await first_of(self._talk(), self._until_hopeless())

    async def conclude(self, outcome: Outcome) -> None:
        """Whoever has picked up is told what happens next, and a machine is told nothing."""
        phrases = self._phrases
        line = {
            Outcome.ACCEPTED: phrases.go_ahead,
            Outcome.REPLIED: phrases.will_pass_on,
            Outcome.DECLINED: phrases.will_not_connect,
            Outcome.NO_ANSWER: phrases.will_not_connect if self._is_person else None,
            Outcome.CALLER_LEFT: phrases.caller_left,
            Outcome.CALLER_STOPPED: phrases.caller_left,
        }.get(outcome)
        if line and self._picked_up and self.is_there:
            await self._room.say_last(line)
            await self._show(line)
            await asyncio.sleep(0 if outcome is Outcome.ACCEPTED else _IN_FLIGHT_SECONDS)

    async def _until_hopeless(self) -> Decision:
        def is_tape() -> bool:
            # A screener has tones of its own.
            return self._input.beeped and not (self._is_person or self._screened or self._input.has_key)

        if not await self._room.turns.until(lambda _: is_tape() or not self.is_there, _LONGEST_SECONDS):
            return Decision(Outcome.NO_ANSWER)
        return Decision(Outcome.VOICEMAIL if self.is_there or self._screened else Outcome.DECLINED)

    async def _talk(self) -> Decision:
        if outcome := await self._find_a_person():
            return Decision(outcome)
        self._is_person = True
        phrases = self._phrases
        # The caller's words may echo on the line, so nothing that is said during them counts.
        await self._say_until_a_key(self._script.briefing)
        for question in (phrases.choices, *[phrases.choices_by_key] * (_TRIES - 1)):
            if not (heard := await self._ask(question, "decision")):
                continue
            if heard.keyed:
                decided = Decision(_BY_KEY[heard.text]) if heard.text in _BY_KEY else None
            else:
                decided = decision.read(heard.text, self._script.language)
            if decided and decided.outcome is Outcome.REPLIED:
                decided = await self._confirmed(decided.answer)
            if decided:
                return decided
        return Decision(Outcome.NO_ANSWER)

    async def _find_a_person(self) -> Outcome | None:
        """None once someone has shown that they hear the question, and want to know more."""
        script, asked_at = self._script, math.inf
        wait_seconds, asked = _HELLO_SECONDS, 0
        while True:
            while heard := await self._input.next(wait_seconds):
                outcome = self._at_pickup(heard, is_answer=heard.began >= asked_at)
                if outcome:
                    return None if outcome is Outcome.ACCEPTED else outcome
                wait_seconds = 0
            if asked == (_TRIES if self._screened else _TRIES - 1):
                return Outcome.VOICEMAIL if self._screened or self._sounds_recorded else Outcome.NO_ANSWER
            if self._screened or not asked:
                await self._say_until_a_key(script.greeting)
            asked, asked_at, wait_seconds = asked + 1, min(asked_at, time.monotonic()), script.answer_seconds
            await self._say_until_a_key(self._phrases.caller_waiting, "pickup")

    def _at_pickup(self, heard: Heard, *, is_answer: bool) -> Outcome | None:
        """ACCEPTED is here only a yes to hearing who it is."""
        if heard.keyed:
            return _BY_KEY[heard.text] if heard.text in ("1", "2") else None
        kind = intent.pickup(heard.text, first=False)
        self._screened |= kind is Pickup.SCREENER
        talked_on = self._room.turns.state.user.ended - heard.began > _MONOLOGUE_SECONDS
        if kind in (Pickup.VOICEMAIL, Pickup.MAILBOX_FULL) or (talked_on and not self._screened):
            return Outcome.VOICEMAIL
        if not is_answer:
            # A guess is no reason to hang up on someone, since a recording will not answer the question.
            self._sounds_recorded |= intent.pickup(heard.text) is Pickup.VOICEMAIL
            return None
        # A screener may well say yes, so behind one only a key counts.
        if kind is not Pickup.PERSON or self._screened:
            return None
        decided = decision.read(heard.text, self._script.language)
        if decided and decided.outcome is Outcome.DECLINED:
            return Outcome.DECLINED
        return (
            Outcome.ACCEPTED if decided or re.fullmatch(self._phrases.asks_who, words(heard.text)) else None
        )

    async def _confirmed(self, answer: str) -> Decision | None:
        """Only what they have heard read back reaches the caller."""
        phrases, language = self._phrases, self._script.language
        if not answer and (heard := await self._ask(phrases.which_answer, "answer")) and not heard.keyed:
            answer = decision.as_answer(
                re.sub(f"^{phrases.before_answer}", "", heard.text, flags=re.IGNORECASE)
            )
        if not answer:
            return None
        heard = await self._ask(phrases.answer_read_back.format(answer=answer), "read_back")
        agreed = heard and (
            heard.text == "1"
            if heard.keyed
            else intent.answer(heard.text, intent.Question.APPROVE, language).answer is Answer.YES
        )
        return Decision(Outcome.REPLIED, answer) if agreed else None

    async def _ask(self, question: str, asks: Question) -> Heard | None:
        since = time.monotonic()
        await self._say_until_a_key(question, asks)
        while heard := await self._input.next(self._script.answer_seconds):
            echo = len(heard.text.split()) >= _ECHO_WORDS and words(heard.text) in words(question)
            if heard.keyed or (heard.began >= since and not echo):
                return heard
        return None

    async def _say_until_a_key(self, text: str, asks: Question | None = None) -> None:
        async def keyed() -> None:
            await self._room.turns.until(lambda _: self._input.has_key)

        if not self._input.has_key:
            await first_of(self._say(text, asks), keyed())

    async def _say(self, text: str, asks: Question | None = None) -> None:
        await self._room.say(text)
        await self._show(text, asks)

    async def _show(self, text: str, asks: Question | None = None) -> None:
        if self._simulated and self.is_there:
            line = transfer_room.Line(text=text, asks=asks).model_dump_json()
            await best_effort(
                self._room.room.local_participant.send_text(line, topic=transfer_room.TEXT_TOPIC)
            )

    def _on_typed(self, reader: rtc.TextStreamReader, sender: str) -> None:
        async def read() -> None:
            self._input.hear(await reader.read_all(), time.monotonic())

        if sender == self.identity:
            self._typed.add(task := asyncio.create_task(best_effort(read())))
            task.add_done_callback(self._typed.discard)
