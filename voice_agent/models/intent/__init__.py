"""What a person's whole turn means. It sees their words alone, and the chat model has no part in it."""

from collections.abc import Iterable

from policy.answers import Answer
from policy.pickup import Pickup
from voice_agent.models.intent import answering, picking_up, withdrawing
from voice_agent.models.intent.answering import Question, Reading
from voice_agent.models.intent.examples import examples
from voice_agent.models.intent.languages import PATTERNS
from voice_agent.models.intent.withdrawing import Withdrawal

__all__ = ["Question", "Reading", "Withdrawal", "answer", "joined", "load", "pickup", "withdrawal"]


def load() -> None:
    """Does now what the first turn in each language would otherwise wait for."""
    for language in PATTERNS:
        answer("hello", Question.CONSENT, language)
        _ = examples(language).assents
    pickup("hello")


def joined(pieces: Iterable[str]) -> str:
    """One turn, from the pieces in which a recogniser gave it."""
    return " ".join(filter(None, map(str.strip, pieces)))


def answer(turn: str, question: Question, language: str = "en") -> Reading:
    reading = answering.read(turn, question, examples(language))
    if question is Question.CONSENT:
        objection = withdrawal(turn, language)
        if objection is Withdrawal.WITHDRAW:
            return reading._replace(answer=Answer.NO)
        if objection is Withdrawal.MAYBE and reading.answer is Answer.YES:
            return reading._replace(answer=Answer.UNCLEAR)
    return reading


def withdrawal(turn: str, language: str = "en") -> Withdrawal:
    """In any language that is known, whatever the line's."""
    return withdrawing.read(turn)


def pickup(turn: str, language: str = "en") -> Pickup:
    """In any language that is known: a mailbox speaks its carrier's."""
    return picking_up.read(turn)
