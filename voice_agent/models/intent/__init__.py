"""What a person's whole turn means. It sees their words alone, and the chat model has no part in it."""

from collections.abc import Iterable

from voice_agent.language.answers import Answer
from voice_agent.language.pickup import Pickup
from voice_agent.language.recognition import may_be_no
from voice_agent.models.intent import answering_machine, consent_withdrawal, yes_no
from voice_agent.models.intent.consent_withdrawal import Withdrawal
from voice_agent.models.intent.detector import detector
from voice_agent.models.intent.examples import examples
from voice_agent.models.intent.patterns import PATTERNS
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
        _known_words("hello", language)
        detector("withdrawal", language)
        detector("pickup", language)
    pickup("hello")


def joined(pieces: Iterable[str]) -> str:
    """One turn, from the pieces in which a recogniser gave it."""
    return " ".join(filter(None, map(str.strip, pieces)))


def answer(turn: str, question: Question, language: str = "en") -> Reading:
    reading = yes_no.read(turn, question, examples(language))
    if question is Question.CONSENT:
        # Asked again, they would be misheard again. Here a no that was not meant loses only the record.
        if may_be_no(turn, language):
            return Reading(Answer.NO, more=False)
        objection = withdrawal(turn)
        if objection is Withdrawal.WITHDRAW:
            return reading._replace(answer=Answer.NO)
        if objection is Withdrawal.MAYBE and reading.answer is Answer.YES:
            return reading._replace(answer=Answer.UNCLEAR)
    return reading


def owners_answer(turn: str, question: Question) -> Reading:
    """An owner's conversation has no set language. After English, those decide that know most of the turn's words.

    So the Dutch "ja maar" is never read as a German "ja" and some other word.
    """
    english = answer(turn, question)
    if english.answer is not Answer.UNCLEAR:
        return english
    known = {language: _known_words(turn, language) for language in PATTERNS}
    readings = [answer(turn, question, one) for one, count in known.items() if count == max(known.values())]
    return next(
        (one for given in (Answer.NO, Answer.YES) for one in readings if one.answer is given), english
    )


def answer_to_erasing(turn: str, language: str) -> Reading:
    """To "Shall I erase it?", "Don't keep it" is a yes. "No, I didn't mean delete that" is not."""
    objection = withdrawal(turn)
    if objection is Withdrawal.TALK:
        reading = answer(turn, Question.CONFIRM, language)
        # "You can keep it" is a yes to the consent question only.
        keeps = not examples(language).keeping.isdisjoint(examples(language).tokens(turn))
        return reading._replace(answer=Answer.UNCLEAR) if keeps and reading.answer is Answer.YES else reading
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


def _known_words(turn: str, language: str) -> int:
    """Counted as they were said, since one language spells a contraction out and another drops a filler."""
    known = examples(language)
    return sum(known.vocabulary.issuperset(known.tokens(word)) for word in turn.split())
