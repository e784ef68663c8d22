"""Taking a message: its read-back, its amendments, and telling the caller what became of it."""

import asyncio
import contextlib
import re
from typing import NamedTuple, NoReturn

from knowledge import calls
from knowledge.calls import Call
from knowledge.database import Database, DatabaseAwayError
from knowledge.journal.call_entries import ConfirmedMessage, DroppedMessage, Progress, UnconfirmedMessage
from knowledge.journal.recorder import Recorder
from knowledge.lines import Line
from knowledge.notifications import Event
from policy.consent import Status
from policy.intake import Purpose
from telephony import numbers
from voice_agent.conversation.tasks import Tasks
from voice_agent.conversation.turn_events import Activity, PendingQuestion
from voice_agent.conversation.voice_conversation import VoiceConversation
from voice_agent.language import booking_words, dictation
from voice_agent.language.answers import Answer
from voice_agent.language.intake_words import intake_words
from voice_agent.language.phrases import Phrasebook
from voice_agent.models import intent
from voice_agent.models.intent import Question, Reading
from voice_agent.tools.entrypoint_tools import AMEND_MESSAGE
from voice_agent.tools.tool import CallerDeclinedError, ToolFailedError
from voice_agent.worker.phone.dialogue import Dialogue, Reply
from voice_agent.worker.phone.intake import IntakeDialogue
from voice_agent.worker.phone.returning import ReturningCaller
from voice_agent.worker.phone.sms_offer import offer_sms

_READ_BACKS = 4
_LOOKUP_SECONDS = 1
# Between the groups of a number that is not whole yet, and for more digits after one that may be.
_GROUP_SECONDS, _LAST_GROUP_SECONDS = 2.0, 0.5
# For a message that no model listens to: the wait for its start, the pause that ends it, and its length.
_START_SECONDS, _END_SECONDS, _CHARACTERS = 10, 2.5, 1500


class AfterMessage(NamedTuple):
    """What follows a message once it is confirmed."""

    line: Line
    intake: IntakeDialogue
    returning: ReturningCaller


