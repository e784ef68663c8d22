"""Watches a call that is being stored for words that withdraw its consent.

Neither an erasure nor a leak can be undone. So storing stops at the first piece that might be a withdrawal, the
whole turn decides, and where it leaves doubt the caller is asked.
"""

import time
from functools import partial

from knowledge.journal.recorder import Recorder
from policy.consent import Method
from voice_agent.conversation.tasks import Tasks
from voice_agent.conversation.turn_events import Activity, PendingQuestion
from voice_agent.conversation.voice_conversation import VoiceConversation
from voice_agent.language.answers import Answer
from voice_agent.models import intent
from voice_agent.models.intent import Withdrawal
from voice_agent.worker.phone.consent_dialogue import ConsentDialogue
from voice_agent.worker.phone.dialogue import LONGEST_WAIT_SECONDS, Dialogue
from voice_agent.worker.phone.turn_buffer import TurnBuffer


class WithdrawalWatch:
    def __init__(
        self,
        turn: TurnBuffer,
        conversation: VoiceConversation,
        dialogue: Dialogue,
        consent: ConsentDialogue,
        recorder: Recorder,
        tasks: Tasks,
    ) -> None:
        self._turn = turn
        self._conversation = conversation
        self._turns = conversation.turns
        self._dialogue = dialogue
        self._consent = consent
        self._recorder = recorder
        self._tasks = tasks
        self._kept_back: list[str] = []
        self._asking = False
        self._deciding = False

    def intercept(self, words: str, began: float) -> bool:
        """Whether these words are kept from the model until it is decided what they are."""
        if self._asking or not self._recorder.has_consent:
            return False
        if self._deciding:
            self._turn.add(words, began)
            self._turns.wake()
        else:
            self._turn.follow(words, began)
            if self._verdict() is Withdrawal.TALK:
                return False
            if self._dialogue.closed:
                self._consent.lower(Method.SPOKEN, tell=False)
                return True
            self._deciding = True
            self._recorder.pause()
            self._tasks.start(self._decide(), Activity.WITHDRAWAL_CHECK)
        if not self._turns.state.scripted:
            self._kept_back.append(words)
        return True

    def close(self) -> None:
        """Someone who has hung up cannot be asked."""
        if self._deciding:
            if self._verdict() is Withdrawal.TALK:
                self._recorder.resume()
                self._conversation.note(intent.joined(self._kept_back))
            else:
                self._consent.lower(Method.SPOKEN, tell=False)
        self._deciding = self._asking = False

    async def _decide(self) -> None:
        deadline = time.monotonic() + LONGEST_WAIT_SECONDS
        while time.monotonic() < (end := min(deadline, self._turn.ends_at(self._turns.state))):
            await self._turns.changed(end)
        verdict = self._verdict()
        if verdict is Withdrawal.WITHDRAW:
            self._consent.lower(Method.SPOKEN)
        elif verdict is Withdrawal.MAYBE:
            await self._ask()
        self._recorder.resume()
        words, self._kept_back, self._deciding = intent.joined(self._kept_back), [], False
        self._turn.take()
        if words and self._recorder.has_consent:
            self._conversation.speaker.reply(words)

    async def _ask(self) -> None:
        phrases = self._dialogue.phrases
        if not self._turns.state.scripted:
            self._conversation.speaker.interrupt()
        async with self._dialogue.script():
            if not self._recorder.has_consent:
                return
            self._asking = True
            wordings = (phrases.erase_question, phrases.erase_again, phrases.by_key)
            read = partial(intent.answer_to_erasing, language=phrases.code)
            reply = await self._dialogue.ask(
                PendingQuestion.ERASURE, wordings, read, early=True, star=Answer.YES
            )
            self._asking = False
            if reply.answer is Answer.NO:
                self._recorder.resume()
                self._kept_back += [reply.words] if reply.more else []
                await self._dialogue.say(phrases.not_erased)
            elif self._recorder.has_consent:
                self._consent.lower(reply.method, tell=False)
                await self._dialogue.say(phrases.erased)

    def _verdict(self) -> Withdrawal:
        return intent.withdrawal(self._turn.text)
