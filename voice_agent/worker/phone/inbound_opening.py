"""The opening of a call in, which depends on how the line screens its number."""

from collections.abc import Callable
from datetime import UTC, datetime

from knowledge.calls import Call
from knowledge.lines import Line
from knowledge.sessions import EndReason
from policy.channels import Channel
from policy.hours import may_transfer
from policy.screening import Handling, screen
from telephony.leg import Leg
from voice_agent.conversation.join import Joined
from voice_agent.conversation.tasks import Tasks
from voice_agent.conversation.turn_events import Ended, ScriptEnded, ScriptStarted
from voice_agent.conversation.voice_conversation import VoiceConversation
from voice_agent.language.phrases import Phrasebook
from voice_agent.worker.phone.caller_check import CallerCheck
from voice_agent.worker.phone.consent_dialogue import ConsentDialogue
from voice_agent.worker.phone.dialogue import Dialogue
from voice_agent.worker.phone.messages import Messages
from voice_agent.worker.phone.transfer.warm_transfer import WarmTransfers

_MESSAGE_TRIES = 3
_WITHOUT_MODEL = (Handling.MESSAGE_ONLY, Handling.TURN_AWAY)


class InboundOpening:
    def __init__(
        self,
        line: Line,
        call: Call,
        joined: Joined,
        conversation: VoiceConversation,
        dialogue: Dialogue,
        consent: ConsentDialogue,
        messages: Messages,
        tasks: Tasks,
    ) -> None:
        self._options, self._joined = line.options, joined
        # What a returning caller hears after the consent question.
        self.welcome: Callable[[], str] = str
        self._turns, self._speaker = conversation.turns, conversation.speaker
        self._dialogue, self._consent, self._messages = dialogue, consent, messages
        rules = line.options.screening
        self._handling = screen(rules, call.number, call.contacts_with_number).handling
        # Someone whom the owner knows may be slow to speak, or be the pharmacy's machine.
        if call.contacts_with_number:
            rules = rules.model_copy(update={"end_silent_calls": False, "end_sales_calls": False})
        self.check = CallerCheck(
            rules,
            joined.settings.silence_seconds,
            conversation,
            dialogue,
            messages,
            tasks,
            self._go_on,
        )

    @property
    def _phrases(self) -> Phrasebook:
        return self._joined.phrases

    def holds_back(self, words: str) -> bool:
        """Whether these words are kept from the model."""
        return self.check.holds_back(words) or self._handling in _WITHOUT_MODEL

    def reason_for(self, ended: EndReason) -> EndReason:
        """They may hang up before the agent does."""
        if self._handling is Handling.TURN_AWAY and ended is EndReason.HUNG_UP:
            return EndReason.WITHHELD_NUMBER
        return self.check.reason_for(ended)

    async def open(self, leg: Leg, transfers: WarmTransfers) -> None:
        dialogue = self._dialogue
        if self._handling is Handling.TURN_AWAY:
            await dialogue.say(self._phrases.withheld_refused)
            self._turns.send(Ended(EndReason.WITHHELD_NUMBER))
            return
        if (
            self._handling is Handling.PUT_THROUGH
            and (lists := self._options.transfer_lists)
            and self._may_ring()
        ):
            ring = self._options.screening.ring
            self._turns.send(ScriptEnded())
            # Nobody else is rung in place of a list that has been removed.
            if (ring is None or ring in lists) and await transfers.straight_through(
                ring, offer_message=False
            ):
                return
        async with dialogue.script():
            await dialogue.say(self._joined.greeting)
            words = await self._consent.obtain()
            if welcome := self.welcome():
                await dialogue.say(welcome)
        if self._handling is Handling.MESSAGE_ONLY:
            await self._take_a_message()
        elif self.check.is_asking:
            self.check.holds_back(words)
        else:
            self._go_on(words)
            await self.check.end_if_silent(leg)

    def _may_ring(self) -> bool:
        """A number can be faked, so by default not even a contact's rings anybody while the line is closed."""
        timetable, options = self._joined.timetable, self._options
        if timetable is None or options.hours.straight_through_when_closed:
            return True
        ring = options.screening.ring or next(iter(options.ordered_transfer_lists))
        return may_transfer(timetable, ring, datetime.now(UTC))

    def _go_on(self, words: str) -> None:
        if self._handling in _WITHOUT_MODEL or self._dialogue.closed:
            return
        if words:
            self._speaker.reply(words)
        # The owner is told what is waiting instead.
        elif self._joined.recorder.session.channel is not Channel.OWNER_PHONE:
            self._speaker.say(self._phrases.how_can_i_help)

    async def _take_a_message(self) -> None:
        phrases, check, draft, question = self._phrases, self.check, "", self._phrases.message_only
        for _ in range(_MESSAGE_TRIES):
            await check.until_asked()
            draft = draft or await self._messages.dictated(question)
            await check.until_asked()
            if self._turns.state.end_reason or self._dialogue.closed:
                return
            if not draft and question == phrases.message_only_again:
                break
            question = phrases.message_only_again
            if draft:
                taken, draft = await self._messages.take_without_model(draft)
                if taken and not draft:
                    break
        self._turns.send(ScriptStarted())
        if not (silent := check.silent):
            await self._dialogue.say(phrases.goodbye)
        # The owner may have picked up, as from an answering machine.
        if not self._dialogue.closed:
            self._turns.send(Ended(EndReason.SILENT_CALL if silent else EndReason.AGENT_ENDED))
