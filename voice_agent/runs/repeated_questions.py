"""Telling that a caller has asked what another did, so that the inbox lists it once."""

from collections.abc import Sequence
from uuid import UUID

from knowledge import inbox
from knowledge.database import Scope
from knowledge.recall.document_search import Keyword
from voice_agent.language import questions

# Of the keywords of each of two questions, those that the other has to have. Answering settles them both.
_SHARED = 0.75
_MOST_COMPARED = 100


async def fold(scope: Scope, session_id: UUID) -> None:
    """A call's questions join an open item of its line that has them all already."""
    for item in await inbox.of_calls(scope, [session_id]):
        if item.kind is not inbox.Kind.QUESTION or item.session_id != session_id or not item.questions:
            continue
        await inbox.lock_repeats(scope)
        asked = [keywords(text) for text in item.questions]
        wanted = inbox.Filter(kinds=(inbox.Kind.QUESTION,), line_id=item.line_id)
        for other in await inbox.page(scope, wanted, limit=_MOST_COMPARED):
            theirs = [keywords(text) for text in other.questions]
            if other.id != item.id and all(any(same(one, its) for its in theirs) for one in asked):
                await inbox.fold(scope, item.id, other.id)
                return


def keywords(text: str) -> list[Keyword]:
    language = questions.language_of(text)
    return questions.keywords(questions.gist(text, language), language)


def same(these: Sequence[Keyword], those: Sequence[Keyword]) -> bool:
    return _alike(these, those) and _alike(those, these)


def _alike(these: Sequence[Keyword], those: Sequence[Keyword]) -> bool:
    shared = sum(any(not one.terms.isdisjoint(other.terms) for other in those) for one in these)
    return shared >= _SHARED * len(these) > 0
