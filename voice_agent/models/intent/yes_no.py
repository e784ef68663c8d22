"""Whether a turn says yes, from the kinds of its clauses."""

from enum import StrEnum
from typing import NamedTuple

from voice_agent.language.answers import Answer
from voice_agent.models.intent.clauses import Clause, Kind, Words
from voice_agent.models.intent.examples import NUMBER, Examples

# Nobody says yes at such length, and reading takes time on the turn's path.
_LONGEST_WORDS = 120
# A recogniser that is stuck repeats one word.
_MOST_REPEATS = 8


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
    answer = language.before_the_reason(words) if question is Question.CONSENT else words
    if answer == words:
        return _read(words, question, language, ends_asking=_ends_asking(turn))
    given = _read(answer, question, language, ends_asking=False).answer
    # People open any call with "Yes, I am calling about ...", whatever they were asked.
    only_opens = language.acknowledging.issuperset(answer)
    reserves = not language.reserving.isdisjoint(words[len(answer) :])
    return Reading(Answer.UNCLEAR if given is Answer.YES and (only_opens or reserves) else given, more=True)


def adds(turn: str, language: Examples) -> bool:
    """Whether the turn has more in it than an answer and questions."""
    clauses = _clauses(language.tokens(turn), language, ends_asking=_ends_asking(turn))
    return any(one.kind in (Kind.ADDITION, Kind.CHANGE, Kind.OTHER) for one in clauses)


def _ends_asking(turn: str) -> bool:
    return turn.rstrip(' .!"').endswith("?")


def _clauses(words: Words, language: Examples, *, ends_asking: bool) -> list[Clause]:
    if language.is_plain_assent(words):
        return [Clause(Kind.ASSENT, words)]
    every = (_without_patchwork(one, language) for one in language.model.clauses(words[:_LONGEST_WORDS]))
    clauses = [one for one in every if one.kind is not Kind.COURTESY]
    if ends_asking:
        return _with_whole_questions([_without_guess(one, language) for one in clauses], language)
    return clauses


def _read(words: Words, question: Question, language: Examples, *, ends_asking: bool) -> Reading:
    clauses = _clauses(words, language, ends_asking=ends_asking)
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


def _with_whole_questions(clauses: list[Clause], language: Examples) -> list[Clause]:
    """A question can be about anything, so its end is often like no example, or like the wrong one."""
    for at, clause in enumerate(clauses):
        unknown = clause.kind is Kind.OTHER and _is_harmless(clause, language)
        if clause.kind is Kind.QUESTION or (unknown and clause.words[0] in language.asking):
            rest = [
                one._replace(kind=Kind.QUESTION)
                if one.kind is Kind.OTHER and _is_harmless(one, language)
                else one
                for one in clauses[at:]
            ]
            return [*clauses[:at], *rest]
    return clauses


def _without_patchwork(clause: Clause, language: Examples) -> Clause:
    """Parts of two assents can make a refusal: "I can't argue with that" and "I couldn't agree more"."""
    kind, words = clause
    if kind not in (Kind.ASSENT, Kind.COURTESY) or words in language.assents or words in language.courtesies:
        return clause
    return clause if language.guarded.isdisjoint(words) else clause._replace(kind=Kind.DOUBT)


def _without_guess(clause: Clause, language: Examples) -> Clause:
    """Examples of a change have many open places, so unknown words can look like one."""
    guessed = _is_harmless(clause, language) and language.instructing.isdisjoint(clause.words)
    return clause._replace(kind=Kind.OTHER) if clause.kind is Kind.CHANGE and guessed else clause


def _agrees(clauses: list[Clause], language: Examples) -> bool:
    """The assent has to come first: "he said yes" is none."""
    for kind, words in clauses:
        if kind is not Kind.ASSENT:
            break
        if language.is_plain_assent(words) or language.agreeing.intersection(words):
            return True
    return False


def _leaves_the_yes(clause: Clause, question: Question, language: Examples) -> bool:
    """A message can still be amended after its yes. Storage and a tool's effect cannot."""
    if clause.kind in (Kind.QUESTION, Kind.CONTINUATION):
        # "Yes, but who will read it?" has not agreed yet.
        return question is Question.CONFIRM or language.reserving.isdisjoint(clause.words)
    if question is not Question.CONFIRM:
        return False
    if clause.kind is Kind.OTHER:
        return _is_harmless(clause, language)
    return clause.kind is Kind.ADDITION
