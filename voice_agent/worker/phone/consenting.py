"""One call's consent: asking for it, giving notice of it, and watching for its withdrawal."""

import time
from collections.abc import Callable

from knowledge.journal.call_entries import ConsentGiven
from knowledge.journal.recorder import Recorder
from policy import consent
from policy.answers import Answer
from policy.consent import Method, Mode, Status
from policy.phrases import LANGUAGES, Phrasebook
from voice_agent.models import intent
from voice_agent.worker.phone.dialogue import Dialogue, Heard

# For an objection to begin once the notice is over.
_OBJECTION_SECONDS = 1.5


class Consenting:
    def __init__(
        self,
        mode: Mode,
        phrases: Phrasebook,
        dialogue: Dialogue,
        recorder: Recorder,
        tell: Callable[[str], None],
    ) -> None:
        self._mode = mode
        self._phrases = phrases
        self._language = next(code for code, book in LANGUAGES.items() if book.name == phrases.name)
        self._dialogue = dialogue
        self._recorder = recorder
        self._tell = tell
        self._wording = phrases.consent_notice if mode is Mode.NOTICE else phrases.consent_question
        self._open = mode is not Mode.OFF

    async def obtain(self, invitation: str = "") -> Heard | None:
        """With an `invitation` to speak, a notice counts only once someone has taken that up. Returns their words."""
        if self._mode is Mode.ASK:
            await self._ask()
            return None
        dialogue = self._dialogue
        played = self._open and await dialogue.say(self._wording, lambda heard: not self._open)
        ended, reply = time.monotonic(), None

        def objects(heard: Heard) -> bool:
            return self._understand(heard.text) is Answer.NO

        # Words from before the notice's end are listened to for an objection, and for nothing else.
        dialogue.watch = lambda heard: self.lower(Method.SPOKEN) if self._open and objects(heard) else None
        if self._open and dialogue.any_heard(objects):
            self.lower(Method.SPOKEN)
        try:
            for _ in range(2 if invitation else 0):
                if reply is None and await dialogue.say(invitation):
                    reply = await dialogue.listen(since=dialogue.sounded_at)
            if played and not invitation:
                reply = await dialogue.listen(_OBJECTION_SECONDS, since=ended, invited=False)
        finally:
            dialogue.watch = lambda heard: None
        dialogue.answered |= reply is not None
        if played and (reply or not invitation):
            self._settle(Status.GRANTED, Method.NOTICE)
        self._settle(Status.DECLINED, Method.NO_CLEAR_ANSWER)
        return reply

    def overhear(self, words: str) -> bool:
        """Whether these words took consent away. They then go no further."""
        if intent.withdrawal(words) is intent.Withdrawal.WITHDRAW:
            return self.lower(Method.SPOKEN)
        if consent.seems_foreign(words, self._phrases):
            self.not_understood()
        return False

    def not_understood(self) -> None:
        """A notice rests on our hearing an objection."""
        if self._mode is Mode.NOTICE:
            self.lower(Method.NOT_UNDERSTOOD, tell=False)

    def lower(self, method: Method, *, tell: bool = True) -> bool:
        """Whether there was anything to lower."""
        mattered = self._open or self._recorder.keeps_speech
        asking = self._open and self._mode is Mode.ASK
        self._settle(Status.DECLINED, method)
        self._recorder.withdraw(method)
        if mattered and tell and not asking:
            self._tell(self._phrases.erased)
        return mattered and not asking

    async def _ask(self) -> None:
        if self._open:
            given, method = await self._dialogue.ask(
                self._wording, self._phrases.consent_again, self._understand, early=True
            )
            self._settle(Status.GRANTED if given is Answer.YES else Status.DECLINED, method)
        await self._dialogue.say(
            self._phrases.storing if self._recorder.keeps_speech else self._phrases.not_storing
        )

    def _understand(self, words: str) -> Answer:
        return intent.answer(words, intent.Question.CONSENT, self._language).answer

    def _settle(self, status: Status, method: Method) -> None:
        if self._open:
            self._open = False
            self._recorder.settle_consent(ConsentGiven(status=status, wording=self._wording, method=method))
