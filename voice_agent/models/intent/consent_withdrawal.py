"""Whether a turn takes back the consent to store a call.

A withdrawal needs a pattern of words that can only mean this call. A logistic regression finds the wordings
that no pattern has, and can only make the agent ask.
"""

import re
from collections.abc import Iterable
from enum import StrEnum
from functools import cache

from voice_agent.language.identification import likeliest
from voice_agent.models.intent.detector import detector
from voice_agent.models.intent.examples import examples
from voice_agent.models.intent.patterns import PATTERNS

_HEDGE_CHARACTERS = 60


class Withdrawal(StrEnum):
    TALK = "talk"
    MAYBE = "maybe_withdraw"
    WITHDRAW = "withdraw"


def read(turn: str) -> Withdrawal:
    """Only a pattern can erase. The detector, which knows many more wordings, can only make us ask."""
    found = {_in_language(turn, language) for language in PATTERNS}
    return next((one for one in (Withdrawal.WITHDRAW, Withdrawal.MAYBE) if one in found), Withdrawal.TALK)


def _in_language(turn: str, language: str) -> Withdrawal:
    certain, possible, harmless, hedge = _compiled(language)
    text = harmless.sub("_", " ".join(examples(language).spelled_out(turn)))
    starts = [match.start() for match in certain.finditer(text)]
    if any(not hedge.search(text, max(start - _HEDGE_CHARACTERS, 0), start) for start in starts):
        return Withdrawal.WITHDRAW
    if starts or possible.search(text):
        return Withdrawal.MAYBE
    # A detector makes wild guesses at another language's words.
    if language not in likeliest(turn, within=1):
        return Withdrawal.TALK
    # The object of a harmless phrase, as in "do not delete the recording", would alarm the detector.
    words = re.sub(r"_(?: \w+){0,3}", "", text).split()
    return Withdrawal.MAYBE if detector("withdrawal", language).finds(words) else Withdrawal.TALK


@cache
def _compiled(language: str) -> tuple[re.Pattern[str], ...]:
    patterns = PATTERNS[language]
    lists = patterns.withdrawal, patterns.possible_withdrawal, patterns.no_withdrawal
    return (*map(_any_of, lists), re.compile(patterns.hedge))


def _any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    return re.compile(rf"\b(?=\w)(?:{'|'.join(patterns)})")
