"""One call, from the ring to its end."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple

from livekit import rtc

from knowledge.calls import Call, Direction
from knowledge.database import Database
from knowledge.journal.call_entries import Progress
from knowledge.lines import Line
from knowledge.sessions import EndReason
from policy.consent import Method
from policy.errors import VoiceAgentError
from policy.phrases import LANGUAGES
from telephony.leg import Leg, NotAnswered
from voice_agent.conversation.join import Joined
from voice_agent.conversation.voice_conversation import SpokenConversation
from voice_agent.models.selection import chats_locally
from voice_agent.worker import signals
from voice_agent.worker.idle import IdleWatch
from voice_agent.worker.phone.consent_dialogue import ConsentDialogue
from voice_agent.worker.phone.dialogue import Dialogue
from voice_agent.worker.phone.keypad import Keypad
from voice_agent.worker.phone.messages import Messages
from voice_agent.worker.phone.outbound_opening import OutboundOpening
from voice_agent.worker.phone.pin import Entry, PinCheck
from voice_agent.worker.phone.tasks import Tasks
from voice_agent.worker.phone.timers import Timers
from voice_agent.worker.phone.turn_buffer import TurnBuffer
from voice_agent.worker.phone.withdrawal import WithdrawalWatch

# Someone who hangs up sooner after their last words was not waiting for an answer.
_WAITED_SECONDS = 5


class CallParts(NamedTuple):
    database: Database
    leg: Leg
    pin: PinCheck
    # Returns when the call is answered, or with why it was not.
    connect: Callable[[], Awaitable[NotAnswered | None]]
    # Joins the session again, as `phone_verified`.
    rejoin: Callable[[], Awaitable[Joined]]


class LiveCall:
    def __init__(
        self, line: Line, call: Call, joined: Joined, conversation: SpokenConversation, means: CallParts
    ) -> None:
        self._joined, self._conversation, self._means = joined, conversation, means
        language, recorder, settings = line.options.language, joined.recorder, joined.settings
        self._phrases = LANGUAGES[language]
        self._keypad = Keypad(self._on_entry, self._on_star)
        self._timers: Timers | None = None
        self._ending: EndReason | None = None
        self._rest = IdleWatch()
        self._entries = asyncio.Lock()
        turn = partial(TurnBuffer, self._phrases, settings.pause_seconds)

        self.leg = means.leg
        self.tasks = tasks = Tasks(self._on_failure)
        self.dialogue = dialogue = Dialogue(
            conversation.turn_state, turn(), self._keying, settings.answer_seconds
        )
        self.consent_dialogue = ConsentDialogue(call.consent.mode, language, dialogue, recorder, self._tell)
        self.messages = Messages(call, language, means.database, recorder, conversation, dialogue, tasks)
        self.transferring = False
        self._withdrawal_watch = WithdrawalWatch(
            language, turn(), conversation, dialogue, self.consent_dialogue, recorder, tasks
        )
        self._outbound_opening = None
        if call.direction is Direction.OUTBOUND:
            self._outbound_opening = OutboundOpening(self, line, call, joined, conversation, turn())
        # Until the answer, what is heard is ringing or the network's announcements.
        conversation.turn_state.taken = True
        conversation.overhear = self._on_words
        conversation.on_unheard = self._on_unheard
        self.leg.on_key(self._on_key)

    async def until_the_end(self, room: rtc.Room, stop: asyncio.Event) -> EndReason:
        session_id = self._joined.recorder.session.id
        publishing = asyncio.create_task(signals.publish_state(room, session_id, self._rest.busy))
        self.tasks.go(self._connect())
        try:
            while (reason := self._look(room, stop)) is None:
                await asyncio.sleep(signals.TICK_SECONDS)
            self.tasks.cancel()
            if reason is EndReason.HUNG_UP and self._was_waiting():
                self._joined.recorder.record(Progress(problem="They hung up while waiting for an answer."))
            if reason in (EndReason.TIME_LIMIT, EndReason.SILENCE, EndReason.SHUTDOWN) and self._timers:
                self._conversation.cut_in()
                await asyncio.wait([self.tasks.go(self.dialogue.say(self._phrases.goodbye))], timeout=6)
            return reason
        finally:
            self.dialogue.close()
            self._keypad.close()
            self.tasks.cancel()
            publishing.cancel()
            if self._outbound_opening:
                self._outbound_opening.close()
            self._withdrawal_watch.close()

    @property
    def on_hold(self) -> bool:
        return bool(self._timers and self._timers.on_hold)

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
            if self._outbound_opening and self._outbound_opening.mailbox:
                return self._outbound_opening.mailbox
            # Whether a transfer went through is for the transfer to say.
            if not (self.transferring and room.isconnected()):
                return EndReason.HUNG_UP
        if stop.is_set():
            return EndReason.SHUTDOWN
        taken, deciding = (
            conversation.turn_state.taken,
            self._withdrawal_watch.deciding or self.messages.under_way,
        )
        listening = self.dialogue.waiting and conversation.turn_state.silent
        busy = self._keying() or (not listening if taken else conversation.busy or deciding)
        self._rest.tick(busy=busy, farewell=self._joined.farewell)
        if self._rest.goodbye_over:
            return EndReason.AGENT_ENDED
        if self._timers is None:
            return None
        # Code's own dialogues have their own bounds.
        speaks = conversation.turn_state.agent_speaks or self.transferring
        return self._timers.look(
            agent_speaks=speaks or (taken and self.dialogue.waiting),
            busy=self._rest.busy(),
        )

    def _keying(self) -> bool:
        return self._keypad.under_way or self._entries.locked()

    def _was_waiting(self) -> bool:
        conversation = self._conversation
        waited = time.monotonic() - conversation.speech_ended
        return conversation.turn_state.owes_reply and waited > _WAITED_SECONDS and not self.on_hold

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
        if self._outbound_opening:
            self._outbound_opening.open()
        else:
            await self._open_inbound()

    async def _open_inbound(self) -> None:
        async with self.dialogue.exclusive_turn():
            await self.dialogue.say(self._joined.greeting)
            words = await self.consent_dialogue.obtain()
        if words:
            self._conversation.answer(words)
        else:
            self._conversation.turn_state.say(self._phrases.how_can_i_help)

    def _on_words(self, words: str, began: float) -> bool:
        """Every transcript comes here first. True keeps it from the model and from the journal."""
        if self._timers is None:
            return True
        self.consent_dialogue.check_language(words)
        in_doubt = self._withdrawal_watch.overhear(words, began)
        if self._outbound_opening and self._outbound_opening.overhear(words, began):
            return True
        self._timers.heard()
        if self._conversation.turn_state.taken:
            self.dialogue.hear(words, began)
            return True
        return in_doubt

    def _on_unheard(self) -> None:
        if self._timers and not self.on_hold:
            self.consent_dialogue.not_understood()

    def _on_key(self, key: str) -> None:
        if self._timers:
            self._timers.heard()
            self._keypad.press(key)

    def _on_star(self) -> None:
        self.consent_dialogue.lower(Method.KEYPAD)
        if self._conversation.turn_state.taken:
            self.dialogue.hear_keys("*", time.monotonic())

    def _on_entry(self, keys: str, began: float) -> None:
        self.tasks.go(self._take_entry(keys, began))

    async def _take_entry(self, keys: str, began: float) -> None:
        pin, phrases = self._means.pin, self._phrases
        async with self._entries:
            entry, answer = await pin.check(keys, may_begin_with_answer=self.dialogue.asking)
            if entry is Entry.ACCEPTED:
                try:
                    await self._conversation.switch(await self._means.rejoin())
                except VoiceAgentError:
                    pin.take_back()
                    entry = Entry.LOCKED
            if answer:
                self.dialogue.hear_keys(answer, began)
            if entry is not Entry.NOT_A_PIN:
                told = {
                    Entry.WRONG: phrases.pin_wrong,
                    Entry.LOCKED: phrases.pin_locked,
                    Entry.WITHHELD: phrases.keys_withheld,
                }
                self._tell(told.get(entry, phrases.pin_accepted))
            elif self._conversation.turn_state.taken:
                self.dialogue.hear_keys(keys, began)
            else:
                if await pin.could_be_meant():
                    self._joined.recorder.conceal(keys.rstrip("#"))
                self._conversation.answer(f"[keypad] {keys}")

    def _tell(self, line: str) -> None:
        if self._conversation.turn_state.attended:
            if not self._conversation.turn_state.taken:
                self._conversation.cut_in()
            self._conversation.turn_state.say(line, interruptible=False)

    def _on_failure(self, problem: str) -> None:
        self._conversation.broken = self._conversation.broken or problem
