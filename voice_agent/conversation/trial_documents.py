"""Questions under the local trial model, which invents facts: code says what a document says, or that none does."""

import re
from collections.abc import Sequence

from livekit.agents import llm

from knowledge.recall.document_entries import cells, sentences, terms_of
from knowledge.recall.document_search import FoundPassage
from voice_agent.conversation.join import Joined
from voice_agent.language import questions
from voice_agent.language.answers import Answer
from voice_agent.models import intent
from voice_agent.models.chat_model import Delta
from voice_agent.tools.entrypoint_tools import PRESS_KEYS, TAKE_MESSAGE

_MOST_ROWS = 3
# Rows that score this close to the best are said too, such as the haircuts for men and for women.
_AS_GOOD = 0.1
_SPOKEN_CHARACTERS = 400


def step(joined: Joined, items: Sequence[llm.ChatItem]) -> Delta | None:
    """What stands in for the model's next reply, if anything. It comes after every other step of code's."""
    last, recall, language = items[-1], joined.recall, joined.phrases.code
    if not (recall.documents.visible and last.type == "message" and last.role == "user"):
        return None
    said, pack = last.text_content or "", questions.words_of(language)
    calling_in = joined.with_a_caller and not joined.gate.offers(PRESS_KEYS)
    if not questions.wants_a_fact(said, language):
        lines = [one.text_content or "" for one in items if one.type == "message" and one.role == "assistant"]
        return _after_the_offer(joined, said) if lines and lines[-1].endswith(pack.offer_message) else None
    if recall.unsearched == last.id:
        return Delta(joined.phrases.no_reply) if calling_in else None
    found = recall.of_turn.get(last.id, [])
    known = [one.text for one in found if one.source == "memory"]
    if not joined.with_a_caller and _is_in(known, said, language):
        return None
    if answer := spoken([one for one in found if isinstance(one, FoundPassage)]):
        return Delta(answer)
    if not calling_in:
        return None
    if memory := next((text for text in known if _is_in([text], said, language)), None):
        return Delta(memory)
    if _is_in(sentences(joined.system_prompt.text), said, language):
        return None
    return Delta(
        f"{pack.do_not_know} {pack.offer_message}" if joined.gate.offers(TAKE_MESSAGE) else pack.do_not_know
    )


def spoken(passages: Sequence[FoundPassage]) -> str:
    """What plainly answers, of passages that come best first. Empty if nothing does."""
    plain = [one for one in passages if one.answers and one.score >= passages[0].score - _AS_GOOD]
    if not plain:
        return ""
    if not cells(plain[0].text):
        text = plain[0].excerpt
        while len(text) > _SPOKEN_CHARACTERS and (cut := re.match(r"(?s)(.+[.!?;])\s", text)):
            text = cut[1]
        return " ".join(text.split())
    return " ".join([_row(row) for one in plain if (row := cells(one.text))][:_MOST_ROWS])


def _row(row: Sequence[tuple[str, str]]) -> str:
    """A column's name is said only where its value would mean nothing without it."""
    (_, label), *rest = row
    values = [
        value if re.search(r"[$£€]|\d ?[^\W\d]{3}", value) else f"{name} {value}" for name, value in rest
    ]
    return f"{label}: {', '.join(values)}".rstrip(".") + "."


def _is_in(texts: Sequence[str], question: str, language: str) -> bool:
    keywords = questions.keywords(questions.gist(question, language), language)
    return any(
        3 * sum(not one.terms.isdisjoint(terms) for one in keywords) >= 2 * len(keywords) > 0
        for terms in map(terms_of, texts)
    )


def _after_the_offer(joined: Joined, said: str) -> Delta | None:
    language = joined.phrases.code
    given, _ = intent.answer(said, intent.Question.CONFIRM, language)
    replies = {
        Answer.YES: joined.phrases.which_message,
        Answer.NO: questions.words_of(language).anything_else,
    }
    return Delta(replies[given]) if given in replies else None
