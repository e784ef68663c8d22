"""Large files of conversations or memories, which the runner stores."""

from pydantic import BaseModel, Field

from knowledge import imports, memories
from knowledge.agents import Agent
from knowledge.imports import Import, ImportKind
from policy.channels import Audience
from voice_agent.runtime.settings import Settings
from voice_agent.services import imports as service
from voice_agent.web.left_out import LeftOutRows
from voice_agent.web.routing import Input, RequestContext, Routes
from voice_agent.web.uploads import Upload

routes = Routes("Imports")


class NewImport(Input, frozen=True):
    file: Upload
    expected: ImportKind = Field(description="What the file holds, unless its format shows that.")
    day_first: bool | None = Field(None, description="How 01/02/2026 is meant.")
    kind: memories.Kind | None = Field(None, description="For memories that name none.")
    audience: Audience | None = Field(None, description="For memories that name none.")

    @classmethod
    def most_bytes(cls, settings: Settings) -> int:
        return settings.request_bytes + settings.document_bytes * 4 // 3


class ImportBegun(Import, frozen=True):
    left_out: LeftOutRows


class ImportProgress(BaseModel, frozen=True):
    imports: list[Import] = Field(description="The latest 20, newest first.")
    unembedded: int = Field(description="The agent's turns and memories that only keywords find so far.")


@routes.post("/agents/{agent_id}/imports", 202)
async def begin_import(ctx: RequestContext, agent: Agent, body: NewImport) -> ImportBegun:
    """Read any file that `history import` or `memory import` does. A runner then stores and embeds its rows."""
    defaults = body.model_dump(include={"kind", "audience"}, exclude_none=True)
    with body.file.as_file(ctx.settings) as file:
        contents = await service.read(
            ctx.database,
            ctx.settings,
            agent,
            file,
            body.expected,
            day_first=body.day_first,
            defaults=defaults,
        )
    async with ctx.scope() as scope:
        begun = await imports.enqueue(scope, agent, contents.kind, contents.parts)
    return ImportBegun(**dict(begun), left_out=LeftOutRows.of(contents.problems))


@routes.get("/agents/{agent_id}/imports")
async def get_import_progress(ctx: RequestContext, agent: Agent) -> ImportProgress:
    """How far the runner has got."""
    async with ctx.scope() as scope:
        return ImportProgress(
            imports=await imports.recent(scope, agent.id),
            unembedded=await imports.unembedded(scope, agent.id),
        )


@routes.post("/agents/{agent_id}/imports/stop")
async def stop_imports(ctx: RequestContext, agent: Agent) -> None:
    """Drop the rows that the agent's imports have not stored yet."""
    async with ctx.scope() as scope:
        await imports.stop(scope, agent.id)
