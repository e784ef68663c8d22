"""OAuth for a server. The MCP client does discovery, PKCE and refresh; its state rests in Postgres."""

import contextlib
import hashlib
from collections.abc import Awaitable, Callable, Iterator
from urllib.parse import parse_qsl, urlsplit

import httpx2
from mcp.client import oauth

from knowledge import mcp_servers
from knowledge.database import Database
from knowledge.erasures import server_keys
from knowledge.mcp_servers import Server
from knowledge.oauth_values import OAuthValues
from knowledge.secrets import Vault
from policy.errors import InvalidInputError, UnavailableError
from policy.size_limits import MIB
from voice_agent.models.endpoints import certificates
from voice_agent.runtime import limited_responses, public_clients
from voice_agent.tools.mcp import presets
from voice_agent.tools.mcp.connection import Connection, OAuthClient, scrubbed

CALLBACK_PORT = 8765
_SIGN_IN_SECONDS = 1200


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
        http_client_factory=lambda: limited_responses.limit(
            httpx2.AsyncClient(
                verify=certificates(),
                transport=public_clients.Transport(certificates(), own_network=connection.own_network)
                if connection.public_only
                else None,
            ),
            MIB,
        ),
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
    connection, own_port = _with_oauth(server, vault, scopes), port or CALLBACK_PORT
    register = (
        f"Register one there with the redirect address {callback_url(own_port)}, "
        f"then sign in with its client id, with `voice-agent mcp login {server.name} --client-id ID`."
    )
    with _explained(server, connection, client_secret, register):
        if client_id:
            connection = await _with_client(
                database, vault, server, connection, client_id, client_secret, own_port
            )
        await oauth.authorize_in_browser(
            user_auth(database, vault, server, connection, port or 0), open_url=open_url
        )
    return await _store(database, vault, server, connection)


async def begin_sign_in(
    database: Database,
    vault: Vault,
    server: Server,
    redirect_uri: str,
    browser_id: str,
    *,
    client_id: str | None = None,
    client_secret: str | None = None,
    scopes: tuple[str, ...] = (),
) -> str:
    """The provider's page for the owner's browser. The server stays as it is until `finish_sign_in`.

    The path of `redirect_uri` holds `{issuer_hash}`, which is `own` for a client that the owner registered.
    Only the same `browser_id` can finish.
    """
    connection, for_own = _with_oauth(server, vault, scopes), redirect_uri.replace("{issuer_hash}", "own")
    register = f"Register one there with the redirect address {for_own}, then sign in with its client id."
    with _explained(server, connection, client_secret, register):
        if client_id:
            connection = await _with_client(
                database, vault, server, connection, client_id, client_secret, CALLBACK_PORT
            )
        begun = await user_auth(database, vault, server, connection).start_authorization(
            session_id=browser_id, redirect_uri=for_own if connection.client else redirect_uri
        )
    wanted = connection.model_dump_json(include={"transport", "scopes", "client"})
    await OAuthValues(database, vault, server).compare_and_set(
        _key(begun.state), None, wanted, _SIGN_IN_SECONDS
    )
    return begun.url


async def finish_sign_in(
    database: Database, vault: Vault, server: Server, came_to: str, browser_id: str
) -> Server:
    """`came_to` is the whole URL that the browser came back to. Any process can take it, once."""
    values = OAuthValues(database, vault, server)
    key = _key(dict(parse_qsl(urlsplit(came_to).query)).get("state", ""))
    if (stored := await values.get(key)) is None:
        raise InvalidInputError(
            f"This sign-in to {server.name} is unknown, used or expired.", "Sign in again."
        )
    wanted = Connection.model_validate_json(stored)
    connection = _with_oauth(server, vault, wanted.scopes).model_copy(update={"client": wanted.client})
    with _explained(server, connection):
        await user_auth(database, vault, server, connection).finish_authorization(
            came_to, session_id=browser_id
        )
    await values.compare_and_set(key, stored, None, None)
    return await _store(database, vault, server, connection)


async def sign_out(database: Database, vault: Vault, server: Server) -> bool:
    """The tokens are deleted. Returns whether the provider revoked them too."""
    connection = Connection.of(server, vault)
    return await user_auth(database, vault, server, connection).delete_tokens()


def _key(state: str) -> str:
    return f"sign_in:{hashlib.sha256(state.encode()).hexdigest()}"


def _with_oauth(server: Server, vault: Vault, scopes: tuple[str, ...]) -> Connection:
    connection = Connection.of(server, vault)
    if not connection.url:
        raise InvalidInputError(
            f"{server.name} is a command, which has no sign-in.", "Give its key in a variable (--env)."
        )
    headers = {name: value for name, value in connection.headers.items() if name.lower() != "authorization"}
    return connection.model_copy(
        update={"oauth": True, "headers": headers, "scopes": scopes or connection.scopes}
    )


async def _with_client(
    database: Database,
    vault: Vault,
    server: Server,
    connection: Connection,
    client_id: str,
    secret: str | None,
    port: int,
) -> Connection:
    found = await user_auth(
        database, vault, server, connection.model_copy(update={"client": None})
    ).discover()
    issuer = found.authorization_server.issuer
    client = OAuthClient(client_id=client_id, client_secret=secret, issuer=issuer, port=port)
    return connection.model_copy(update={"client": client})


@contextlib.contextmanager
def _explained(
    server: Server, connection: Connection, secret: str | None = None, register: str = ""
) -> Iterator[None]:
    try:
        yield
    except oauth.PreRegistrationRequiredError:
        raise UnavailableError(
            f"The provider of {server.name} does not register clients itself.", register
        ) from None
    except (oauth.OAuthError, ValueError) as error:
        if refusal := public_clients.refusal_behind(error):
            raise refusal from None
        said = scrubbed(str(error), filter(None, {*connection.credentials(), secret}))[:300]
        raise UnavailableError(f"Signing in to {server.name} failed: {said}.", "Try again.") from None


async def _store(database: Database, vault: Vault, server: Server, connection: Connection) -> Server:
    sealed = connection.sealed(vault)
    async with database.account(server.account_id) as scope:
        await server_keys.note_revoked(scope, vault, server.id, server.connection, sealed)
        return await mcp_servers.reconfigure(scope, server, connection.auth, sealed)
