"""When an agent reflects, what it reads, and how its edits reach its soul."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple
from uuid import UUID

from knowledge import documents, runs
from knowledge.agents import Agent
from knowledge.authors import Author, Source
from knowledge.database import Scope
from knowledge.documents import SOUL_TEMPLATE, Kind, Revision
from knowledge.fleet import lifecycle
from knowledge.learning import evidence, preferences
from knowledge.runs import Run
from policy import reflection
from policy.errors import RefusedError
from policy.improvements import Evidence, drawn_on
from policy.reflection import Change, Edit

SECONDS = 120
_TURNS = 200
_CHARACTERS = 12_000


class Staged(NamedTuple):
    edit: Edit
    reason: str


async def start_now(scope: Scope, agent: Agent) -> Run:
    """Also when it is off. One that the owner asked for, and that has not begun, is this one."""
    await lifecycle.refuse_new(scope, agent.id)
    await runs.lock(scope)
    await scope.run("learning.cancel_queued", agent.id, runs.Kind.REFLECTION)
    queued = await runs.recent(scope, agent_id=agent.id, kind=runs.Kind.REFLECTION, status=runs.Status.QUEUED)
    return queued[0] if queued else await _start(scope, agent)


async def start_due(scope: Scope, agent: Agent) -> None:
    """The next time counts from now, so downtime leaves one reflection and no backlog."""
    interval = (await preferences.reflection(scope, agent.id)).interval
    taken = await scope.value("learning.take_reflection_time", agent.id, interval, interval.length)
    if taken and await scope.value("learning.has_news", agent.id):
        await _start(scope, agent, due_at=datetime.now(UTC))


async def recent_turns(scope: Scope, agent: Agent) -> list[Evidence]:
    """Of the owner's own conversations with it, oldest first. Never of a call."""
    kept, room = [], _CHARACTERS
    for row in await scope.records("learning.recent_turns", agent.id, _TURNS):
        if (room := room - len(evidence.line(turn := evidence.as_evidence(row)))) < 0:
            break
        kept.append(turn)
    return kept[::-1]


async def tried(scope: Scope, agent: Agent, staged: Sequence[Staged]) -> str:
    """The soul with these edits. RefusedError names the objections to one."""
    soul = (await documents.current(scope, agent, Kind.SOUL)).text
    revisions = await documents.revisions(scope, agent, Kind.SOUL)
    undone = {one.undoes for one in revisions}
    changes = [
        Change(
            one.before, one.after, one.source is Source.REFLECTION, one.citations * (one.revision in undone)
        )
        for one in revisions
    ]
    if len(staged) > reflection.MOST_EDITS:
        raise RefusedError(f"A reflection makes at most {reflection.MOST_EDITS} edits.")
    for edit, _ in staged:
        if objections := reflection.objections(soul, SOUL_TEMPLATE, changes, edit):
            raise RefusedError(f"An edit was refused: {'; '.join(objections)}.")
        soul = reflection.edited(soul, edit)
    return soul


async def save(
    scope: Scope,
    agent: Agent,
    session_id: UUID,
    staged: Sequence[Staged],
    seen: Sequence[Evidence],
    limit: int,
) -> list[Revision]:
    """Each edit is a revision of its own, so that the owner can undo one."""
    await evidence.hold(scope, {session_id, *(one.session_id for one in seen)})
    await scope.run("documents.lock", agent.id)
    saved = []
    for one in staged:
        edit, cited = one.edit, [found for _, found in one.edit.cited if found]
        # It may keep words of the line that it replaces.
        inherited = {row[0] for row in await scope.records("learning.sources_of_line", agent.id, edit.old)}
        written = f"{edit.new} {one.reason}"
        inherited |= evidence.repeated(written, cited, await evidence.learned(scope, agent.id))
        await evidence.hold(scope, inherited)
        revision = await documents.save(
            scope,
            agent,
            Kind.SOUL,
            await tried(scope, agent, [one]),
            based_on=None,
            limit=limit,
            author=Author(Source.REFLECTION, session_id),
            reason=one.reason,
        )
        assert revision
        sources = list(drawn_on(written, cited, seen) | inherited | {session_id})
        citations = [found.citation for found in cited]
        await scope.run(
            "learning.note_edit", agent.id, revision.revision, citations, sources, edit.old, edit.new
        )
        saved.append(revision)
    return saved


async def _start(scope: Scope, agent: Agent, **how: datetime) -> Run:
    brief = "Reflect on the latest conversations."
    return await runs.create(
        scope, agent, runs.Kind.REFLECTION, brief, timeout_seconds=SECONDS, key=None, **how
    )
