"""What a proposal does to a memory or a skill, and how that is taken back."""

from uuid import UUID

from knowledge import agents, memories, skills, text_edits
from knowledge.agents import Agent
from knowledge.database import Scope
from knowledge.learning.proposals import About, Proposal, digest
from knowledge.memories import Memory
from knowledge.skills import Skill
from policy import text_checks
from policy.errors import NotFoundError, RefusedError
from policy.improvements import Content, Kind, Voice

Target = Memory | Skill
_OF_A_MEMORY = {"text", "kind", "category", "sensitivity", "audience", "contacts", "shared"}
_OF_A_SKILL = {"slug", "name", "category", "description", "body", "extra", "audience", "agent_id"}
_SAID = {"name": "name", "description": "description", "body": "text"}


class ConflictError(RefusedError):
    """The memory or skill has changed since, and nothing was done to it."""


async def named(scope: Scope, agent: Agent, name: str) -> Target:
    """By a skill's slug or a memory's id. It has to be the agent's own."""
    skill = await skills.with_slug(scope, skills.slug_of(name))
    if skill and skill.agent_id in (None, agent.id):
        return skill
    try:
        if (
            len(name.strip()) >= 8
            and (memory := await memories.find(scope, agent.id, name)).agent_id == agent.id
        ):
            return memory
    except NotFoundError:
        pass
    raise RefusedError("Its target is none of the agent's own memories or the owner's skills.")


async def with_id(scope: Scope, about: About | None, target_id: UUID | None) -> Target | None:
    if target_id is None:
        return None
    if about is About.SKILL:
        return await skills.with_id(scope, target_id)
    return await scope.first(Memory, "memories.with_id", target_id)


def content_of(target: Target) -> Content:
    if isinstance(target, Skill):
        return Content(text=target.body, name=target.name, description=target.description)
    return Content(text=target.text, memory_kind=target.kind.value, category=target.category)


def mark(target: Target) -> str:
    """It changes with anything that the owner can edit, and not with the status."""
    if isinstance(target, Skill):
        return digest(target.model_dump_json(include=_OF_A_SKILL), sorted(target.files.items()))
    return digest(target.model_dump_json(include=_OF_A_MEMORY))


async def is_stale(scope: Scope, proposal: Proposal) -> bool:
    """Whether what a revision is about has been edited or put away since."""
    if proposal.kind is not Kind.REVISION:
        return False
    return not _is_as_it_was(await with_id(scope, proposal.about, proposal.target_id), proposal.target_mark)


async def apply(scope: Scope, proposal: Proposal, *, by_owner: bool) -> None:
    agent = await agents.find(scope, proposal.agent_id)
    if proposal.kind is Kind.REVISION:
        made = await _revise(scope, agent, proposal)
    elif proposal.kind is Kind.SKILL:
        made = await _add_skill(scope, agent, proposal.content, by_owner)
    else:
        made = await _add_memory(scope, agent, proposal, by_owner)
    await scope.run("proposals.set_made", proposal.id, made.id, mark(made))


async def confirm(scope: Scope, proposal: Proposal) -> None:
    """What had applied itself becomes the owner's."""
    made = await with_id(scope, proposal.about, proposal.made_id)
    if made is None or made.status != "active":
        raise ConflictError(f"The {proposal.about} has been put away since.", "Restore it instead.")
    if isinstance(made, Skill):
        await skills.save(scope, made, made)
    else:
        await memories.confirm(scope, made)


async def take_back(scope: Scope, proposal: Proposal) -> None:
    made = await with_id(scope, proposal.about, proposal.made_id)
    assert made, "its deletion would have withdrawn the proposal"
    if proposal.content.archives:
        await _bring_back(scope, proposal, made)
    elif proposal.kind is Kind.REVISION and isinstance(made, Skill):
        await _revert_skill(scope, proposal, made)
    elif proposal.kind is not Kind.REVISION and made.status in ("archived", "hidden"):
        return
    elif not _is_as_it_was(made, proposal.made_mark):
        raise _changed(proposal, "undone")
    elif isinstance(made, Skill):
        await skills.save(scope, made, made.model_copy(update={"status": skills.Status.ARCHIVED}))
    elif proposal.kind is Kind.REVISION:
        await memories.undo(scope, made)
    else:
        await memories.retire(scope, made)


