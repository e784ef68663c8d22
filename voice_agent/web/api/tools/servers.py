"""The account's MCP servers."""

from typing import Literal
from uuid import UUID

from pydantic import BaseModel, Field

from knowledge import mcp_servers
from knowledge.mcp_servers import Auth, Transport
from voice_agent.services import server_names
from voice_agent.services.mcp_servers import Imported
from voice_agent.services.mcp_servers_public import GuardedMcpServers, GuardedServer
from voice_agent.tools.mcp import presets
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("MCP servers")

_HEADER_NAME = r"^[A-Za-z0-9_.-]{1,100}$"


class ServerHeader(Input, frozen=True):
    name: str = Field(pattern=_HEADER_NAME)
    value: str = Field(min_length=1, max_length=8000)


class NewServer(Input, frozen=True):
    name: str = Field(max_length=100)
    url: str | None = Field(
        None,
        max_length=2000,
        description="Else the preset's. Only the operator's account may give a private one.",
    )
    preset: str | None = Field(None, max_length=100)
    transport: Literal["http", "sse"] | None = Field(None, description="Else sse if the URL ends in /sse.")
    key: str | None = Field(None, max_length=8000, description="A bearer token, or the preset's key.")
    headers: list[ServerHeader] = Field(default_factory=list, max_length=20)


class ServerChange(Input, frozen=True):
    enabled: bool | None = None
    name: str | None = Field(None, max_length=100)


class ServerKey(Input, frozen=True):
    key: str = Field(max_length=8000)
    header: str | None = Field(None, pattern=_HEADER_NAME, description="If not the usual place.")


class ServerImport(Input, frozen=True):
    text: str = Field(max_length=30_000, description="Another client's `mcpServers` JSON.")


class ServersImported(BaseModel, frozen=True):
    servers: list[Imported]


class ServerPreset(BaseModel, frozen=True):
    name: str
    description: str
    url: str | None = Field(description="None for a program, which only the operator can add.")
    auth: Auth
    takes_key: bool
    tools: list[str]


def service_of(ctx: RequestContext) -> GuardedMcpServers:
    return GuardedMcpServers(ctx.database, ctx.settings, ctx.account_id)


@routes.get("/mcp-presets")
async def list_server_presets(ctx: RequestContext, query: Paging) -> Page[ServerPreset]:
    """The servers whose tools are known."""
    known = [
        ServerPreset(
            name=one.name,
            description=one.description,
            url=one.url,
            auth=one.auth,
            takes_key=bool(one.auth is Auth.BEARER or one.key_header or one.key_variable),
            tools=list(one.tools),
        )
        for one in presets.offered()
    ]
    return query.among(known, lambda one: one.name)


@routes.get("/mcp-servers")
async def list_servers(ctx: RequestContext, query: Paging) -> Page[GuardedServer]:
    """The account's servers as they were last seen, by name."""
    async with ctx.scope() as scope:
        every = [one for one in await mcp_servers.every(scope) if one.transport is not Transport.API]
    page = query.among(every, lambda one: one.name)
    service = service_of(ctx)
    return Page(items=[await service.shown(one) for one in page.items], next_cursor=page.next_cursor)


@routes.post("/mcp-servers", 201)
async def add_server(ctx: RequestContext, body: NewServer) -> GuardedServer:
    """Add a server at a URL. It is not connected to until it is tested, and nothing is granted."""
    service = service_of(ctx)
    transport = Transport(body.transport) if body.transport else None
    headers = [f"{one.name}: {one.value}" for one in body.headers]
    return await service.shown(
        await service.add_described(body.name, body.url, body.preset, transport, body.key, headers)
    )


@routes.post("/mcp-imports")
async def import_servers(ctx: RequestContext, body: ServerImport) -> ServersImported:
    """Add and test the servers in another client's list. Commands and `${VARIABLES}` are refused."""
    return ServersImported(servers=await service_of(ctx).import_text(body.text))


@routes.get("/mcp-servers/{server_id}")
async def get_server(ctx: RequestContext, server_id: UUID) -> GuardedServer:
    """A server as it was last seen."""
    service = service_of(ctx)
    return await service.shown(await service.get(server_id))


@routes.patch("/mcp-servers/{server_id}")
async def change_server(ctx: RequestContext, server_id: UUID, body: ServerChange) -> GuardedServer:
    """Rename, enable or disable a server. Renaming and disabling cut into live sessions, and keep the grants."""
    service = service_of(ctx)
    server = await service.get(server_id)
    async with ctx.scope() as scope:
        if body.name is not None:
            server = await server_names.rename(scope, server, body.name)
        if body.enabled is not None:
            server = await mcp_servers.set_enabled(scope, server, body.enabled)
    return await service.shown(server)


@routes.post("/mcp-servers/{server_id}/test")
async def test_server(ctx: RequestContext, server_id: UUID) -> GuardedServer:
    """Connect, and store the tools that it has now. A failure is in its status."""
    service = service_of(ctx)
    return await service.tested(await service.get(server_id))


@routes.put("/mcp-servers/{server_id}/key")
async def give_server_key(ctx: RequestContext, server_id: UUID, body: ServerKey) -> GuardedServer:
    """Give a server a new key, and test it."""
    service = service_of(ctx)
    return await service.tested(await service.give_key(await service.get(server_id), body.key, body.header))


@routes.delete("/mcp-servers/{server_id}")
async def remove_server(ctx: RequestContext, server_id: UUID) -> None:
    """Remove a server, with its credentials and its grants."""
    service = service_of(ctx)
    await service.remove(await service.get(server_id))
