"""What a person's whole turn means. It sees their words alone, and the chat model has no part in it."""

from collections.abc import Iterable

from voice_agent.language.answers import Answer
from voice_agent.language.pickup import Pickup
from voice_agent.models.intent import answering_machine, consent_withdrawal, yes_no
from voice_agent.models.intent.consent_withdrawal import Withdrawal
from voice_agent.models.intent.examples import examples
from voice_agent.models.intent.languages import PATTERNS
from voice_agent.models.intent.yes_no import Question, Reading

__all__ = [
    "Question",
    "Reading",
    "Withdrawal",
    "adds",
    "answer",
    "answer_to_erasing",
    "joined",
    "load",
    "owners_answer",
    "pickup",
    "withdrawal",
]


def load() -> None:
    """Does now what the first turn in each language would otherwise wait for."""
    for language in PATTERNS:
        answer("hello", Question.CONSENT, language)
        examples(language).is_plain_assent((examples(language).yes,))
    pickup("hello")


def joined(pieces: Iterable[str]) -> str:
    """One turn, from the pieces in which a recogniser gave it."""
    return " ".join(filter(None, map(str.strip, pieces)))


def answer(turn: str, question: Question, language: str = "en") -> Reading:
    reading = yes_no.read(turn, question, examples(language))
    if question is Question.CONSENT:
        objection = withdrawal(turn)
        if objection is Withdrawal.WITHDRAW:
            return reading._replace(answer=Answer.NO)
        if objection is Withdrawal.MAYBE and reading.answer is Answer.YES:
            return reading._replace(answer=Answer.UNCLEAR)
    return reading


def owners_answer(turn: str, question: Question) -> Reading:
    """An owner's conversation has no set language, so the first that makes something of the turn decides."""
    readings = [answer(turn, question, language) for language in PATTERNS]
    return next((one for one in readings if one.answer is not Answer.UNCLEAR), readings[0])


def answer_to_erasing(turn: str, language: str) -> Reading:
    """To "Shall I erase it?", "Don't keep it" is a yes. "No, I didn't mean delete that" is not."""
    objection = withdrawal(turn)
    if objection is Withdrawal.TALK:
        return answer(turn, Question.CONFIRM, language)
    doubted = turn.rstrip().endswith("?") or examples(language).no in examples(language).tokens(turn)
    return Reading(Answer.UNCLEAR if doubted and objection is Withdrawal.MAYBE else Answer.YES, more=False)


def adds(turn: str, language: str) -> bool:
    """Whether an answer to a read-back has something for the message, and not only a question."""
    return yes_no.adds(turn, examples(language))


def withdrawal(turn: str) -> Withdrawal:
    """In any language that is known, whatever the line's."""
    return consent_withdrawal.read(turn)


def pickup(turn: str, *, first: bool = True) -> Pickup:
    """In any language that is known: a mailbox speaks its carrier's."""
    return answering_machine.read(turn, first=first)
