"""The account's HTTP tools."""

import asyncio
from typing import Annotated
from uuid import UUID

from pydantic import BaseModel, Field, JsonValue

from policy.errors import InvalidInputError
from voice_agent.runtime.text_files import read_text
from voice_agent.services import http_tools, server_names
from voice_agent.services.http_tools import HttpTools, Offer, Secret, ServiceShown, Tried
from voice_agent.tools.http import openapi_files
from voice_agent.tools.http.openapi import Candidate
from voice_agent.tools.http.operation import Operation
from voice_agent.tools.http.service import SECRET_PLACES
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import Input, RequestContext, Routes
from voice_agent.web.uploads import Upload

routes = Routes("HTTP tools")

Name = Annotated[str, Field(max_length=100)]


class HttpSecret(Input, frozen=True):
    secret: str | None = Field(
        None, max_length=8000, description="Null keeps the stored one; empty removes it."
    )
    secret_in: str | None = Field(None, max_length=120, description=f"One of {SECRET_PLACES}.")

    @property
    def given(self) -> Secret:
        return Secret(self.secret, self.secret_in)


class NewHttpTool(HttpSecret, frozen=True):
    service: Name = Field(description="A new one, or one at the same host.")
    tool: Operation
    replace: bool = Field(True, description="If false, a tool that the service has already is refused.")


class OpenApiSource(Input, frozen=True):
    """A file or a URL, which must be public unless the operator's account names its own server."""

    file: Upload | None = None
    url: str | None = Field(None, max_length=2000)
    base_url: str | None = Field(None, max_length=2000, description="In place of the description's server.")


class OpenApiImport(OpenApiSource, HttpSecret, frozen=True):
    service: Name
    operations: list[Name] = Field(min_length=1, max_length=200, description="Names, or patterns with stars.")
    bindings: dict[Name, Name] = Field({}, max_length=50, description="For a parameter's name, its fact.")
    fixed: dict[Name, Annotated[str, Field(max_length=2000)]] = Field(
        {}, max_length=50, description="Or its value."
    )
    replace: bool = Field(True, description="If false, a tool that the service has already is refused.")


class OpenApiOffers(BaseModel, frozen=True):
    operations: list[Offer]


class HttpServiceChange(Input, frozen=True):
    enabled: bool | None = None
    name: str | None = Field(None, max_length=100)


class HttpToolName(Input, frozen=True):
    name: Name


class HttpToolTest(Input, frozen=True):
    arguments: dict[Name, JsonValue] = Field({}, description="As the model would give them.")
    facts: dict[Name, Annotated[str, Field(max_length=200)]] = Field({}, description="For bound parameters.")
    send: bool = Field(False, description="Send it even if it changes something.")


@routes.get("/http-services")
async def list_http_services(ctx: RequestContext, query: Paging) -> Page[ServiceShown]:
    """The account's services with their tools, by name."""
    return query.among(await _tools(ctx).every(), lambda one: one.name)


@routes.post("/http-tools", 201)
async def put_http_tool(ctx: RequestContext, body: NewHttpTool) -> ServiceShown:
    """Declare a tool, or replace the one of its name. Nothing is granted.

    Its URL must be public, unless the operator's account names its own server.
    """
    return await _tools(ctx).put(body.service, [body.tool], body.given, replace=body.replace)


@routes.post("/openapi-previews")
async def preview_openapi(ctx: RequestContext, body: OpenApiSource) -> OpenApiOffers:
    """List the operations of an OpenAPI 3 description. Nothing is stored."""
    return OpenApiOffers(operations=list(map(http_tools.offer, await _offers(ctx, body))))


@routes.post("/openapi-imports", 201)
async def import_openapi(ctx: RequestContext, body: OpenApiImport) -> ServiceShown:
    """Make tools of the chosen operations. Nothing is granted."""
    chosen = http_tools.chosen(await _offers(ctx, body), body.operations)
    return await _tools(ctx).import_chosen(
        body.service, chosen, body.bindings, body.given, body.fixed, replace=body.replace
    )


@routes.patch("/http-services/{http_service_id}")
async def change_http_service(
    ctx: RequestContext, http_service_id: UUID, body: HttpServiceChange
) -> ServiceShown:
    """Rename, enable or disable a service. Renaming and disabling cut into live sessions, and keep the grants."""
    tools = _tools(ctx)
    server = await tools.find(http_service_id)
    if body.name is not None:
        async with ctx.scope() as scope:
            server = await server_names.rename(scope, server, body.name)
    if body.enabled is not None:
        return await tools.set_enabled(server, body.enabled)
    return await tools.show(server)


@routes.put("/http-services/{http_service_id}/secret")
async def give_http_secret(ctx: RequestContext, http_service_id: UUID, body: HttpSecret) -> ServiceShown:
    """Replace or remove a service's secret. It holds in live sessions too."""
    tools = _tools(ctx)
    return await tools.give_secret(await tools.find(http_service_id), body.given)


@routes.post("/http-services/{http_service_id}/tools/{http_tool}/test")
async def test_http_tool(
    ctx: RequestContext, http_service_id: UUID, http_tool: Name, body: HttpToolTest
) -> Tried:
    """Make a tool's request. A failure is in its status."""
    tools = _tools(ctx)
    server = await tools.find(http_service_id)
    return await tools.test(server, http_tool, body.arguments, body.facts, send=body.send)


@routes.patch("/http-services/{http_service_id}/tools/{http_tool}")
async def rename_http_tool(
    ctx: RequestContext, http_service_id: UUID, http_tool: Name, body: HttpToolName
) -> ServiceShown:
    """Rename a tool. Its grants follow, and live sessions lose it."""
    tools = _tools(ctx)
    return await tools.rename_tool(await tools.find(http_service_id), http_tool, body.name)


@routes.delete("/http-services/{http_service_id}/tools/{http_tool}")
async def remove_http_tool(ctx: RequestContext, http_service_id: UUID, http_tool: Name) -> None:
    """Remove a tool with its grants. A service goes with its last tool."""
    tools = _tools(ctx)
    await tools.remove(await tools.find(http_service_id), http_tool)


@routes.delete("/http-services/{http_service_id}")
async def remove_http_service(ctx: RequestContext, http_service_id: UUID) -> None:
    """Remove a service, with its tools, its secret and its grants."""
    tools = _tools(ctx)
    await tools.remove(await tools.find(http_service_id))


def _tools(ctx: RequestContext) -> HttpTools:
    return HttpTools(ctx.database, ctx.settings, ctx.account_id, operator=False)


async def _offers(ctx: RequestContext, source: OpenApiSource) -> list[Candidate]:
    if bool(source.file) == bool(source.url):
        raise InvalidInputError("A description is a file or a URL.", "Give one of them.")
    text = None
    if source.file:
        with source.file.as_file(ctx.settings) as path:
            text = await asyncio.to_thread(read_text, path, openapi_files.MOST_BYTES)
    return await _tools(ctx).offers(text, source.url, source.base_url)