async def _add_memory(scope: Scope, agent: Agent, proposal: Proposal, by_owner: bool) -> Memory:
    content = proposal.content
    if await memories.with_text(scope, agent.id, content.text):
        raise ConflictError("The agent has this memory already.", "Reject the proposal.")
    details = _details(proposal) | {"confidence": proposal.confidence, "source": memories.Source.LEARNED}
    if by_owner and text_checks.is_sensitive(content.text):
        details["sensitivity"] = memories.Sensitivity.SENSITIVE
    added = await memories.add(scope, agent, content.text, limit=len(content.text), **details)
    return await memories.confirm(scope, added) if by_owner else added


async def _add_skill(scope: Scope, agent: Agent, content: Content, by_owner: bool) -> Skill:
    said = {part: getattr(content, field) for part, field in _SAID.items()}
    source = skills.Source.USER if by_owner else skills.Source.LEARNED
    document = skills.Document(slug=skills.slug_of(said["name"]), agent_id=agent.id, source=source, **said)
    if added := await skills.add(scope, document):
        return added
    raise ConflictError(
        f"This account has a skill {document.slug} already.", "Rename or delete that one first."
    )


async def _revise(scope: Scope, agent: Agent, proposal: Proposal) -> Target:
    content, target = proposal.content, await with_id(scope, proposal.about, proposal.target_id)
    if target is None or not _is_as_it_was(target, proposal.target_mark):
        raise _changed(proposal, "approved")
    if isinstance(target, Skill):
        said = {part: getattr(content, field) for part, field in _SAID.items()} | {"copy_of": None}
        changes = {"status": skills.Status.ARCHIVED} if content.archives else said
        return await skills.save(scope, target, target.model_copy(update=changes))
    if content.archives:
        return await memories.retire(scope, target)
    details = _details(proposal) | {"source": memories.Source.APPROVED}
    new = await memories.correct(scope, agent, target, content.text, limit=len(content.text), **details)
    return await memories.confirm(scope, new)


async def _bring_back(scope: Scope, proposal: Proposal, made: Target) -> None:
    if made.status == "active":
        return
    if made.status != "archived":
        raise _changed(proposal, "undone")
    if isinstance(made, Skill):
        await skills.save(scope, made, made.model_copy(update={"status": skills.Status.ACTIVE}))
    else:
        await memories.restore(scope, made, approving=False)


async def _revert_skill(scope: Scope, proposal: Proposal, now: Skill) -> None:
    """Line by line, so that the owner's later changes elsewhere in it stay."""
    changes = {}
    for part, field in _SAID.items():
        before, after = getattr(proposal.before, field), getattr(proposal.content, field)
        changes[part] = text_edits.reverted(before, after, getattr(now, part))
    if None in changes.values():
        raise _changed(proposal, "undone")
    await skills.save(scope, now, now.model_copy(update=changes))


def _details(proposal: Proposal) -> dict[str, object]:
    first = min(proposal.evidence, key=lambda one: one.voice is not Voice.OWNER)
    return {
        "kind": proposal.content.memory_kind,
        "category": proposal.content.category,
        "evidence_session_id": first.session_id,
        "evidence_turn_id": first.id if first.voice is Voice.OWNER else None,
    }


def _is_as_it_was(target: Target | None, then: str | None) -> bool:
    return target is not None and target.status == "active" and mark(target) == then


def _changed(proposal: Proposal, done: str) -> ConflictError:
    return ConflictError(
        f"The {proposal.about} has been changed since, so this cannot be {done} without overwriting that.",
        f"Nothing was done: change it with `voice-agent {proposal.about}`.",
    )
