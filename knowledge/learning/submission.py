"""The one way by which anything that a model proposes is stored: past the improvement policy."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple
from uuid import UUID

from knowledge import agents, memories, notices, runs, skills
from knowledge.agents import Agent
from knowledge.database import Scope
from knowledge.learning import evidence, preferences, proposals, targets
from knowledge.learning.candidates import Candidate
from knowledge.learning.proposals import About, Proposal, Status
from policy import text_checks
from policy.errors import RefusedError
from policy.excerpts import masked
from policy.improvements import (
    Assessment,
    Claim,
    Content,
    Evidence,
    Facts,
    Kind,
    Outcome,
    Voice,
    drawn_on,
    judge,
    unverified,
)

_MEMORIES_COMPARED = 1000
_RECORDS_READ = 200
_STATUSES = {Outcome.REJECT: Status.REJECTED, Outcome.RECORD: Status.RECORDED, Outcome.APPLY: Status.APPLIED}


class Bounds(NamedTuple):
    memory_characters: int
    most_pending: int
    run_seconds: float


class Origin(NamedTuple):
    agent: Agent
    # A tool's name, or a kind of run.
    name: str
    session_id: UUID
    # What the model had in view.
    seen: Sequence[Evidence]


class Submitted(NamedTuple):
    proposal: Proposal
    is_new: bool


async def submit(scope: Scope, origin: Origin, candidate: Candidate, bounds: Bounds) -> Submitted:
    """A VoiceAgentError says why it is not stored, and leaves the transaction as it was."""
    agent, kind = origin.agent, candidate.kind
    cited = await evidence.resolved(scope, candidate.evidence, origin.seen)
    if reasons := tuple(unverified(cited)):
        raise _refused(reasons)
    found = [one for _, one in cited if one]
    target = await targets.named(scope, agent, candidate.target) if kind is Kind.REVISION else None
    before, target_id = (targets.content_of(target), target.id) if target else (None, None)
    content = candidate.content(agent, before, bounds.memory_characters)
    written = f"{content.words} {candidate.reason}"
    sources = drawn_on(written, found, origin.seen) | {origin.session_id}
    sources |= evidence.repeated(written, found, await evidence.learned(scope, agent.id))
    if target:
        # It copies what it revises, and so goes if that does.
        sources |= set(await scope.value("proposals.sources_of_learned", target.id, target.source) or ())
    await evidence.hold(scope, sources)
    await scope.run("proposals.lock")
    if target and await targets.with_id(scope, _about(kind, content), target.id) != target:
        raise RefusedError("Its target has just been changed.")

    fingerprint = _fingerprint(kind, content, target_id)
    if same := await scope.value("proposals.with_fingerprint", agent.id, fingerprint):
        if any(one.voice is Voice.OWNER and text_checks.is_within(content.text, one.text) for one in found):
            await scope.run("proposals.support", same)
        return Submitted(await proposals.find(scope, same), is_new=False)
    if target and target.status != "active":
        raise RefusedError("Its target is not active.")
    if kind is Kind.SKILL and await skills.with_slug(scope, skills.slug_of(content.name or "")):
        raise RefusedError("A skill has that name already.", "Suggest a revision of it.")
    facts = Facts(kind, content, candidate.confidence, cited, before=before)
    verdict = judge(await _with_knowledge(scope, agent, facts))
    if verdict.outcome is Outcome.REFUSE:
        raise _refused(verdict.reasons)
    # Strangers cannot crowd out what comes from the owner.
    most = bounds.most_pending if all(one.with_owner for one in origin.seen) else bounds.most_pending // 2
    if await scope.value("proposals.count_pending") >= most:
        raise RefusedError(f"{most} improvements await review already, which is the limit.")

    row = {
        "agent_id": agent.id,
        "kind": kind,
        "about": _about(kind, content),
        "status": _STATUSES.get(verdict.outcome, Status.PENDING),
        "origin": origin.name,
        "session_id": origin.session_id,
        "fingerprint": fingerprint,
        "content": _masked(content) if verdict.outcome is Outcome.REJECT else content,
        "before": before,
        "evidence": list({one.citation: one for one in found}.values()),
        "rationale": masked(candidate.reason),
        "confidence": candidate.confidence,
        "reasons": verdict.reasons,
        "sources": sources,
        "target_id": target_id,
        "target_mark": target and targets.mark(target),
    }
    proposal = await proposals.find(scope, await scope.value("proposals.add", row))
    if verdict.outcome is Outcome.ASSESS:
        brief = f"Assess improvement {proposal.short}."
        await runs.create(
            scope,
            agent,
            runs.Kind.ASSESSMENT,
            brief,
            timeout_seconds=bounds.run_seconds,
            proposal_id=proposal.id,
        )
    else:
        await _tell_the_owner(scope, proposal)
    return Submitted(proposal, is_new=True)


async def held(scope: Scope, id_or_prefix: UUID | str) -> Proposal:
    """As it is, and as it stays until this transaction ends."""
    proposal = await proposals.find(scope, id_or_prefix)
    await evidence.hold(scope, proposal.sources)
    await scope.run("proposals.lock")
    await scope.run("proposals.lock_one", proposal.id)
    return await proposals.find(scope, proposal.id)


async def settle(
    scope: Scope,
    proposal: Proposal,
    assessment: Assessment | None,
    *,
    complete: bool,
    also: Sequence[str] = (),
) -> Proposal:
    """Judge a held, pending proposal again, as things are now. `also` are skills that are not in the database."""
    cited = await evidence.resolved(scope, (Claim(citation=one.citation) for one in proposal.evidence))
    facts = Facts(proposal.kind, proposal.content, proposal.confidence, cited, assessment=assessment)
    facts = await _with_knowledge(scope, await agents.find(scope, proposal.agent_id), facts)
    verdict = judge(
        facts._replace(
            knowledge_complete=facts.knowledge_complete and complete, active=[*facts.active, *also]
        )
    )
    await scope.run("proposals.assessed", proposal.id, assessment, list(verdict.reasons))
    if verdict.outcome is Outcome.APPLY:
        await targets.apply(scope, proposal, by_owner=False)
    if verdict.outcome in _STATUSES:
        await scope.run("proposals.decide", proposal.id, _STATUSES[verdict.outcome])
    await _tell_the_owner(scope, proposal := await proposals.find(scope, proposal.id))
    return proposal


async def leave_for_review(scope: Scope, proposal_id: UUID) -> None:
    """Of one that will not be assessed after all."""
    if (proposal := await proposals.find(scope, proposal_id)).status is Status.PENDING:
        await _tell_the_owner(scope, proposal)


async def _with_knowledge(scope: Scope, agent: Agent, facts: Facts) -> Facts:
    facts = facts._replace(automatic=await preferences.is_automatic(scope))
    if facts.kind is Kind.MEMORY:
        sessions = [one.session_id for one in facts.evidence]
        key = memories.key(facts.content.text)
        rows = await scope.records("proposals.memories", agent.id, _MEMORIES_COMPARED, key, sessions)
        known = [(row["text"], row["status"]) for row in rows]
        facts = facts._replace(knowledge_complete=len(rows) < _MEMORIES_COMPARED)
    elif facts.kind is Kind.SKILL:
        known = [(f"{one.name} {one.description}", one.status) for one in await skills.headings(scope, agent)]
        conversations = {one.conversation_id for one in facts.evidence}
        said = await evidence.of_conversations(scope, conversations, _RECORDS_READ)
        facts = facts._replace(owners_words=[one.text for one in said if one.voice is Voice.OWNER])
    else:
        return facts
    turned_down = [row[0] for row in await scope.records("proposals.turned_down", agent.id, facts.kind)]
    return facts._replace(
        active=[text for text, status in known if status == "active"],
        turned_down=[*turned_down, *(text for text, status in known if status != "active")],
    )


async def _tell_the_owner(scope: Scope, proposal: Proposal) -> None:
    """Without its words, which a notice would keep."""
    if proposal.status is Status.APPLIED:
        told = f"{proposal.agent} learned a {proposal.about}: see `voice-agent improvement show {proposal.short}`."
        await notices.post(scope, "improvement_applied", str(proposal.id), told)
    elif proposal.status in (Status.PENDING, Status.RECORDED):
        told = "There are improvements to review: see `voice-agent improvement list`."
        await notices.post(scope, "improvements", datetime.now(UTC).date().isoformat(), told)


def _about(kind: Kind, content: Content) -> About | None:
    return None if kind is Kind.DIAGNOSTIC else About.SKILL if content.name else About.MEMORY


def _fingerprint(kind: Kind, content: Content, target_id: UUID | None) -> str:
    if content.archives:
        return proposals.digest(kind.value, str(target_id))
    # In a skill, a small word or a line's place may be the whole change.
    stems = None if content.name else text_checks.in_order(content.text)
    said = (stems, text_checks.is_negated(content.text)) if stems else text_checks.plain(content.words)
    return proposals.digest(kind.value, str(target_id), said)


def _masked(content: Content) -> Content:
    parts = content.model_dump(include={"text", "name", "description"}, exclude_none=True)
    return content.model_copy(update={part: masked(said) for part, said in parts.items()})


def _refused(reasons: Sequence[str]) -> RefusedError:
    return RefusedError(f"It was not recorded: {'; '.join(reasons)}.")
