"""Asking for a line's fields, reading them back for a yes, and putting one right."""

from collections.abc import Callable, Sequence
from datetime import date, datetime
from enum import Enum, auto
from typing import NamedTuple
from zoneinfo import ZoneInfo

from knowledge.calls import Call, Direction
from knowledge.journal.caller_entries import IntakeGiven
from knowledge.lines import Line
from policy.intake import IntakeAnswer, IntakeField, Kind, Purpose
from telephony import numbers
from voice_agent.conversation.join import Joined
from voice_agent.conversation.turn_events import PendingQuestion
from voice_agent.conversation.voice_conversation import VoiceConversation
from voice_agent.language import birth_dates, intake_values
from voice_agent.language.answers import Answer
from voice_agent.language.intake_values import Context, Value
from voice_agent.language.intake_words import IntakeWords, intake_words
from voice_agent.models import intent
from voice_agent.models.intent import Question, Reading, Withdrawal
from voice_agent.worker.phone.dialogue import Dialogue, Heard
from voice_agent.worker.phone.pin import PinCheck

_TRIES = 3
_READ_BACKS = 4
# For more of an answer that is not whole yet, for more of one that has no set form, and for more of any other.
_UNFINISHED_SECONDS, _OPEN_SECONDS, _WHOLE_SECONDS = 2.0, 1.2, 0.4
_MOST_PIECES = 12
# A value of these kinds can be told from the words around it, as in "No, it was the fifth of May 1980".
_RECOGNISABLE = (Kind.BIRTH_DATE, Kind.PHONE, Kind.CHOICE)
_OPEN = (Kind.NAME, Kind.REASON, Kind.ADDRESS, Kind.EMAIL, Kind.TEXT)
# Its day cannot be a month.
_EXAMPLE = date(1980, 3, 25)
_Values = dict[IntakeField, Value | None]


class Collected(NamedTuple):
    # Those that the caller confirmed, of the fields for this purpose.
    answers: tuple[IntakeAnswer, ...] = ()
    # Whether every required field is among them.
    complete: bool = True
    name: str | None = None
    # What they said with their yes that wants an answer.
    more: str = ""


class _Missed(Enum):
    SKIPPED = auto()
    NOT_UNDERSTOOD = auto()
    # They are silent, or have said goodbye.
    GONE = auto()


async def say_until_keyed(dialogue: Dialogue, question: str) -> None:
    """Keys from before the question are no answer to it, and must not keep it from being heard."""
    await dialogue.say(question, lambda heard: heard.keyed and heard.began >= dialogue.sounded_at)


def _name_among(values: _Values) -> str | None:
    names = (value for one, value in values.items() if one.kind is Kind.NAME and one.is_standard)
    return next((value.stored for value in names if value), None)


