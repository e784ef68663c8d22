"""The same server over HTTP on loopback: plain, behind a key, or behind the SDK's own OAuth server."""

import asyncio
import contextlib
import secrets
import socket
import time

import uvicorn
from mcp.server.auth import provider
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions, RevocationOptions
from mcp.server.sse import SseServerTransport
from mcp.shared.auth import OAuthToken
from starlette.responses import Response

from tests.rig.waiting import eventually


class Provider:
    """It rotates refresh tokens, and like a careful provider revokes everything when an old one comes back."""

    def __init__(self):
        self.clients, self.codes, self.access, self.refresh = {}, {}, {}, {}
        self.spent = set()
        self.issued = []
        self.refuses = False

    async def get_client(self, client_id):
        return self.clients.get(client_id)

    async def register_client(self, client_info):
        self.clients[client_info.client_id] = client_info

    async def authorize(self, client, params):
        if self.refuses:
            return provider.construct_redirect_uri(
                str(params.redirect_uri), error="access_denied", state=params.state
            )
        code = secrets.token_hex(16)
        given = params.model_dump(exclude={"state", "scopes"})
        self.codes[code] = provider.AuthorizationCode(
            code=code,
            scopes=params.scopes or [],
            expires_at=time.time() + 300,
            client_id=client.client_id,
            **given,
        )
        return provider.construct_redirect_uri(str(params.redirect_uri), code=code, state=params.state)

    async def load_authorization_code(self, client, authorization_code):
        return self.codes.pop(authorization_code, None)

    async def exchange_authorization_code(self, client, authorization_code):
        return self._issue(client)

    async def load_refresh_token(self, client, refresh_token):
        if refresh_token in self.spent:
            await self.revoke_token(None)
        return self.refresh.get(refresh_token)

    async def exchange_refresh_token(self, client, refresh_token, scopes):
        self.spent.add(self.refresh.pop(refresh_token.token).token)
        # Long enough for a second process to come while the first is being answered.
        await asyncio.sleep(0.5)
        return self._issue(client)

    async def load_access_token(self, token):
        return self.access.get(token)

    async def revoke_token(self, token):
        self.access.clear()
        self.refresh.clear()

    def _issue(self, client):
        access, refresh = f"access-{secrets.token_hex(16)}", f"refresh-{secrets.token_hex(16)}"
        self.access[access] = provider.AccessToken(token=access, client_id=client.client_id, scopes=[])
        self.refresh[refresh] = provider.RefreshToken(token=refresh, client_id=client.client_id, scopes=[])
        self.issued += [access, refresh]
        return OAuthToken(access_token=access, refresh_token=refresh, expires_in=3600)


class _Server(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self):
        yield


@contextlib.asynccontextmanager
async def served(desk, *, sse=False, needs=None, oauth=None, registers=True, port=0):
    """Yields its URL. `needs` is a header and the value that it must have."""
    listener = socket.create_server(("127.0.0.1", port))
    # Otherwise the body of each answer waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
    app = _sse_app(desk.server()) if sse else _http_app(desk.server(), origin, oauth, registers)

    async def guarded(scope, receive, send):
        refused = (
            needs and scope["type"] == "http" and tuple(p.encode() for p in needs) not in scope["headers"]
        )
        await (Response(status_code=401) if refused else app)(scope, receive, send)

    config = uvicorn.Config(
        guarded, log_config=None, lifespan="off" if sse else "on", timeout_graceful_shutdown=0.1
    )
    server = _Server(config)
    serving = asyncio.create_task(server.serve([listener]))
    await eventually(lambda: server.started)
    try:
        yield f"{origin}/{'sse' if sse else 'mcp'}"
    finally:
        server.should_exit = True
        await serving


def _http_app(server, origin, oauth, registers):
    if oauth is None:
        return server.streamable_http_app()
    settings = AuthSettings(
        issuer_url=origin,
        resource_server_url=f"{origin}/mcp",
        validate_token_resource=False,
        client_registration_options=ClientRegistrationOptions(enabled=registers),
        revocation_options=RevocationOptions(enabled=True),
    )
    verifier = provider.ProviderTokenVerifier(oauth)
    return server.streamable_http_app(auth=settings, auth_server_provider=oauth, token_verifier=verifier)


def _sse_app(server):
    transport = SseServerTransport("/messages/")

    async def app(scope, receive, send):
        if scope["method"] == "POST":
            await transport.handle_post_message(scope, receive, send)
            return
        async with transport.connect_sse(scope, receive, send) as streams:
            await server.run(*streams, server.create_initialization_options())

    return app
