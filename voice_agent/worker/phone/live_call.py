"""One call, from the ring to its end. It builds the call's parts, and hands each the words and keys that are its."""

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
from policy.channels import Channel
from policy.consent import Method
from policy.errors import VoiceAgentError
from telephony.leg import Leg, NotAnswered
from voice_agent.conversation.join import Joined
from voice_agent.conversation.speech_input import Listener
from voice_agent.conversation.tasks import Tasks
from voice_agent.conversation.turn_events import Activity, Ended, ScriptStarted
from voice_agent.conversation.turn_state import TurnState
from voice_agent.conversation.voice_conversation import VoiceConversation
from voice_agent.models.selection import chats_locally
from voice_agent.worker import ending
from voice_agent.worker.phone.consent_dialogue import ConsentDialogue
from voice_agent.worker.phone.dialogue import Dialogue
from voice_agent.worker.phone.inbound_opening import InboundOpening
from voice_agent.worker.phone.intake import IntakeDialogue
from voice_agent.worker.phone.keypad import Keypad
from voice_agent.worker.phone.language_follower import LanguageFollower
from voice_agent.worker.phone.messages import AfterMessage, Messages
from voice_agent.worker.phone.outbound_opening import OutboundOpening
from voice_agent.worker.phone.owner_call import OwnerCall
from voice_agent.worker.phone.pin import Entry, PinCheck
from voice_agent.worker.phone.report import Report
from voice_agent.worker.phone.returning import ReturningCaller
from voice_agent.worker.phone.timers import Timers
from voice_agent.worker.phone.transfer.caller_side import Parts
from voice_agent.worker.phone.transfer.warm_transfer import WarmTransfers
from voice_agent.worker.phone.turn_buffer import TurnBuffer
from voice_agent.worker.phone.withdrawal import WithdrawalWatch

# Someone who hangs up sooner after their last words was not waiting for an answer.
_WAITED_SECONDS = 5
_GOODBYE_SECONDS = 6
_ENDED_WITH_A_GOODBYE = (
    EndReason.TIME_LIMIT,
    EndReason.SILENCE,
    EndReason.SHUTDOWN,
    EndReason.SILENT_CALL,
    EndReason.PIN_REVOKED,
)
_RAISED_TO = {Entry.ACCEPTED: Channel.PHONE_VERIFIED, Entry.OWNER: Channel.OWNER_PHONE}


class CallParts(NamedTuple):
    database: Database
    leg: Leg
    pin: PinCheck
    # Returns when the call is answered, or with why it was not.
    until_answered: Callable[[], Awaitable[NotAnswered | None]]
    # Joins the session again, on the channel that a PIN has opened.
    rejoin: Callable[[Channel], Awaitable[Joined]]


