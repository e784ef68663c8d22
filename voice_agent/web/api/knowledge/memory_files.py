"""Memories to and from files."""

import asyncio

from pydantic import BaseModel, Field

from knowledge import memories
from knowledge.agents import Agent
from knowledge.files import memory_files
from knowledge.files.memory_files import Format
from knowledge.imports import ImportKind
from policy.channels import Audience
from voice_agent.services import imports
from voice_agent.web.left_out import LeftOutRow
from voice_agent.web.routing import Download, Input, RequestContext, Routes
from voice_agent.web.uploads import Upload

routes = Routes("Memories")

_MOST_PROBLEMS = 200
_MEDIA_TYPES = {
    Format.JSON: "application/json",
    Format.CSV: "text/csv",
    Format.MARKDOWN: "text/markdown",
    Format.TEXT: "text/plain",
}


class MemoryImport(Input, frozen=True):
    file: Upload
    kind: memories.Kind | None = Field(None, description="For rows that name none.")
    audience: Audience | None = Field(None, description="For rows that name none.")


class MemoriesImported(BaseModel, frozen=True):
    imported: int
    known: int
    left_out: int
    problems: list[LeftOutRow] = Field(description=f"Of the first {_MOST_PROBLEMS} that are left out.")


class MemoryExportQuery(Input, frozen=True):
    format: Format = Format.JSON


@routes.post("/agents/{agent_id}/memories/import")
async def import_memories(ctx: RequestContext, agent: Agent, body: MemoryImport) -> MemoriesImported:
    """Add the memories of a text, Markdown, CSV or JSON file. A runner embeds them."""
    defaults = body.model_dump(exclude={"file"}, exclude_none=True)
    with body.file.as_file(ctx.settings) as file:
        contents = await imports.read(
            ctx.database, ctx.settings, agent, file, ImportKind.MEMORIES, defaults=defaults
        )
    stored = await imports.store(ctx.database, agent, contents)
    first = [LeftOutRow(line=line, message=message) for line, message in stored.problems[:_MOST_PROBLEMS]]
    return MemoriesImported(
        imported=stored.imported, known=stored.known, left_out=len(stored.problems), problems=first
    )


@routes.get("/agents/{agent_id}/memories/export")
async def export_memories(ctx: RequestContext, agent: Agent, query: MemoryExportQuery) -> Download:
    """The agent's own memories, in a form that can be imported."""
    async with ctx.scope() as scope:
        own = await memories.own(scope, agent.id)
    text = await asyncio.to_thread(memory_files.written, own, query.format)
    return Download(text.encode(), f"{_MEDIA_TYPES[query.format]}; charset=utf-8", f"memories.{query.format}")
