"""Ends a call in on which nobody is there: it is silent, or a recorded sales pitch.

Neither is hung up on before the caller has been asked for a word or a key, and has had time to give one.
"""

import asyncio
import time
from collections.abc import Callable

from knowledge.sessions import EndReason
from policy.screening import Screening
from telephony.leg import Leg
from voice_agent.conversation.tasks import Tasks
from voice_agent.conversation.turn_events import Activity, Ended
from voice_agent.conversation.turn_state import TurnState
from voice_agent.conversation.voice_conversation import VoiceConversation
from voice_agent.models import intent
from voice_agent.models.intent import sales_call
from voice_agent.worker.phone.dialogue import Dialogue, Heard
from voice_agent.worker.phone.messages import Messages

# Before a silent caller is asked, and for their answer. An operator who allows more silence lengthens both.
_SILENT_SECONDS, _SHARE_OF_SILENCE = 8, 1 / 4
_ANSWER_SECONDS = 10
# What is begun in the question's first moments was not said because of it.
_REACTION_SECONDS = 1.5


class CallerCheck:
    def __init__(
        self,
        rules: Screening,
        silence_seconds: float,
        conversation: VoiceConversation,
        dialogue: Dialogue,
        messages: Messages,
        tasks: Tasks,
        go_on: Callable[[str], None],
    ) -> None:
        """`go_on` is given the words that wait for an answer, once the caller has turned out to be a person."""
        self._silent_seconds = max(_SILENT_SECONDS, _SHARE_OF_SILENCE * silence_seconds)
        self._conversation, self._turns = conversation, conversation.turns
        self._dialogue = dialogue
        self._messages = messages
        self._tasks = tasks
        self._go_on = go_on
        self._ends_silent, self._listens_for_pitch = rules.end_silent_calls, rules.end_sales_calls
        self._said: list[str] = []
        self._unanswered: list[str] = []
        self._keyed = False
        self._asking: asyncio.Task[None] | None = None
        # What the call is taken for, while the caller is being asked.
        self._suspicion: EndReason | None = None

    @property
    def silent(self) -> bool:
        """Any sound like a voice counts, whether or not words were made out."""
        return self._ends_silent and not (self._keyed or self._said or self._turns.state.user.began)

    @property
    def _is_person(self) -> bool:
        return self._keyed or self._messages.any_confirmed

    def on_key(self) -> None:
        self._keyed = True

    def hear(self, words: str) -> None:
        self._said.append(words)
        if self._listens_for_pitch and not self._is_person:
            said = intent.joined(self._said)
            if sales_call.is_suspect(said):
                self._listens_for_pitch, self._suspicion = False, EndReason.SALES_CALL
                if not self._turns.state.scripted:
                    self._conversation.speaker.interrupt()
                self._asking = self._tasks.start(self._ask_for_a_person())
            elif len(said.split()) > sales_call.MOST_WORDS:
                self._listens_for_pitch = False

    def holds_back(self, words: str) -> bool:
        """Whether these words are kept from the model until the caller has answered."""
        if held := self.is_asking:
            self._unanswered.append(words)
        return held

    @property
    def is_asking(self) -> bool:
        return bool(self._asking and not self._asking.done())

    async def until_asked(self) -> None:
        if self._asking:
            await asyncio.wait([self._asking])

    def reason_for(self, ended: EndReason) -> EndReason:
        """A machine often hangs up first."""
        cleared = self._is_person or (self._suspicion is EndReason.SILENT_CALL and not self.silent)
        stands = not cleared and ended in (EndReason.HUNG_UP, EndReason.SILENCE)
        return self._suspicion if self._suspicion and stands else ended

    async def end_if_silent(self, leg: Leg) -> None:
        """For when the opening has been said."""
        turns = self._turns

        def is_there(state: TurnState) -> bool:
            # Someone has put us on hold, or the owner has taken the call over.
            self._ends_silent &= not (leg.held or Activity.TRANSFER in state.under_way)
            return not self.silent

        await turns.until(lambda state: is_there(state) or not state.busy)
        if await turns.until(is_there, self._silent_seconds):
            return
        self._suspicion = EndReason.SILENT_CALL
        # Not as a script: whatever they say now is their first turn.
        question = self._conversation.speaker.say(self._dialogue.phrases.cannot_hear_you)
        await turns.until(lambda state: is_there(state) or question.done())
        if not await turns.until(is_there, max(_ANSWER_SECONDS, self._silent_seconds)):
            turns.send(Ended(EndReason.SILENT_CALL))

    async def _ask_for_a_person(self) -> None:
        dialogue, answer = self._dialogue, None
        async with dialogue.script():
            # A recording that talks over the first question gets the second. So does a person who does.
            for line in (
                self._dialogue.phrases.are_you_a_person,
                self._dialogue.phrases.are_you_a_person_again,
            ):
                await self._turns.until(lambda state: not state.hearing)
                if self._is_person or (answer := await self._answer_to(line)):
                    break
        words = intent.joined(self._unanswered)
        # A take-over closes the dialogue, and the owner then judges for themselves.
        if answer or self._is_person or dialogue.closed:
            self._suspicion = None
            self._go_on(intent.joined([words, answer.text if answer and not answer.keyed else ""]))
        else:
            self._conversation.note(words)
            self._turns.send(Ended(EndReason.SALES_CALL))

    async def _answer_to(self, line: str) -> Heard | None:
        """Any key will do, and any words that are not a recording's next sentence."""
        dialogue = self._dialogue
        await dialogue.say(line, lambda heard: heard.keyed)
        since = min(dialogue.sounded_at + _REACTION_SECONDS, time.monotonic())
        heard = await dialogue.listen(self._silent_seconds, since=0 if self._keyed else since)
        if heard and (heard.keyed or not sales_call.is_machine(heard.text)):
            return heard
        # A voice whose words were not made out may be a person's.
        return Heard("", since) if not heard and self._turns.state.user.began >= since else None
