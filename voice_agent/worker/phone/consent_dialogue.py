"""One call's consent: asking for it, giving notice of it, and lowering it."""

import time
from collections.abc import Callable

from knowledge.journal.call_entries import ConsentGiven
from knowledge.journal.recorder import Recorder
from policy.consent import Method, Mode, Status
from voice_agent.conversation.turn_events import PendingQuestion
from voice_agent.language import identification
from voice_agent.language.answers import Answer
from voice_agent.language.current import CurrentLanguage
from voice_agent.language.foreign import seems_foreign
from voice_agent.language.phrases import LANGUAGES, Phrasebook
from voice_agent.language.phrases.transfers import TRANSFER_PHRASES, TransferPhrases
from voice_agent.models import intent
from voice_agent.models.intent import Question, Reading, Withdrawal
from voice_agent.worker.phone.dialogue import Dialogue, Heard

# For an objection to begin once the notice is over.
_OBJECTION_SECONDS = 1.5
# How often the question or the notice begins again because the language has changed.
_LANGUAGE_CHANGES = 2


class ConsentDialogue:
    def __init__(
        self,
        mode: Mode,
        language: CurrentLanguage,
        dialogue: Dialogue,
        recorder: Recorder,
        tell: Callable[[str], None],
        *,
        listen_in: bool = False,
    ) -> None:
        self._mode = mode
        self._language = language
        self._listen_in = listen_in
        self._dialogue = dialogue
        self._recorder = recorder
        self._tell = tell
        self._open = mode is not Mode.OFF
        # The language in which the question or the notice was last begun, and all in which a notice was.
        self._asked_in = language.code
        self._noticed_in: set[str] = set()
        # While the question or the notice could still begin again in another.
        self.may_change_language = False

    @property
    def _phrases(self) -> Phrasebook:
        return self._language.phrases

    @property
    def _asked(self) -> Phrasebook | TransferPhrases:
        """A yes to a written record is none to being listened to."""
        return (TRANSFER_PHRASES if self._listen_in else LANGUAGES)[self._asked_in]

    @property
    def _wording(self) -> str:
        return self._asked.consent_notice if self._mode is Mode.NOTICE else self._asked.consent_question

    @property
    def _must_begin_again(self) -> bool:
        return self._open and self._language.code != self._asked_in

    async def obtain(self, invitation: str = "") -> str:
        """Returns what they said meanwhile that wants an answer.

        With an `invitation` to speak, a notice counts only once someone has taken that up.
        """
        said = []
        for changes_left in range(_LANGUAGE_CHANGES, -1, -1):
            self._asked_in, self.may_change_language = self._language.code, self._open and changes_left > 0
            said.append(await (self._ask() if self._mode is Mode.ASK else self._give_notice(invitation)))
            if not self._open:
                break
            invitation = invitation and self._phrases.have_a_moment
        return intent.joined(said)

    def owed_notice(self) -> str | None:
        """Once for each language that the call changes to. They may not have understood it in the one before."""
        code = self._language.code
        if self._mode is not Mode.NOTICE or not self._recorder.has_consent or code in self._noticed_in:
            return None
        self._asked_in = code
        self._noticed_in.add(code)
        return self._wording

    def check_language(self, words: str) -> None:
        if all(seems_foreign(words, LANGUAGES[code]) for code in self._language.offered):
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

    async def _give_notice(self, invitation: str) -> str:
        dialogue, reply = self._dialogue, None

        def obey_objection(heard: Heard) -> None:
            if self._open and not heard.keyed and self._refuses(heard.text):
                self.lower(Method.SPOKEN)

        # Words from before the notice's end are listened to for an objection, and for nothing else.
        with dialogue.watched_by(obey_objection):
            played = self._open and await dialogue.say(
                self._wording, lambda heard: not self._open or self._must_begin_again
            )
            ended = time.monotonic()
            for _ in range(2 if invitation else 0):
                if reply is None and not self._must_begin_again and await dialogue.say(invitation):
                    reply = await dialogue.listen(since=dialogue.sounded_at)
            if played and not invitation:
                reply = await dialogue.listen(_OBJECTION_SECONDS, since=ended, invited=False)
        dialogue.answered |= reply is not None
        if self._must_begin_again:
            return self._beyond_the_language(reply.text if reply and not reply.keyed else "")
        if played and (reply or not invitation):
            self._noticed_in.add(self._asked_in)
            self._settle(Status.GRANTED, Method.NOTICE)
        self._settle(Status.DECLINED, Method.NO_CLEAR_ANSWER)
        return reply.text if reply and not reply.keyed and not self._is_about_storage(reply.text) else ""

    async def _ask(self) -> str:
        phrases, dialogue = self._phrases, self._dialogue
        if not self._open:
            await dialogue.say(phrases.storing if self._recorder.has_consent else phrases.not_storing)
            return ""
        wordings = (self._wording, self._asked.consent_again, phrases.by_key)
        reply = await dialogue.ask(PendingQuestion.CONSENT, wordings, self._read, early=True)
        if self._must_begin_again and reply.answer is Answer.UNCLEAR:
            if intent.withdrawal(reply.words) is not Withdrawal.WITHDRAW:
                return self._beyond_the_language(reply.words)
            reply = reply._replace(answer=Answer.NO, method=Method.SPOKEN)
        phrases = self._phrases
        self._settle(Status.GRANTED if reply.answer is Answer.YES else Status.DECLINED, reply.method)
        without = phrases.consent_unclear if reply.answer is Answer.UNCLEAR else phrases.not_storing
        await dialogue.say(phrases.storing if self._recorder.has_consent else without)
        after = await dialogue.next_breath()
        if after and self._recorder.has_consent and self._refuses(intent.joined([reply.words, after])):
            self.lower(Method.SPOKEN)
        words = intent.joined([reply.words if reply.more else "", after if self._says_more(after) else ""])
        return "" if self._is_about_storage(words) else words

    def _read(self, words: str) -> Reading:
        return intent.answer(words, Question.CONSENT, self._language.code)

    def _beyond_the_language(self, words: str) -> str:
        """The words that changed the language, if they want an answer of their own."""
        offered = self._language.offered
        is_request = identification.asked_for(words, offered) or identification.is_only_a_name(words, offered)
        return words if self._says_more(words) and not (is_request or self._is_about_storage(words)) else ""

    def _says_more(self, words: str) -> bool:
        return bool(words) and ((read := self._read(words)).more or read.answer is Answer.UNCLEAR)

    def _refuses(self, words: str) -> bool:
        return self._read(words).answer is Answer.NO or self._is_about_storage(words)

    def _is_about_storage(self, words: str) -> bool:
        return bool(words) and intent.withdrawal(words) is not Withdrawal.TALK

    def _settle(self, status: Status, method: Method) -> None:
        if self._open:
            self._open = self.may_change_language = False
            self._recorder.settle_consent(ConsentGiven(status=status, wording=self._wording, method=method))
