"""One call, from the ring to its end."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Coroutine
from datetime import UTC, datetime
from typing import NamedTuple

from livekit import rtc

from knowledge.calls import ACKNOWLEDGED, SAID, WORDING, Call, Direction
from knowledge.journal.call_entries import Progress
from knowledge.lines import Line
from knowledge.sessions import EndReason
from policy.consent import Method, Mode
from policy.errors import VoiceAgentError
from policy.phrases import LANGUAGES
from policy.pickup import Pickup
from telephony import numbers
from telephony.leg import Leg, NotAnswered
from voice_agent.conversation.join import Joined
from voice_agent.conversation.spoken import SpokenConversation
from voice_agent.models import intent
from voice_agent.models.selection import chats_locally
from voice_agent.worker import signals
from voice_agent.worker.phone.consenting import Consenting
from voice_agent.worker.phone.dialogue import Dialogue, Heard
from voice_agent.worker.phone.keypad import Keypad
from voice_agent.worker.phone.pin import Entry, PinCheck
from voice_agent.worker.phone.timers import Timers
from voice_agent.worker.resting import Rest

logger = logging.getLogger(__name__)

# For whoever picks up to say hello, and for a machine to come to its tone.
_HELLO_SECONDS = 2.5
# After the opening, a machine can still give itself away in so many utterances.
_DOUBTED_UTTERANCES = 2
_HOLD_WORDS = 4
_OVERLAP_SECONDS = 1.0


class Means(NamedTuple):
    leg: Leg
    pin: PinCheck
    # Returns when the call is answered, or with why it was not.
    connect: Callable[[], Awaitable[NotAnswered | None]]
    # Joins the session again, as `phone_verified`.
    rejoin: Callable[[], Awaitable[Joined]]


class LiveCall:
    def __init__(
        self, line: Line, call: Call, joined: Joined, conversation: SpokenConversation, means: Means
    ) -> None:
        self._line, self._joined, self._conversation, self._means = line, joined, conversation, means
        self._outbound = call.direction is Direction.OUTBOUND
        self._wording = call.brief.wording if call.brief else None
        self._stores = call.consent.mode is not Mode.OFF
        self._phrases = LANGUAGES[line.options.language]
        self._keypad = Keypad(self._on_entry, self._on_star)
        self._timers: Timers | None = None
        self._ending: EndReason | None = None
        self._opening: asyncio.Task[object] | None = None
        self._tasks: set[asyncio.Task[object]] = set()
        self._doubt = _DOUBTED_UTTERANCES if self._outbound else 0
        self._machine: Pickup | None = None
        self._rest = Rest()
        self._entries = asyncio.Lock()

        self.leg = means.leg
        self.dialogue = Dialogue(
            conversation.floor, lambda: self._keypad.under_way, joined.settings.answer_seconds
        )
        self.consenting = Consenting(
            call.consent.mode, self._phrases, self.dialogue, joined.recorder, self._tell
        )
        self.transferring = False
        # Until the answer, what is heard is ringing or the network's announcements.
        conversation.floor.taken = True
        conversation.overhear = self._on_words
        conversation.on_unheard = self._on_unheard
        self.leg.on_key(self._on_key)

    async def until_the_end(self, room: rtc.Room, stop: asyncio.Event) -> EndReason:
        session_id = self._joined.recorder.session.id
        publishing = asyncio.create_task(signals.publish_state(room, session_id, self._rest.busy))
        self._opening = self._go(self._connect())
        try:
            while (reason := self._look(room, stop)) is None:
                await asyncio.sleep(signals.TICK_SECONDS)
            for task in self._tasks:
                task.cancel()
            if reason in (EndReason.TIME_LIMIT, EndReason.SILENCE, EndReason.SHUTDOWN) and self._timers:
                self._conversation.cut_in()
                await asyncio.wait([self._go(self.dialogue.say(self._phrases.goodbye))], timeout=6)
            return reason
        finally:
            self.dialogue.close()
            self._keypad.close()
            for task in (publishing, *self._tasks):
                task.cancel()

    def hold(self) -> None:
        if self._timers:
            self._timers.hold()

    def end(self, reason: EndReason) -> None:
        self._ending = self._ending or reason

    def _look(self, room: rtc.Room, stop: asyncio.Event) -> EndReason | None:
        conversation = self._conversation
        if self._ending or conversation.broken:
            return self._ending or EndReason.ERROR
        if not room.isconnected() or (self._timers and self.leg.status in (None, "hangup")):
            if self._machine in (Pickup.VOICEMAIL, Pickup.MAILBOX_FULL):
                return EndReason(self._machine.value)
            # Whether a transfer went through is for the transfer to say.
            if not (self.transferring and room.isconnected()):
                return EndReason.HUNG_UP
        if stop.is_set():
            return EndReason.SHUTDOWN
        taken, keying = conversation.floor.taken, self._keypad.under_way or self._entries.locked()
        busy = keying or (not self.dialogue.waiting if taken else conversation.busy)
        self._rest.tick(busy=busy, farewell=self._joined.farewell)
        if self._rest.goodbye_over:
            return EndReason.AGENT_ENDED
        if self._timers is None:
            return None
        # Code's own dialogues have their own bounds.
        speaks = conversation.floor.agent_speaks or self.transferring
        return self._timers.look(
            agent_speaks=speaks or (taken and self.dialogue.waiting),
            busy=self._rest.busy(),
        )

    async def _connect(self) -> None:
        recorder = self._joined.recorder
        if failure := await self._means.connect():
            recorder.record(Progress(problem=failure.problem))
            self.end(failure.reason)
            return
        recorder.record(Progress(answered_at=datetime.now(UTC)))
        self._timers = Timers(
            self._joined.settings,
            lambda: self._tell(self._phrases.still_there),
            local_model=chats_locally(self._joined.selection),
        )
        self._conversation.begin()
        await (self._open_outbound() if self._outbound else self._open_inbound())

    async def _open_inbound(self) -> None:
        async with self.dialogue.holding_the_floor():
            await self.dialogue.say(self._joined.greeting)
            words = await self.consenting.obtain()
        if words and not words.keyed:
            self._conversation.answer(words.text)
        else:
            self._conversation.floor.say(self._phrases.how_can_i_help)

    async def _open_outbound(self, behind: Pickup | None = None) -> None:
        """The objective is told only to someone who has answered a question, which a recording does not."""
        words = None
        async with self.dialogue.holding_the_floor():
            if behind is Pickup.SCREENER:
                await self._after_the_tone()
                await self.dialogue.say(self._joined.greeting)
            if behind:
                self.hold()
                while self._timers and self._timers.on_hold:
                    await self.dialogue.listen(1)
                self._machine = None
            else:
                await self.dialogue.listen(_HELLO_SECONDS, invited=False)
            await self.dialogue.say(self._joined.greeting)
            self.dialogue.answered = False
            if self._stores or not self._wording:
                words = await self.consenting.obtain(self._phrases.have_a_moment)
            if self._wording:
                words = await self._pass_on(self._wording)
        if not self.dialogue.answered:
            self.end(EndReason.SILENCE)
        else:
            self._conversation.answer(words.text if words and not words.keyed else None)

    async def _pass_on(self, wording: str) -> Heard | None:
        """It was approved for whoever answers, so it waits for no reply. Without one, it is said a second time."""
        dialogue, recorder = self.dialogue, self._joined.recorder
        for _ in range(2):
            if not await dialogue.say(self._phrases.passing_on.format(wording=wording)):
                continue
            recorder.record(Progress(result={WORDING: SAID}))
            # A thank-you often comes before the question does.
            since = time.monotonic() - _OVERLAP_SECONDS
            await dialogue.say(self._phrases.did_you_get_that)
            if reply := await dialogue.listen(since=since):
                recorder.record(Progress(result={WORDING: ACKNOWLEDGED}))
                dialogue.answered = True
                return reply
        dialogue.answered = False
        return None

    async def _leave_voicemail(self) -> None:
        async with self.dialogue.holding_the_floor():
            await self._after_the_tone()
            if self._machine is Pickup.VOICEMAIL:
                call_back = self._phrases.voicemail_message.format(number=numbers.spoken(self._line.number))
                await self.dialogue.say(f"{self._joined.greeting} {call_back}")
                await asyncio.sleep(0.5)
        self.end(EndReason.MAILBOX_FULL if self._machine is Pickup.MAILBOX_FULL else EndReason.VOICEMAIL)

    async def _after_the_tone(self) -> None:
        while await self.dialogue.listen(_HELLO_SECONDS, invited=False):
            pass

    def _on_words(self, words: str, began: float) -> bool:
        """Every transcript comes here first. True keeps it from the model and from the journal."""
        if self._timers is None:
            return True
        withdrew = self.consenting.overhear(words)
        kind = intent.pickup(words) if self._outbound else Pickup.PERSON
        if kind in (Pickup.HOLD, Pickup.SCREENER) and not self._still_opening():
            # "Hold on, the table is free at eight" is for the model, which can wait by itself.
            if kind is Pickup.HOLD and (self._timers.on_hold or len(words.split()) <= _HOLD_WORDS):
                self.hold()
                return True
            kind = Pickup.PERSON
        if kind is not Pickup.PERSON and self._doubt:
            self._on_machine(kind)
            self.dialogue.hear(Heard("", began))
            return True
        self._timers.heard()
        if self._conversation.floor.taken:
            self.dialogue.hear(Heard(words, began))
            return True
        self._doubt = max(0, self._doubt - 1)
        return withdrew

    def _still_opening(self) -> bool:
        return self._opening is not None and not self._opening.done()

    def _on_machine(self, kind: Pickup) -> None:
        before = self._machine
        if before in (Pickup.VOICEMAIL, Pickup.MAILBOX_FULL):
            self._machine = kind if kind is Pickup.MAILBOX_FULL else before
            return
        if before and kind in (Pickup.SCREENER, Pickup.HOLD):
            return
        self._machine = kind
        if self._opening:
            self._opening.cancel()
        self._conversation.cut_in()
        if kind in (Pickup.VOICEMAIL, Pickup.MAILBOX_FULL):
            self.consenting.lower(Method.MACHINE, tell=False)
            self._opening = self._go(self._leave_voicemail())
        else:
            self._opening = self._go(self._open_outbound(behind=kind))

    def _on_unheard(self) -> None:
        if self._timers and not self._timers.on_hold:
            self.consenting.not_understood()

    def _on_key(self, key: str) -> None:
        if self._timers:
            self._timers.heard()
            self._keypad.press(key)

    def _on_star(self) -> None:
        self.consenting.lower(Method.KEYPAD)
        if self._conversation.floor.taken:
            self.dialogue.hear(Heard("*", time.monotonic(), keyed=True))

    def _on_entry(self, keys: str, began: float) -> None:
        self._go(self._take_entry(keys, began))

    async def _take_entry(self, keys: str, began: float) -> None:
        async with self._entries:
            entry = await self._means.pin.check(keys)
            if entry is Entry.ACCEPTED:
                try:
                    await self._conversation.switch(await self._means.rejoin())
                except VoiceAgentError:
                    entry = Entry.LOCKED
            if entry is not Entry.NOT_A_PIN:
                told = {
                    Entry.WRONG: self._phrases.pin_wrong,
                    Entry.LOCKED: self._phrases.pin_locked,
                    Entry.WITHHELD: self._phrases.keys_withheld,
                }
                self._tell(told.get(entry, self._phrases.pin_accepted))
            elif self._conversation.floor.taken:
                self.dialogue.hear(Heard(keys, began, keyed=True))
            else:
                self._conversation.answer(f"[keypad] {keys}")

    def _tell(self, line: str) -> None:
        if self._conversation.floor.attended:
            if not self._conversation.floor.taken:
                self._conversation.cut_in()
            self._conversation.floor.say(line, interruptible=False)

    def _go(self, work: Coroutine[None, None, object]) -> "asyncio.Task[object]":
        def done(task: "asyncio.Task[object]") -> None:
            self._tasks.discard(task)
            if not task.cancelled() and (error := task.exception()):
                logger.error("A part of a call failed", exc_info=error)
                self._conversation.broken = (
                    self._conversation.broken or f"The call failed ({type(error).__name__})."
                )

        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(done)
        return task
