"""OAuth for a server.

The provider's redirect is cross-site and brings no cookie. So it goes to a page of the console, which sends its own
URL here.
"""

from typing import Annotated
from uuid import UUID

from pydantic import BaseModel, Field

from knowledge.credentials import Kind
from voice_agent.services.mcp_servers_public import GuardedServer
from voice_agent.web.api.tools.servers import service_of
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("MCP servers")


class ServerSignIn(Input, frozen=True):
    client_id: str | None = Field(None, max_length=500, description="Of a client that you registered.")
    client_secret: str | None = Field(None, max_length=2000)
    scopes: list[Annotated[str, Field(pattern=r"^[!#-~]{1,300}$")]] = Field(
        default_factory=list, max_length=50, description="Else the preset's, or the server's."
    )


class ServerSignInUrl(Input, frozen=True):
    url: str = Field(max_length=10_000)


class ServerSignInPage(BaseModel, frozen=True):
    url: str


class ServerSignedOut(BaseModel, frozen=True):
    revoked: bool = Field(description="Whether the provider revoked the tokens too.")


@routes.post("/mcp-servers/{server_id}/sign-in")
async def begin_server_sign_in(ctx: RequestContext, server_id: UUID, body: ServerSignIn) -> ServerSignInPage:
    """The provider's page, to send the browser to. Nothing changes until the sign-in is finished."""
    service = service_of(ctx)
    page = await service.begin_sign_in(
        await service.get(server_id),
        f"{_origin(ctx)}/tools/callback/{server_id}/{{issuer_hash}}",
        str(ctx.credential.id),
        body.client_id,
        body.client_secret,
        body.scopes,
    )
    return ServerSignInPage(url=page)


@routes.post("/mcp-servers/{server_id}/sign-in/finish")
async def finish_server_sign_in(ctx: RequestContext, server_id: UUID, body: ServerSignInUrl) -> GuardedServer:
    """Give the URL that the browser came back to, with the credential that began. The server is then tested."""
    service = service_of(ctx)
    server = await service.finish_sign_in(await service.get(server_id), body.url, str(ctx.credential.id))
    return await service.tested(server)


@routes.post("/mcp-servers/{server_id}/sign-out")
async def sign_out_of_server(ctx: RequestContext, server_id: UUID) -> ServerSignedOut:
    """Delete a server's OAuth tokens, and ask its provider to revoke them."""
    service = service_of(ctx)
    return ServerSignedOut(revoked=await service.sign_out(await service.get(server_id)))


def _origin(ctx: RequestContext) -> str:
    """A browser has to come back to where its cookie is. Admission has checked that its origin is ours."""
    if ctx.credential.kind is Kind.BROWSER:
        return ctx.request.headers["Origin"]
    return ctx.settings.console_url or f"http://{ctx.request.host}"
