"""An agent's memories."""

from collections.abc import Awaitable, Callable, Collection
from typing import Any
from uuid import UUID

from pydantic import AwareDatetime, BaseModel, Field

from knowledge import conflicts, contacts, memories
from knowledge.agents import Agent
from knowledge.database import Scope
from knowledge.memories import Kind, Memory, Sensitivity, Source, Status
from policy import duplicates
from policy.channels import Audience
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Memories")


class MemoryQuery(Paging, frozen=True):
    status: list[Status] = Field([Status.ACTIVE, Status.PROPOSED], max_length=10)
    kind: Kind | None = None
    audience: Audience | None = None
    source: Source | None = None
    category: str | None = Field(None, max_length=200)
    search: str = Field("", max_length=200, description="Each of its words has to be in the text.")


class MemoryDetails(Input, frozen=True):
    kind: Kind | None = None
    audience: Audience | None = None
    contacts: list[UUID] | None = Field(None, max_length=200, description="Narrows the audience `verified`.")
    category: str | None = Field(None, description="Makes it a maxim. Empty for none.")
    shared: bool | None = None
    sensitivity: Sensitivity | None = None
    confidence: float | None = Field(None, ge=0, le=1)


class NewMemory(MemoryDetails, frozen=True):
    text: str
    replace: bool = Field(True, description="If false, a text that the agent has already is refused.")


class MemoryChange(MemoryDetails, frozen=True):
    text: str | None = None
    updated_at: AwareDatetime = Field(
        description="As it was read. If it has changed since, nothing is saved."
    )


class MemoryCorrection(Input, frozen=True):
    text: str
    updated_at: AwareDatetime


class MemoryClearing(Input, frozen=True):
    for_good: bool = Field(False, description="Delete them in every status, instead of archiving them.")


class MemoriesCleared(BaseModel, frozen=True):
    cleared: int


class MemoryContact(BaseModel, frozen=True):
    id: UUID
    name: str


class MemoryOverview(BaseModel, frozen=True):
    counts: dict[Status, int]
    contacts: list[MemoryContact]


@routes.get("/agents/{agent_id}/memories")
async def list_memories(ctx: RequestContext, agent: Agent, query: MemoryQuery) -> Page[Memory]:
    """The agent's memories and those that are shared with it, newest first."""
    wanted = memories.Filter(statuses=query.status, **query.model_dump(exclude={"status", "cursor", "limit"}))
    after = query.after(tuple[AwareDatetime, UUID])
    async with ctx.scope() as scope:
        found = await memories.page(scope, agent.id, wanted, after, query.limit + 1)
    return query.page(found, lambda one: (one.created_at, one.id))


@routes.get("/agents/{agent_id}/memories/overview")
async def get_memory_overview(ctx: RequestContext, agent: Agent) -> MemoryOverview:
    """How many memories there are in each status, and the contacts that one can be told to."""
    async with ctx.scope() as scope:
        people = [MemoryContact(id=one.id, name=one.name) for one in await contacts.every(scope)]
        return MemoryOverview(counts=await memories.counts(scope, agent.id), contacts=people)


@routes.post("/agents/{agent_id}/memories", 201)
async def add_memory(ctx: RequestContext, agent: Agent, body: NewMemory) -> Memory:
    """Give the agent something to remember. The same text again is the same memory, if for the same listeners."""
    async with ctx.scope() as scope:
        if not body.replace and (known := await memories.with_text(scope, agent.id, body.text)):
            raise duplicates.exists("memory", known.audience)
        given = await _given(scope, body)
        return await memories.add(scope, agent, limit=ctx.settings.memory_characters, **given)


@routes.post("/agents/{agent_id}/memories/clear")
async def clear_memories(ctx: RequestContext, agent: Agent, body: MemoryClearing) -> MemoriesCleared:
    """Archive or delete all the agent's own memories."""
    async with ctx.scope() as scope:
        return MemoriesCleared(cleared=await memories.clear(scope, agent, for_good=body.for_good))


