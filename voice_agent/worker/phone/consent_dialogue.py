"""One call's consent: asking for it, giving notice of it, and lowering it."""

import time
from collections.abc import Callable
from functools import partial

from knowledge.journal.call_entries import ConsentGiven
from knowledge.journal.recorder import Recorder
from policy.consent import Method, Mode, Status
from voice_agent.conversation.turn_events import PendingQuestion
from voice_agent.language.answers import Answer
from voice_agent.language.foreign import seems_foreign
from voice_agent.language.phrases import LANGUAGES, Phrasebook
from voice_agent.language.phrases.transfers import TRANSFER_PHRASES, TransferPhrases
from voice_agent.models import intent
from voice_agent.models.intent import Question, Withdrawal
from voice_agent.worker.phone.dialogue import Dialogue, Heard

# For an objection to begin once the notice is over.
_OBJECTION_SECONDS = 1.5


class ConsentDialogue:
    def __init__(
        self,
        mode: Mode,
        language: str,
        dialogue: Dialogue,
        recorder: Recorder,
        tell: Callable[[str], None],
        *,
        listen_in: bool = False,
    ) -> None:
        self._mode = mode
        self._phrases = LANGUAGES[language]
        self._dialogue = dialogue
        self._recorder = recorder
        self._tell = tell
        self._read = partial(intent.answer, question=Question.CONSENT, language=language)
        # A yes to a written record is none to being listened to.
        asked: Phrasebook | TransferPhrases = TRANSFER_PHRASES[language] if listen_in else self._phrases
        self._wording = asked.consent_notice if mode is Mode.NOTICE else asked.consent_question
        self._wording_again = asked.consent_again
        self._open = mode is not Mode.OFF

    async def obtain(self, invitation: str = "") -> str:
        """Returns what they said meanwhile that wants an answer.

        With an `invitation` to speak, a notice counts only once someone has taken that up.
        """
        if self._mode is Mode.ASK:
            return await self._ask()
        dialogue, reply = self._dialogue, None

        def obey_objection(heard: Heard) -> None:
            if self._open and not heard.keyed and self._refuses(heard.text):
                self.lower(Method.SPOKEN)

        # Words from before the notice's end are listened to for an objection, and for nothing else.
        with dialogue.watched_by(obey_objection):
            played = self._open and await dialogue.say(self._wording, lambda heard: not self._open)
            ended = time.monotonic()
            for _ in range(2 if invitation else 0):
                if reply is None and await dialogue.say(invitation):
                    reply = await dialogue.listen(since=dialogue.sounded_at)
            if played and not invitation:
                reply = await dialogue.listen(_OBJECTION_SECONDS, since=ended, invited=False)
        dialogue.answered |= reply is not None
        if played and (reply or not invitation):
            self._settle(Status.GRANTED, Method.NOTICE)
        self._settle(Status.DECLINED, Method.NO_CLEAR_ANSWER)
        return reply.text if reply and not reply.keyed and not self._is_about_storage(reply.text) else ""

    def check_language(self, words: str) -> None:
        if seems_foreign(words, self._phrases):
            self.not_understood()

    def not_understood(self) -> None:
        """A notice rests on our hearing an objection."""
        if self._mode is Mode.NOTICE:
            self.lower(Method.NOT_UNDERSTOOD, tell=False)

    def lower(self, method: Method, *, tell: bool = True) -> None:
        mattered = self._open or self._recorder.has_consent
        asking = self._open and self._mode is Mode.ASK
        self._settle(Status.DECLINED, method)
        self._recorder.withdraw(method)
        if mattered and tell and not asking:
            self._tell(self._phrases.erased)

    async def _ask(self) -> str:
        phrases, dialogue = self._phrases, self._dialogue
        if not self._open:
            await dialogue.say(phrases.storing if self._recorder.has_consent else phrases.not_storing)
            return ""
        wordings = (self._wording, self._wording_again, phrases.by_key)
        reply = await dialogue.ask(PendingQuestion.CONSENT, wordings, self._read, early=True)
        self._settle(Status.GRANTED if reply.answer is Answer.YES else Status.DECLINED, reply.method)
        without = phrases.consent_unclear if reply.answer is Answer.UNCLEAR else phrases.not_storing
        await dialogue.say(phrases.storing if self._recorder.has_consent else without)
        after = await dialogue.next_breath()
        if after and self._recorder.has_consent and self._refuses(intent.joined([reply.words, after])):
            self.lower(Method.SPOKEN)
        words = intent.joined([reply.words if reply.more else "", after if self._says_more(after) else ""])
        return "" if self._is_about_storage(words) else words

    def _says_more(self, words: str) -> bool:
        return bool(words) and ((read := self._read(words)).more or read.answer is Answer.UNCLEAR)

    def _refuses(self, words: str) -> bool:
        return self._read(words).answer is Answer.NO or self._is_about_storage(words)

    def _is_about_storage(self, words: str) -> bool:
        return bool(words) and intent.withdrawal(words) is not Withdrawal.TALK

    def _settle(self, status: Status, method: Method) -> None:
        if self._open:
            self._open = False
            self._recorder.settle_consent(ConsentGiven(status=status, wording=self._wording, method=method))
