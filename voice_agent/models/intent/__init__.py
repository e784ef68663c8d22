"""What a person's whole turn means. It sees their words alone, and the chat model has no part in it."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from policy import answers, consent
from policy import pickup as pickups
from policy.answers import Answer
from policy.phrases import LANGUAGES
from policy.pickup import Pickup


class Question(StrEnum):
    CONSENT = "consent"
    CONFIRM = "confirm"
    APPROVE = "approve"


class Reading(NamedTuple):
    answer: Answer
    # Whether the turn says more than that: a question, a correction or something to add.
    more: bool


class Withdrawal(StrEnum):
    TALK = "talk"
    MAYBE = "maybe_withdraw"
    WITHDRAW = "withdraw"


def joined(pieces: Iterable[str]) -> str:
    """One turn, from the pieces in which a recogniser gave it."""
    return " ".join(filter(None, map(str.strip, pieces)))


def answer(turn: str, question: Question, language: str = "en") -> Reading:
    phrases = LANGUAGES[language]
    given = (
        consent.consent_answer(turn, phrases)
        if question is Question.CONSENT
        else answers.answer(turn, phrases)
    )
    return Reading(given, more=given is not Answer.YES and len(turn.split()) > 2)


def withdrawal(turn: str, language: str = "en") -> Withdrawal:
    return Withdrawal.WITHDRAW if consent.withdraws(turn) else Withdrawal.TALK


def pickup(turn: str, language: str = "en") -> Pickup:
    return pickups.pickup(turn)
