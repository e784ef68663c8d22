"""What came of trying one person, and how their words are read. The chat model has no part in it."""

import re
from typing import NamedTuple

from knowledge.transfers import Outcome
from voice_agent.conversation.transfer_room import LONGEST_ANSWER, Briefing
from voice_agent.language.answers import Answer, words
from voice_agent.language.phrases.transfers import TRANSFER_PHRASES
from voice_agent.models import intent
from voice_agent.models.intent import Question

_LONGEST_NAME, _LONGEST_REASON = 80, 200


class Decision(NamedTuple):
    outcome: Outcome
    # What is to be passed on.
    answer: str = ""
    # In the product's own words.
    problem: str | None = None


def read(turn: str, language: str) -> Decision | None:
    """Of the answer to "Will you take the call?". None if it is unclear."""
    phrases = TRANSFER_PHRASES[language]
    if lead := re.match(phrases.before_answer, turn.strip(), re.IGNORECASE):
        return Decision(Outcome.REPLIED, as_answer(turn.strip()[lead.end() :]))
    if re.fullmatch(phrases.takes_the_call, words(turn)) and not turn.rstrip().endswith("?"):
        return Decision(Outcome.ACCEPTED)
    if re.fullmatch(phrases.refuses_the_call, words(turn)):
        return Decision(Outcome.DECLINED)
    given, more = intent.answer(turn, Question.APPROVE, language)
    if given is Answer.NO:
        return Decision(Outcome.DECLINED)
    # With "Yes, what does she want?" they are still talking to the agent, and the caller would hear what follows.
    return Decision(Outcome.ACCEPTED) if given is Answer.YES and not more else None


def as_answer(said: str) -> str:
    return _one_line(said, LONGEST_ANSWER)


def briefing(name: str, reason: str, language: str) -> Briefing:
    """They are short, so that a caller cannot keep the person from the question."""
    name = re.sub(f"^{TRANSFER_PHRASES[language].before_name}", "", name.strip(), flags=re.IGNORECASE)
    return Briefing(name=_one_line(name, _LONGEST_NAME), reason=_one_line(reason, _LONGEST_REASON))


def spoken(told: Briefing, contact: str | None, language: str) -> str:
    phrases = TRANSFER_PHRASES[language]
    parts = (
        contact and phrases.from_contact.format(contact=contact),
        phrases.name.format(name=told.name) if told.name else not contact and phrases.no_name,
        told.reason and phrases.reason.format(reason=told.reason),
    )
    return " ".join(part for part in parts if part)


def _one_line(said: str, most: int) -> str:
    line = " ".join("".join(one if one.isprintable() else " " for one in said).split())
    return (line if len(line) <= most else line[:most].rsplit(" ", 1)[0]).rstrip(" .,")
