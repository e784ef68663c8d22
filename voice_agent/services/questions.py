"""What callers asked and the agent could not answer, and the owner's answers."""

from datetime import datetime
from uuid import UUID, uuid4

from pydantic import BaseModel

from knowledge import inbox, members, reference_documents, unanswered
from knowledge.agents import Agent
from knowledge.database import Scope
from knowledge.files.passages import Contents, Passage
from knowledge.members import Actor
from knowledge.recall.document_entries import terms_of
from knowledge.recall.document_search import Keyword
from knowledge.reference_documents import Document, Origin
from knowledge.text import bounded
from knowledge.unanswered import Asked
from policy import duplicates
from policy.channels import Audience
from policy.errors import InvalidInputError, NotFoundError
from voice_agent.runs import repeated_questions

ANSWER_CHARACTERS, QUESTION_CHARACTERS = 4000, 500
_TITLE_CHARACTERS = 80
_SHORTEST_ID = 4


class OpenQuestion(BaseModel, frozen=True):
    """A question that the agent could not answer, with its repeats."""

    id: UUID
    text: str
    """The caller's words, the first time."""
    times: int
    last_asked_at: datetime
    asked: list[Asked]


async def still_open(scope: Scope, agent: Agent) -> list[OpenQuestion]:
    """Those that were asked most often come first, and then the latest."""
    groups: list[tuple[list[Keyword], list[Asked]]] = []
    for one in await unanswered.still_open(scope, agent.id):
        keywords = repeated_questions.keywords(one.text)
        if same := next((asked for its, asked in groups if repeated_questions.same(its, keywords)), None):
            same.append(one)
        else:
            groups.append((keywords, [one]))
    found = [
        OpenQuestion(
            id=asked[0].id, text=asked[0].text, times=len(asked), last_asked_at=asked[-1].at, asked=asked
        )
        for _, asked in groups
    ]
    return sorted(found, key=lambda one: (one.times, one.last_asked_at), reverse=True)


async def answer(
    scope: Scope,
    agent: Agent,
    which: UUID | str,
    text: str,
    *,
    wording: str = "",
    audience: Audience,
    actor: Actor | None = None,
) -> Document:
    """It becomes a document, which outlives the call. So of the question it holds only the owner's own `wording`."""
    found = await _find(scope, agent, which)
    text, wording = (
        bounded(text, "answer", ANSWER_CHARACTERS),
        bounded(wording, "question", QUESTION_CHARACTERS),
    )
    if not text:
        raise InvalidInputError("The answer is empty.", "Write what callers should be told.")
    terms, things = (
        terms_of(text),
        [one for one in repeated_questions.keywords(found.text) if not one.is_aspect],
    )
    if not wording and things and all(one.terms.isdisjoint(terms) for one in things):
        raise InvalidInputError(
            "The answer has no word of the question, so it would not be found.",
            "Make it a whole sentence, or give the question too, in your own words.",
        )
    for same in await reference_documents.written_with(scope, agent.id, text):
        if same.audience is not audience:
            raise duplicates.exists("answer", same.audience)
    title = f"Answer: {(wording or text)[:_TITLE_CHARACTERS]}"
    contents = Contents(title=title, format="answer", passages=[Passage(text=text, question=wording)])
    document = await reference_documents.put(
        scope, agent.id, Origin.WRITTEN, f"answer {uuid4()}", contents, audience=audience
    )
    await _settle(scope, found, actor)
    return document


async def dismiss(scope: Scope, agent: Agent, which: UUID | str, actor: Actor | None = None) -> OpenQuestion:
    """It comes back if it is asked again."""
    found = await _find(scope, agent, which)
    await _settle(scope, found, actor)
    return found


async def _settle(scope: Scope, question: OpenQuestion, actor: Actor | None) -> None:
    await unanswered.settle(scope, question.asked)
    actor = actor or await members.first_owner(scope)
    await inbox.finish_answered(
        scope, [one.session_id for one in question.asked], actor.member_id, actor.name
    )


async def _find(scope: Scope, agent: Agent, which: UUID | str) -> OpenQuestion:
    wanted = str(which).strip().lower()
    found = [
        question
        for question in await still_open(scope, agent)
        if len(wanted) >= _SHORTEST_ID and any(str(one.id).startswith(wanted) for one in question.asked)
    ]
    if len(found) != 1:
        how_many = "Several open questions have" if found else "No open question has"
        raise NotFoundError(f"{how_many} the id {wanted!r}.", "`voice-agent question list` shows them.")
    return found[0]