@routes.get("/agents/{agent_id}/memories/{memory_id}")
async def get_memory(ctx: RequestContext, agent: Agent, memory_id: UUID) -> Memory:
    """All that is stored of a memory."""
    async with ctx.scope() as scope:
        return await memories.find(scope, agent.id, memory_id)


@routes.patch("/agents/{agent_id}/memories/{memory_id}")
async def edit_memory(ctx: RequestContext, agent: Agent, memory_id: UUID, body: MemoryChange) -> Memory:
    """Change a memory in place. What is left out stays."""
    async with ctx.scope() as scope:
        memory = await memories.find(scope, agent.id, memory_id)
        conflicts.check("memory", memory.updated_at, body.updated_at)
        if not (given := await _given(scope, body, memory.contacts)):
            return memory
        return await memories.edit(scope, memory, limit=ctx.settings.memory_characters, **given)


@routes.post("/agents/{agent_id}/memories/{memory_id}/correct")
async def correct_memory(
    ctx: RequestContext, agent: Agent, memory_id: UUID, body: MemoryCorrection
) -> Memory:
    """Replace a memory that no longer holds, and get the new one."""
    async with ctx.scope() as scope:
        old = await memories.find(scope, agent.id, memory_id)
        conflicts.check("memory", old.updated_at, body.updated_at)
        return await memories.correct(scope, agent, old, body.text, limit=ctx.settings.memory_characters)


@routes.post("/agents/{agent_id}/memories/{memory_id}/undo")
async def undo_memory_correction(ctx: RequestContext, agent: Agent, memory_id: UUID) -> Memory:
    """Take a correction back, and get the memory before it."""
    return await _moved(ctx, agent, memory_id, memories.undo)


@routes.post("/agents/{agent_id}/memories/{memory_id}/confirm")
async def confirm_memory(ctx: RequestContext, agent: Agent, memory_id: UUID) -> Memory:
    """Vouch for a memory. A proposed one becomes active."""
    return await _moved(ctx, agent, memory_id, memories.confirm)


@routes.post("/agents/{agent_id}/memories/{memory_id}/reject")
async def reject_memory(ctx: RequestContext, agent: Agent, memory_id: UUID) -> Memory:
    """Turn a proposed memory down."""
    return await _moved(ctx, agent, memory_id, memories.reject)


@routes.post("/agents/{agent_id}/memories/{memory_id}/archive")
async def archive_memory(ctx: RequestContext, agent: Agent, memory_id: UUID) -> Memory:
    """Put away a memory that is over."""
    return await _moved(ctx, agent, memory_id, memories.retire)


@routes.post("/agents/{agent_id}/memories/{memory_id}/hide")
async def hide_memory(ctx: RequestContext, agent: Agent, memory_id: UUID) -> Memory:
    """Keep a memory that still holds from the agent."""
    return await _moved(ctx, agent, memory_id, lambda scope, one: memories.retire(scope, one, Status.HIDDEN))


@routes.post("/agents/{agent_id}/memories/{memory_id}/restore")
async def restore_memory(ctx: RequestContext, agent: Agent, memory_id: UUID) -> Memory:
    """Make a memory active again."""
    return await _moved(ctx, agent, memory_id, memories.restore)


@routes.delete("/agents/{agent_id}/memories/{memory_id}")
async def delete_memory(ctx: RequestContext, agent: Agent, memory_id: UUID) -> None:
    """Delete a memory. Only restoring an earlier backup brings it back."""
    async with ctx.scope() as scope:
        await memories.delete(scope, await memories.find(scope, agent.id, memory_id))


async def _given(scope: Scope, body: MemoryDetails, named: Collection[UUID] = ()) -> dict[str, Any]:
    """A contact that the memory has `named` before may have been removed since."""
    for contact_id in set(body.contacts or ()).difference(named):
        await contacts.find(scope, str(contact_id))
    return body.model_dump(exclude={"updated_at", "replace"}, exclude_none=True)


async def _moved(
    ctx: RequestContext, agent: Agent, memory_id: UUID, change: Callable[[Scope, Memory], Awaitable[Memory]]
) -> Memory:
    async with ctx.scope() as scope:
        return await change(scope, await memories.find(scope, agent.id, memory_id))
