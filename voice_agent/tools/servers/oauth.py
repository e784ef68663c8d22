"""OAuth for a server. The MCP client does discovery, PKCE and refresh; its state rests in Postgres."""

from collections.abc import Awaitable, Callable

import httpx2
from mcp.client import oauth

from knowledge import mcp_servers
from knowledge.database import Database
from knowledge.mcp_servers import Server
from knowledge.oauth_values import OAuthValues
from knowledge.secrets import Vault
from policy.errors import InvalidInputError, UnavailableError
from voice_agent.models.endpoints import certificates
from voice_agent.tools.servers import presets
from voice_agent.tools.servers.connection import Connection, OAuthClient, scrubbed

CALLBACK_PORT = 8765


def callback_url(port: int) -> str:
    """What the owner registers with a provider, for a client of their own."""
    return f"http://127.0.0.1:{port}/callback"


def user_auth(
    database: Database, vault: Vault, server: Server, connection: Connection, port: int = 0
) -> oauth.UserAuth:
    assert connection.url, "only a server with a URL has OAuth"
    preset = presets.every().get(server.preset or "")
    own = connection.client
    settings = oauth.ServerSettings(
        client=oauth.RegisteredClient(
            issuer=own.issuer, client_id=own.client_id, client_secret=own.client_secret
        )
        if own
        else None,
        scopes=connection.scopes or (preset.scopes if preset else None) or None,
        # A client of the owner's belongs to one issuer, so its address need not tell issuers apart.
        redirect_uri=callback_url(own.port) if own else f"http://127.0.0.1:{port}/{{issuer_hash}}/callback",
        allow_fixed_redirect_uri=own is not None,
        authorization_params=preset.login_parameters if preset else {},
    )
    app = oauth.OAuthApp(
        "voice-agent",
        store=OAuthValues(database, vault, server),
        server_settings={connection.url: settings},
        http_client_factory=lambda: httpx2.AsyncClient(verify=certificates()),
    )
    return app.auth(connection.url, user_id=str(server.account_id))


async def sign_in(
    database: Database,
    vault: Vault,
    server: Server,
    open_url: Callable[[str], Awaitable[object]],
    *,
    client_id: str | None = None,
    client_secret: str | None = None,
    scopes: tuple[str, ...] = (),
    port: int | None = None,
) -> Server:
    """The owner's browser is sent to the provider, and comes back to a port on loopback."""
    connection = Connection.of(server, vault)
    if not connection.url:
        raise InvalidInputError(
            f"{server.name} is a command, which has no sign-in.", "Give its key with --env."
        )
    headers = {name: value for name, value in connection.headers.items() if name.lower() != "authorization"}
    connection = connection.model_copy(
        update={"oauth": True, "headers": headers, "scopes": scopes or connection.scopes}
    )
    try:
        if client_id:
            found = await user_auth(
                database, vault, server, connection.model_copy(update={"client": None})
            ).discover()
            issuer = found.authorization_server.issuer
            client = OAuthClient(
                client_id=client_id, client_secret=client_secret, issuer=issuer, port=port or CALLBACK_PORT
            )
            connection = connection.model_copy(update={"client": client})
        await oauth.authorize_in_browser(
            user_auth(database, vault, server, connection, port or 0), open_url=open_url
        )
    except oauth.PreRegistrationRequiredError:
        raise UnavailableError(
            f"The provider of {server.name} does not register clients itself.",
            f"Register one there with the redirect address {callback_url(port or CALLBACK_PORT)}, "
            f"then run `voice-agent mcp login {server.name} --client-id ID`.",
        ) from None
    except (oauth.OAuthError, ValueError) as error:
        said = scrubbed(str(error), connection.credentials())[:300]
        raise UnavailableError(f"Signing in to {server.name} failed: {said}.", "Try again.") from None
    async with database.account(server.account_id) as scope:
        return await mcp_servers.reconfigure(scope, server, connection.auth, connection.sealed(vault))


async def sign_out(database: Database, vault: Vault, server: Server) -> bool:
    """The tokens are deleted. Returns whether the provider revoked them too."""
    connection = Connection.of(server, vault)
    return await user_auth(database, vault, server, connection).delete_tokens()
