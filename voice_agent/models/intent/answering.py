"""Whether a turn says yes, from the kinds of its clauses."""

from enum import StrEnum
from typing import NamedTuple

from policy.answers import Answer
from voice_agent.models.intent.clauses import Clause, Kind
from voice_agent.models.intent.examples import NUMBER, Examples

# Nobody says yes at such length, and reading takes time on the turn's path.
_LONGEST_WORDS = 120
# A recogniser that is stuck repeats one word.
_MOST_REPEATS = 8
_QUESTION_WITH_UNKNOWN_END = ([Kind.QUESTION, Kind.OTHER], [Kind.CONTINUATION, Kind.OTHER])


class Question(StrEnum):
    CONSENT = "consent"
    CONFIRM = "confirm"
    APPROVE = "approve"


class Reading(NamedTuple):
    answer: Answer
    # Whether the turn says more than that: a question, a correction or something to add.
    more: bool


def read(turn: str, question: Question, language: Examples) -> Reading:
    words = language.tokens(turn)
    ends_asking = turn.rstrip(' .!"').endswith("?")
    clauses = [one for one in language.model.clauses(words[:_LONGEST_WORDS]) if one.kind is not Kind.COURTESY]
    if ends_asking and [one.kind for one in clauses[-2:]] in _QUESTION_WITH_UNKNOWN_END:
        clauses[-1] = _as_continuation(clauses[-1], language)
    kinds = {clause.kind for clause in clauses}
    more = bool(kinds - {Kind.ASSENT, Kind.REFUSAL, Kind.DOUBT})
    if kinds & {Kind.REFUSAL, Kind.CHANGE}:
        return Reading(Answer.NO, more)
    # "Yes?" asks, and "why not?" does not.
    asks_back = ends_asking and not more and words[-len(language.rhetorical) :] != language.rhetorical
    garbled = len(words) > _LONGEST_WORDS or (len(words) > _MOST_REPEATS and len(set(words)) == 1)
    if asks_back or garbled or not _agrees(clauses, language):
        return Reading(Answer.UNCLEAR, more)
    rest = [clause for clause in clauses if clause.kind is not Kind.ASSENT]
    # "Fine weather" and "it is right by the door" only begin like an answer.
    if Kind.OTHER in kinds and Kind.QUESTION not in kinds and language.yes not in clauses[0].words:
        return Reading(Answer.UNCLEAR, more)
    stands = all(_leaves_the_yes(clause, question, language) for clause in rest)
    return Reading(Answer.YES if stands else Answer.UNCLEAR, more)


def _is_harmless(clause: Clause, language: Examples) -> bool:
    return (language.guarded | language.reserving | {NUMBER}).isdisjoint(clause.words)


def _as_continuation(clause: Clause, language: Examples) -> Clause:
    return clause._replace(kind=Kind.CONTINUATION) if _is_harmless(clause, language) else clause


def _agrees(clauses: list[Clause], language: Examples) -> bool:
    """The assent has to come first: "he said yes" is none."""
    for kind, words in clauses:
        if kind is not Kind.ASSENT:
            break
        if words in language.assents or language.agreeing.intersection(words):
            return True
    return False


def _leaves_the_yes(clause: Clause, question: Question, language: Examples) -> bool:
    """A message can still be amended after its yes. Storage and a tool's effect cannot."""
    if clause.kind in (Kind.QUESTION, Kind.CONTINUATION):
        # "Yes, but who will read it?" has not agreed yet.
        return question is not Question.CONSENT or language.reserving.isdisjoint(clause.words)
    if question is not Question.CONFIRM:
        return False
    if clause.kind is Kind.OTHER:
        return _is_harmless(clause, language)
    return clause.kind is Kind.ADDITION