class Messages:
    def __init__(
        self,
        call: Call,
        after: AfterMessage,
        database: Database,
        recorder: Recorder,
        conversation: VoiceConversation,
        dialogue: Dialogue,
        tasks: Tasks,
    ) -> None:
        self._call = call
        self._after = after
        self._database = database
        self._recorder = recorder
        self._conversation = conversation
        self._dialogue = dialogue
        self._tasks = tasks
        self._draft: UnconfirmedMessage | None = None
        # One that was confirmed with something to add, and which the fuller one is to replace.
        self._extended: ConfirmedMessage | None = None
        # One that was confirmed and then taken back. It stays until it is replaced or the caller has been told.
        self._retracted: ConfirmedMessage | None = None
        # Drafts of which the caller was told that they are kept.
        self._kept: list[UnconfirmedMessage] = []
        self._call_back_number: str | None = None
        self._begun = 0
        self.any_confirmed = False
        # Without a model, the amended messages that wait to be read back.
        self._amended: list[str] | None = None

    @property
    def _language(self) -> str:
        return self._dialogue.language

    @property
    def _phrases(self) -> Phrasebook:
        return self._dialogue.phrases

    def _read(self, words: str) -> Reading:
        return intent.answer(words, Question.CONFIRM, self._language)

    async def take(self, text: str, *, call_back: bool = False) -> str:
        """Returns what the model is told. Raises ToolFailedError if the message was not confirmed."""
        self._begun += 1
        text = dictation.normalised(" ".join(text.split()), self._language)
        call_back |= bool(re.search(self._phrases.wants_call_back, text, re.IGNORECASE))
        async with self._dialogue.script():
            await self._refuse_if_erased()
            self._keep_draft(text)
            if call_back and not self._call.number and not dictation.phone_numbers(text):
                text = await self._with_a_number(text)
            for _ in range(_READ_BACKS):
                self._keep_draft(text)
                reply = await self._confirm(text, call_back=call_back)
                if reply.answer is Answer.YES or not (mended := self._with_corrected_number(text, reply)):
                    break
                self._conversation.note(reply.words)
                text = mended
            if reply.answer is Answer.YES and not self._adds(reply):
                return await self._finish(text, reply)
            return await self._conclude(text, reply)

    async def dictated(self, question: str) -> str:
        """All that they say to this question, up to a long pause."""
        dialogue, said = self._dialogue, ""
        async with dialogue.script():
            await dialogue.say(question)
            while len(said) < _CHARACTERS and (
                heard := await dialogue.listen(_END_SECONDS if said else _START_SECONDS, invited=not said)
            ):
                if not heard.keyed:
                    self._conversation.note(heard.text)
                    said = intent.joined([said, heard.text])
                    # They may hang up now, as on an answering machine.
                    self._keep_draft(dictation.normalised(said, self._language))
        return said

    async def take_without_model(self, text: str) -> tuple[bool, str]:
        """Whether they confirmed it, and the fuller message if they added something."""
        self._amended, confirmed = [], False
        with contextlib.suppress(ToolFailedError):
            await self.take(text, call_back=True)
            confirmed = True
        return confirmed, "".join(self._amended)

    async def _confirm(self, text: str, *, call_back: bool) -> Reply:
        """After a yes, the message is stored and the caller has been told."""
        phrases, dialogue, offer = self._phrases, self._dialogue, ""
        if call_back and self._call.number and not dictation.phone_numbers(text):
            offer = f" {phrases.your_own_number.format(number=numbers.spoken(self._call.number))}"
        question = phrases.message_read_back.format(message=_sentence(text) + offer)
        wordings = (question, phrases.message_again, phrases.by_key)
        reply = await dialogue.ask(PendingQuestion.CONFIRMATION, wordings, self._read, early=False)
        if reply.answer is not Answer.YES:
            return reply
        await self._refuse_if_erased()
        message = self._store(text)
        if not self._adds(reply):
            # Someone who is told that it will be passed on hangs up.
            asks_more = self._after.intake.missing(Purpose.MESSAGES)
            await dialogue.say(
                intake_words(self._language).after_message if asks_more else phrases.message_taken
            )
        if after := await dialogue.next_breath():
            whole = self._read(words := intent.joined([reply.words, after]))
            reply = reply._replace(words=words, more=whole.more or whole.answer is Answer.UNCLEAR)
            if whole.answer is Answer.NO:
                self._retracted = message
                self._keep_draft(text)
                if self._recorder.keeps_speech:
                    self._drop_retracted()
                return reply._replace(answer=Answer.NO)
        self._extended = message if self._adds(reply) else None
        return reply

    async def _finish(self, text: str, reply: Reply) -> str:
        """The message is stored by now, so nothing that goes wrong from here on can lose it."""
        (line, intake, returning), dialogue = self._after, self._dialogue
        self._conversation.note("" if reply.more else reply.words)
        more = [reply.words if reply.more else ""]
        if intake.missing(Purpose.MESSAGES):
            more.append((await intake.collect(Purpose.MESSAGES, text)).more)
            await dialogue.say(self._phrases.message_taken)
        more.append(await offer_sms(self._database, line, self._call, dialogue, Event.MESSAGE))
        # Not while a question of theirs waits for its answer.
        if words := intent.joined(more) or await returning.offer():
            self._hand_over(words, None)
        return "The message is stored, and the caller has been told."

    async def _conclude(self, text: str, reply: Reply) -> str:
        """For a message that is not confirmed, or not whole yet."""
        phrases, confirmed = self._phrases, reply.answer is Answer.YES
        if self._gives_up(reply) and not self._extended:
            await self._discard(reply)
        error = CallerDeclinedError if reply.answer is Answer.NO else ToolFailedError
        if confirmed or reply.more:
            amended = f"{_sentence(text)} {dictation.normalised(reply.words, self._language)}"
            self._keep_draft(amended)
            self._hand_over(reply.words, amended)
            if confirmed:
                return f"The message is stored, and the caller adds to it. {AMEND_MESSAGE}"
            raise error(f"The caller has not confirmed the message. {AMEND_MESSAGE}")
        self._conversation.note(reply.words)
        if self._extended and _repeats(text, self._extended.text):
            line, fate = phrases.message_unchanged, "stored as they first confirmed it"
        elif self._recorder.has_consent:
            line, fate = phrases.message_unconfirmed, "kept and marked as unconfirmed"
            self._kept += filter(None, [self._draft])
            self._draft = None
        else:
            line, fate = phrases.message_not_taken, "not stored"
        if await self._dialogue.say(line):
            self._drop_retracted()
        raise error(f"The caller did not confirm the message, so it is {fate}. They have been told.")

    def _gives_up(self, reply: Reply) -> bool:
        """As in "No, forget it". A bare no may only mean that they were misheard, and still want a call back."""
        pattern = booking_words.words_of(self._language).hear.gives_up
        rest, found = re.subn(rf"\b(?:{pattern})\b", "", reply.words, flags=re.IGNORECASE)
        is_all = not re.search(r"\w", rest) or self._read(rest) == (Answer.NO, False)
        return reply.answer is Answer.NO and bool(found) and is_all

    async def _discard(self, reply: Reply) -> NoReturn:
        self._conversation.note(reply.words)
        if self._draft:
            self._recorder.record(DroppedMessage(message_id=self._draft.id))
        self._draft = None
        self._drop_retracted()
        self._recorder.record(Progress(message_begun=False))
        await self._dialogue.say(self._phrases.message_not_taken)
        raise CallerDeclinedError(
            "The caller does not want the message stored. They have been told that it is not."
        )

    def _adds(self, reply: Reply) -> bool:
        """A question is for the model to answer, unless it has a number to call in it."""
        said = dictation.normalised(reply.words, self._language)
        return reply.more and (
            intent.adds(reply.words, self._language) or bool(dictation.phone_numbers(said))
        )

    def _hand_over(self, words: str, amended: str | None) -> None:
        if self._amended is not None:
            self._amended += filter(None, [amended])
        if self._dialogue.closed or self._amended is not None:
            self._conversation.note(words)
        else:
            self._tasks.start(self._follow_up(words, amended), Activity.AMENDMENT)

    async def _follow_up(self, words: str, amended: str | None) -> None:
        """The model words an amendment better. If it makes none, the caller's own words are read back."""
        begun, turns = self._begun, self._conversation.turns
        await turns.until(lambda state: state.may_speak)
        await self._conversation.speaker.reply(words)
        await turns.until(lambda state: state.may_speak)
        if amended and self._begun == begun:
            with contextlib.suppress(ToolFailedError):
                await self.take(amended)

    async def _with_a_number(self, text: str) -> str:
        phrases = self._phrases
        for question in (phrases.which_number, phrases.which_number_again):
            if self._call_back_number:
                break
            await self._dialogue.say(question)
            said = await self._dictated()
            self._call_back_number = next(iter(self._numbers_in(said)), None)
            if not self._call_back_number and self._read(said).answer is Answer.NO:
                break
        if self._call_back_number:
            return f"{_sentence(text)} {phrases.call_back_on.format(number=self._call_back_number)}"
        await self._dialogue.say(phrases.no_number)
        return text

    async def _dictated(self) -> str:
        said, seconds, since = "", None, self._dialogue.sounded_at
        while heard := await self._dialogue.listen(seconds, since=since, invited=not said):
            said = intent.joined([said, heard.text.rstrip("#")])
            seconds = _LAST_GROUP_SECONDS if self._numbers_in(said) else _GROUP_SECONDS
            if not heard.keyed:
                self._conversation.note(heard.text)
        return said

    def _numbers_in(self, said: str) -> list[str]:
        return dictation.phone_numbers(dictation.normalised(said, self._language))

    def _with_corrected_number(self, text: str, reply: Reply) -> str | None:
        # "No, 4, not 3" may be about another figure of the message.
        if set(re.findall(r"\d+", reply.words)) & set(re.findall(r"(?<![\d-])\d{1,2}(?![\d-])", text)):
            return None
        for number in dictation.phone_numbers(text)[-1:] if reply.words else ():
            if (mended := dictation.corrected(number, reply.words, self._language)) and mended != number:
                self._call_back_number = self._call_back_number and mended
                return re.sub(r"[ ()./-]{0,2}".join(map(re.escape, number)), mended, text)
        return None

    def _keep_draft(self, text: str) -> None:
        """It is stored only with the call's consent."""
        if self._draft and self._draft.text == text:
            return
        earlier, self._draft = self._draft, UnconfirmedMessage(text=text)
        self._recorder.record(Progress(message_begun=True))
        self._recorder.record(self._draft)
        if earlier:
            self._recorder.record(DroppedMessage(message_id=earlier.id))

    def _store(self, text: str) -> ConfirmedMessage:
        self.any_confirmed = True
        self._recorder.record(message := ConfirmedMessage(text=text))
        repeated = [one for one in (*self._kept, self._extended) if one and _repeats(text, one.text)]
        for earlier in filter(None, (self._draft, *repeated)):
            self._recorder.record(DroppedMessage(message_id=earlier.id))
        self._drop_retracted()
        self._kept = [one for one in self._kept if one not in repeated]
        self._recorder.record(Progress(message_begun=False))
        self._draft = self._extended = None
        return message

    def _drop_retracted(self) -> None:
        if self._retracted:
            self._recorder.record(DroppedMessage(message_id=self._retracted.id))
        self._retracted = None

    async def _refuse_if_erased(self) -> None:
        """Postgres takes no message for a call that the owner has erased. While it is away, the spool does."""
        try:
            async with (
                asyncio.timeout(_LOOKUP_SECONDS),
                self._database.account(self._recorder.session.account_id) as scope,
            ):
                call = await calls.get(scope, self._call.session_id)
        except (DatabaseAwayError, TimeoutError):
            return
        if call.consent.status is Status.ERASED:
            await self._dialogue.say(self._phrases.message_impossible)
            raise ToolFailedError("No message can be stored on this call. The caller has been told.")


def _sentence(text: str) -> str:
    return text if text[-1:] in ".!?" else f"{text}."


def _repeats(fuller: str, earlier: str) -> bool:
    """Whether it has all of the earlier one's words. If not, both are kept: one word can name another person."""
    return set(re.findall(r"\w+", earlier.casefold())) <= set(re.findall(r"\w+", fuller.casefold()))
