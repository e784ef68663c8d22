"""A server's tools, and the review of those that are new or have changed."""

from uuid import UUID

from pydantic import BaseModel, Field

from knowledge import mcp_servers, search_patterns
from voice_agent.runtime.addresses import vault
from voice_agent.services import grants
from voice_agent.services.mcp_servers import ToolReport
from voice_agent.tools.http.review import compared
from voice_agent.web.api.tools.servers import service_of
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("MCP servers")


class ServerToolQuery(Paging, frozen=True):
    search: str = Field("", max_length=200, description="In the name or the description.")


class ServerToolChange(BaseModel, frozen=True):
    tool: str
    fingerprint: str
    before: str | None = Field(description="Its description and schema before the last change; None if new.")
    now: str


class ServerToolAcceptance(Input, frozen=True):
    fingerprints: dict[str, str] = Field(
        min_length=1, max_length=5000, description="By tool, so that only what was read is accepted."
    )


@routes.get("/mcp-servers/{server_id}/tools")
async def list_server_tools(ctx: RequestContext, server_id: UUID, query: ServerToolQuery) -> Page[ToolReport]:
    """A server's tools as they were last seen, each with its risk."""
    service = service_of(ctx)
    report = await service.report((await service.get(server_id)).name)
    found = [
        one for one in report.tools if search_patterns.matches(f"{one.name} {one.description}", query.search)
    ]
    return query.among(found, lambda one: one.name)


@routes.get("/mcp-servers/{server_id}/changes")
async def list_server_changes(ctx: RequestContext, server_id: UUID, query: Paging) -> Page[ServerToolChange]:
    """The granted tools that are withheld because they are new or have changed."""
    async with ctx.scope() as scope:
        server = await mcp_servers.get(scope, server_id)
        waiting = await grants.unreviewed(scope, server)
    page = query.among(waiting, lambda one: one.tool)
    changes = []
    for one in page.items:
        before, now = compared(server, one, vault(ctx.settings), operator=False)
        changes.append(
            ServerToolChange(tool=one.tool, fingerprint=one.fingerprint, before=before or None, now=now)
        )
    return Page(items=changes, next_cursor=page.next_cursor)


@routes.post("/mcp-servers/{server_id}/changes/accept")
async def accept_server_changes(ctx: RequestContext, server_id: UUID, body: ServerToolAcceptance) -> None:
    """Let every agent's grants hold for these tools as they are now."""
    async with ctx.scope() as scope:
        await grants.accept_as_shown(scope, await mcp_servers.get(scope, server_id), body.fingerprints)