class LiveCall(Listener):
    def __init__(self, line: Line, call: Call, joined: Joined, parts: CallParts) -> None:
        language, recorder, settings = joined.language, joined.recorder, joined.settings
        self._joined, self._parts = joined, parts
        self._answered = False
        self._one_entry_at_a_time = asyncio.Lock()

        conversation = self.conversation = VoiceConversation(joined, listener=self)
        turns, speaker = self.turns, self._speaker = conversation.turns, conversation.speaker
        buffer = partial(TurnBuffer, language, settings.pause_seconds)
        tasks = self._tasks = Tasks(turns, essential=True)
        self.leg = parts.leg
        self._keypad = Keypad(turns, self._on_entry, self._on_star)
        self.timers = Timers(
            settings,
            turns,
            lambda: self._tell(joined.phrases.still_there),
            local_model=chats_locally(joined.selection),
            held=lambda: self.leg.held,
        )
        dialogue = self.dialogue = Dialogue(turns, speaker, buffer(), settings.answer_seconds)
        consent = self.consent = ConsentDialogue(
            call.consent.mode, language, dialogue, recorder, self._tell, listen_in=line.options.listen_in
        )
        pin = self.pin = parts.pin
        intake = self.intake = IntakeDialogue(line, call, joined, conversation, dialogue, pin)
        self.returning = ReturningCaller(
            line, call, joined, parts.database, conversation, dialogue, intake, pin, tasks
        )
        after = AfterMessage(line, intake, self.returning)
        self.messages = Messages(call, after, parts.database, recorder, conversation, dialogue, tasks)
        self._follower = LanguageFollower(language, buffer(), turns, speaker, consent)
        self._withdrawal = WithdrawalWatch(buffer(), conversation, dialogue, consent, recorder, tasks)
        self.owner = OwnerCall(parts.database, joined, conversation, tasks)
        self.transfers = WarmTransfers(
            Parts(line, call, joined, parts.database, self.leg, conversation, dialogue, self.timers)
        )
        self._outbound = self._inbound = self._report = None
        if call.brief and call.brief.report_of:
            self._report = Report(
                call.brief.report_of, parts.database, recorder, dialogue, pin, settings.pin_tries
            )
        if call.direction is Direction.OUTBOUND:
            self._outbound = OutboundOpening(
                line,
                call,
                joined,
                conversation,
                dialogue,
                consent,
                self.timers,
                tasks,
                buffer(),
                self._report,
            )
        else:
            self._inbound = InboundOpening(
                line, call, joined, conversation, dialogue, consent, self.messages, tasks
            )
            self._inbound.welcome = self.returning.welcome
        # Until the answer, what is heard is ringing or the network's announcements.
        turns.send(ScriptStarted())
        self.leg.on_key(self._on_key)
        self.leg.on_change(turns.wake)

    async def run(self, room: rtc.Room, stop: asyncio.Event) -> EndReason:
        self._tasks.start(self._open_when_answered())
        self._tasks.start(self._end_at_hang_up())
        try:
            reason = await ending.until_ended(room, self._joined, self.turns, stop)
            self._tasks.cancel()
            reason = self._inbound.reason_for(reason) if self._inbound else reason
            if reason is EndReason.HUNG_UP and self._was_waiting():
                self._joined.recorder.record(Progress(problem="They hung up while waiting for an answer."))
            if reason in _ENDED_WITH_A_GOODBYE and self._answered and self.leg.is_up:
                self._speaker.interrupt()
                goodbye = self._tasks.start(self.dialogue.say(self._joined.phrases.goodbye))
                await asyncio.wait([goodbye], timeout=_GOODBYE_SECONDS)
            return reason
        finally:
            self.dialogue.close()
            self._keypad.clear()
            self._tasks.cancel()
            if self._outbound:
                self._outbound.close()
            self._withdrawal.close()
            await self.transfers.aclose()

    def intercept(self, words: str, began: float) -> bool:
        if not self._answered or self.leg.held:
            return True
        self._follower.hear(words, began)
        self.consent.check_language(words)
        self.transfers.hear(words)
        in_doubt = self._withdrawal.intercept(words, began)
        if self._outbound and self._outbound.intercept(words, began):
            return True
        self.timers.heard()
        if self._inbound and not self.dialogue.closed:
            self._inbound.check.hear(words)
        for_code = self.returning.hear(words)
        if self.turns.state.scripted:
            self.dialogue.hear(words, began)
            return True
        held_back = in_doubt or for_code or bool(self._inbound and self._inbound.holds_back(words))
        return held_back or self._follower.answers_after_notice(words)

    def needs_every_word(self) -> bool:
        # A "yes" over our voicemail message shows that a person has picked up.
        return bool(self._outbound and self._outbound.mailbox)

    def on_unheard(self) -> None:
        if self._answered and not self.timers.on_hold:
            self.consent.not_understood()

    def on_audio(self, frame: rtc.AudioFrame) -> None:
        if self._outbound and self._answered:
            self._outbound.on_audio(frame)

    async def _open_when_answered(self) -> None:
        recorder = self._joined.recorder
        if failure := await self._parts.until_answered():
            recorder.record(Progress(problem=failure.problem))
            self.turns.send(Ended(failure.reason))
            return
        recorder.record(Progress(answered_at=datetime.now(UTC)))
        self._answered = True
        self.conversation.begin()
        self.transfers.start()
        if self._outbound:
            self._outbound.open()
        if self._inbound:
            self._tasks.start(self._inbound.open(self.leg, self.transfers))
        self._tasks.start(self._end_at_time_limit())

    async def _end_at_time_limit(self) -> None:
        self.turns.send(Ended(await self.timers.run_out()))

    async def _end_at_hang_up(self) -> None:
        def hung_up(state: TurnState) -> bool:
            # Whether a transfer went through is for the transfer to say.
            gone = self._answered and not self.leg.is_up and Activity.TRANSFER not in state.under_way
            return gone or self.leg.room_closed

        await self.turns.until(hung_up)
        mailbox = self._outbound.mailbox if self._outbound else None
        self.turns.send(Ended(mailbox or EndReason.HUNG_UP))

    def _was_waiting(self) -> bool:
        state = self.turns.state
        return (
            state.owes_reply
            and time.monotonic() - state.user.ended > _WAITED_SECONDS
            and not self.timers.on_hold
        )

    def _on_key(self, key: str) -> None:
        if self._answered and not self.transfers.takes_key(key):
            self.timers.heard()
            if self._inbound:
                self._inbound.check.on_key()
            self._keypad.press(key)

    def _on_star(self) -> None:
        self.consent.lower(Method.KEYPAD)
        if self.turns.state.scripted:
            self.dialogue.hear_keys("*", time.monotonic())

    def _on_entry(self, keys: str, began: float) -> None:
        if self._report:
            self.dialogue.hear_keys(keys, began)
        else:
            self._tasks.start(self._take_entry(keys, began), Activity.PIN_CHECK)

    async def _take_entry(self, keys: str, began: float) -> None:
        pin, phrases = self._parts.pin, self._joined.phrases
        async with self._one_entry_at_a_time:
            entry, answer = await pin.check(keys, may_begin_with_answer=self.turns.state.question is not None)
            if entry in _RAISED_TO:
                try:
                    await self.conversation.switch(await self._parts.rejoin(_RAISED_TO[entry]))
                except VoiceAgentError:
                    pin.take_back()
                    entry = Entry.LOCKED
            if entry is Entry.OWNER:
                self.owner.begin(pin.owner.still_holds)
            if entry in (Entry.ACCEPTED, Entry.CHOSEN):
                self.returning.on_pin()
            if answer:
                self.dialogue.hear_keys(answer, began)
            if entry is not Entry.NOT_A_PIN:
                told = {
                    Entry.WRONG: phrases.pin_wrong,
                    Entry.LOCKED: phrases.pin_locked,
                    Entry.WITHHELD: phrases.keys_withheld,
                }
                self._tell(told.get(entry, phrases.pin_accepted))
            elif self.turns.state.scripted:
                self.dialogue.hear_keys(keys, began)
            elif not (self._inbound and self._inbound.holds_back("")):
                if await pin.could_be_meant():
                    self._joined.recorder.conceal(keys.rstrip("#"))
                self._speaker.reply(f"[keypad] {keys}")

    def _tell(self, line: str) -> None:
        if self.turns.state.user.present:
            if not self.turns.state.scripted:
                self._speaker.interrupt()
            self._speaker.say(line, interruptible=False)