class IntakeDialogue:
    """Its methods are for use inside a script."""

    def __init__(
        self,
        line: Line,
        call: Call,
        joined: Joined,
        conversation: VoiceConversation,
        dialogue: Dialogue,
        pin: PinCheck,
    ) -> None:
        self._intake = line.options.intake
        self._region = numbers.region_of(line.number)
        self._call = call
        self._recorder = joined.recorder
        self._zone = ZoneInfo(joined.time_zone)
        self._conversation = conversation
        self._dialogue = dialogue
        self._pin = pin
        # None for a field that they did not give.
        self._settled: _Values = {}
        # Those of a booking that is not the call's first, or not the caller's own. Only the booking keeps them.
        self._further: _Values | None = None

    @property
    def name(self) -> str | None:
        """The caller's own, if they have confirmed it."""
        return _name_among(self._settled)

    def begin_booking(self, name: str) -> None:
        """One person's date of birth must not go into another's booking."""
        known = _name_among(self._settled_for(Purpose.BOOKINGS))
        if name and known and name.casefold() != known.casefold():
            self._further = {}

    def end_booking(self) -> None:
        """The next may be for someone else, or for another reason."""
        self._further = {}

    def missing(self, purpose: Purpose) -> list[IntakeField]:
        """A call out has result fields instead. Only a booking asks again for what a caller could not give."""
        if self._call.direction is not Direction.INBOUND:
            return []
        settled = self._settled_for(purpose)
        return [
            field
            for field in self._intake.asked_for(purpose)
            if field not in settled
            or (purpose is Purpose.BOOKINGS and field.required and settled[field] is None)
        ]

    async def collect(self, purpose: Purpose, said: str = "", name: str = "") -> Collected:
        """`said` is what they have said so far, and `name` theirs if it is known. Both are read back with the rest."""
        more, settled = "", self._settled_for(purpose)
        of_call = settled is self._settled
        keep = self._keep_draft if of_call else lambda draft: None
        if fields := self.missing(purpose):
            draft = await self._ask_all(fields, said, name, keep)
            confirmed, more = await self._confirm(draft, keep) if any(draft.values()) else (True, "")
            if confirmed:
                settled |= draft
                if of_call:
                    self._recorder.record(IntakeGiven(answers=self._answers(settled), confirmed=True))
            else:
                words = self._words
                await self._dialogue.say(
                    words.kept_unconfirmed if of_call and self._recorder.has_consent else words.not_kept
                )
        wanted = self._intake.asked_for(purpose) if self._call.direction is Direction.INBOUND else []
        complete = all(settled.get(field) for field in wanted if field.required)
        answers = self._answers({field: settled[field] for field in wanted if field in settled})
        return Collected(answers, complete, _name_among(settled), more)

    def _settled_for(self, purpose: Purpose) -> _Values:
        return self._further if purpose is Purpose.BOOKINGS and self._further is not None else self._settled

    async def ask_name(self, question: str) -> Value | None:
        """It is not stored."""
        value, _ = await self._ask(
            IntakeField(name="name", kind=Kind.NAME, question=question, required=False)
        )
        return value if isinstance(value, Value) else None

    @property
    def _words(self) -> IntakeWords:
        return intake_words(self._dialogue.language)

    @property
    def _context(self) -> Context:
        return Context(
            self._dialogue.language, self._region, datetime.now(self._zone).date(), self._call.number
        )

    def _read(self, words: str) -> Reading:
        return intent.answer(words, Question.CONFIRM, self._dialogue.language)

    def _answers(self, values: _Values) -> tuple[IntakeAnswer, ...]:
        return tuple(
            IntakeAnswer(
                name=field.name, kind=field.kind, value=value.stored if (value := values[field]) else None
            )
            for field in self._intake.fields
            if field in values
        )

    def _keep_draft(self, draft: _Values) -> None:
        """They may hang up at any point. It is stored only with the call's consent."""
        if given := self._answers({field: value for field, value in draft.items() if value}):
            self._recorder.record(IntakeGiven(answers=given, confirmed=False))

    async def _ask_all(
        self, fields: Sequence[IntakeField], said: str, name: str, keep: Callable[[_Values], None]
    ) -> _Values:
        draft: _Values = dict.fromkeys(fields)
        turns, gone = [said], False
        for field in fields:
            known = (intake_values.in_passing(field, turn, self._context) for turn in turns)
            draft[field] = next(filter(None, known), None)
            if name and field.kind is Kind.NAME and field.is_standard:
                draft[field] = Value(name, name)
            if draft[field] is None and not gone:
                hint = self._words.may_skip if not field.required else ""
                value, words = await self._ask(field, hint=hint)
                draft[field], gone = value if isinstance(value, Value) else None, value is _Missed.GONE
                # "Ann Lee, born on the third of May 1980". Another field's number is not their phone's.
                turns += [words] if field.kind is Kind.NAME and field.is_standard else []
            keep(draft)
        return draft

    async def _ask(
        self, field: IntakeField, earlier: str = "", hint: str = ""
    ) -> tuple[Value | _Missed, str]:
        """With the words in which it was given."""
        line, silences, insisted = f"{self._question(field)} {hint}".strip(), 0, not field.required
        for _ in range(_TRIES):
            with self._pin.asking_for(lambda digits: intake_values.can_be_keyed(field, digits)):
                await say_until_keyed(self._dialogue, line)
                heard = await self._listen(field, earlier)
            if heard is None:
                if (silences := silences + 1) > 1 or self._dialogue.closed:
                    return _Missed.GONE, ""
                line = self._question(field)
            elif self._leaves(heard):
                return _Missed.GONE, ""
            elif self._skips(field, heard):
                if insisted:
                    return _Missed.SKIPPED, ""
                line, insisted = f"{self._words.needed} {self._question(field)}", True
            elif self._wants_it_again(heard):
                line = self._question(field)
            elif value := self._value(field, heard, earlier):
                return value, "" if heard.keyed else heard.text
            else:
                line = self._question_again(field)
        await self._dialogue.say(self._words.left_out)
        return _Missed.NOT_UNDERSTOOD, ""

    async def _listen(self, field: IntakeField, earlier: str) -> Heard | None:
        """People give a date or an address in parts, with pauses between."""
        dialogue, whole, seconds = self._dialogue, None, None
        for _ in range(_MOST_PIECES):
            heard = await dialogue.listen(seconds, since=dialogue.sounded_at, invited=whole is None)
            if heard is None or heard.keyed:
                return heard or whole
            self._conversation.note(heard.text)
            whole = heard._replace(text=intent.joined([whole.text if whole else "", heard.text]))
            if self._skips(field, whole) or self._leaves(whole):
                seconds = _WHOLE_SECONDS
            elif self._value(field, whole, earlier):
                seconds = _OPEN_SECONDS if field.kind in _OPEN else _WHOLE_SECONDS
            else:
                seconds = _UNFINISHED_SECONDS
        return whole

    def _value(self, field: IntakeField, heard: Heard, earlier: str) -> Value | None:
        context = self._context
        if heard.keyed:
            return intake_values.keyed(field, heard.text.rstrip("#"), context)
        if field.kind is Kind.YES_NO:
            answer = self._read(heard.text).answer
            return (
                None
                if answer is Answer.UNCLEAR
                else intake_values.yes_or_no(answer is Answer.YES, context.language)
            )
        if (
            field.kind in _OPEN
            and field.kind is not Kind.TEXT
            and self._is_bare(heard.text, Answer.YES, Answer.NO)
        ):
            return None
        return intake_values.said(field, heard.text, context, earlier)

    def _is_bare(self, words: str, *answers: Answer) -> bool:
        reading = self._read(words)
        return reading.answer in answers and not reading.more and len(words.split()) <= 2

    def _skips(self, field: IntakeField, heard: Heard) -> bool:
        if heard.keyed:
            return heard.text == "#"
        if field.kind is Kind.CHOICE and self._value(field, heard, ""):
            return False
        # To these, "no" is an answer.
        if field.kind not in (Kind.YES_NO, Kind.TEXT) and self._is_bare(heard.text, Answer.NO):
            return True
        return intake_values.is_only(self._words.skip, heard.text, self._dialogue.language)

    def _leaves(self, heard: Heard) -> bool:
        phrases = self._dialogue.phrases
        return intake_values.is_goodbye(heard.text, phrases.code, phrases.closing_words)

    def _wants_it_again(self, heard: Heard) -> bool:
        """Or they have just withdrawn the call's consent, which is no answer."""
        if heard.keyed:
            return heard.text == "*"
        repeat = intake_values.is_only(self._words.repeat, heard.text, self._dialogue.language)
        return repeat or intent.withdrawal(heard.text) is Withdrawal.WITHDRAW

    def _question(self, field: IntakeField) -> str:
        words = self._words
        question = field.question or (
            words.questions[field.kind]
            if field.is_standard
            else label
            if (label := words.label(field)).endswith("?")
            else words.custom_question.format(label=label)
        )
        if field.kind is Kind.CHOICE and not field.question:
            return f"{question} {', '.join(field.choices[:-1])} {words.either} {field.choices[-1]}?"
        if field.kind is Kind.YES_NO and not field.question:
            return f"{question} {words.yes.capitalize()} {words.either} {words.no}?"
        if field.kind is Kind.PHONE and field.is_standard and self._call.number:
            return f"{question} {words.own_number}"
        return question

    def _question_again(self, field: IntakeField) -> str:
        example = birth_dates.read_out(_EXAMPLE, self._dialogue.language)
        keys = " ".join(birth_dates.as_keys(_EXAMPLE, self._region))
        again = self._words.again[field.kind].format(example=example, keys=keys)
        return intent.joined([again, self._keys_for(field.choices)])

    def _keys_for(self, things: Sequence[str]) -> str:
        return " ".join(self._words.key_for.format(what=one, key=key) for key, one in enumerate(things, 1))

    async def _confirm(self, draft: _Values, keep: Callable[[_Values], None]) -> tuple[bool, str]:
        """Whether they said yes to the draft as it then stands, and what they said with that."""
        dialogue = self._dialogue
        for _ in range(_READ_BACKS):
            words = self._words
            told = " ".join(
                f"{(label := words.label(field))[0].upper()}{label[1:]}: {value.spoken.rstrip('.!?')}."
                for field, value in draft.items()
                if value
            )
            wordings = (words.read_back.format(answers=told), words.read_back_again, dialogue.phrases.by_key)
            reply = await dialogue.ask(PendingQuestion.CONFIRMATION, wordings, self._read, early=False)
            said, answer = reply.words, reply.answer
            if answer is Answer.YES and (after := await dialogue.next_breath()):
                answer = self._read(said := intent.joined([said, after])).answer
            if answer is Answer.YES and not self._changes(draft, said):
                wants_answer = bool(said) and self._read(said).more
                self._conversation.note("" if wants_answer else said)
                return True, said if wants_answer else ""
            self._conversation.note(said)
            if dialogue.closed or (reply.answer is Answer.UNCLEAR and not self._changes(draft, said)):
                break
            if not await self._correct(draft, said):
                break
            keep(draft)
            if not any(draft.values()):
                return True, ""
        return False, ""

    def _changes(self, draft: _Values, said: str) -> dict[IntakeField, Value]:
        """The new value in a correction, if it is plain which field it is for."""
        named = intake_values.mentioned(list(draft), said, self._dialogue.language)
        found = {}
        for field, old in draft.items():
            if said and (field.kind in _RECOGNISABLE or field.kind is Kind.NAME) and named in (None, field):
                value = intake_values.corrected(field, said, self._context, old.stored if old else "")
                if value and (old is None or value.stored != old.stored):
                    found[field] = value
        return found if len(found) == 1 else {}

    async def _correct(self, draft: _Values, said: str) -> bool:
        """Whether it became clear which field is wrong. Its old value is never kept."""
        dialogue, fields = self._dialogue, list(draft)
        for attempt in range(_TRIES):
            if changes := self._changes(draft, said):
                draft |= changes
                return True
            keyed = {str(key): field for key, field in enumerate(fields, 1)}
            field = keyed.get(said.rstrip("#")) or intake_values.mentioned(fields, said, dialogue.language)
            if field := field or (fields[0] if len(fields) == 1 else None):
                old = draft[field]
                value, _ = await self._ask(field, old.stored if old else "")
                draft[field] = value if isinstance(value, Value) else None
                return True
            if attempt == _TRIES - 1 or dialogue.closed:
                break
            keys = self._keys_for([self._words.label(one) for one in fields]) if attempt else ""
            await say_until_keyed(dialogue, intent.joined([self._words.which_is_wrong, keys]))
            heard = await dialogue.listen(since=dialogue.sounded_at)
            said = heard.text if heard else ""
            self._conversation.note(said if heard and not heard.keyed else "")
        return False
