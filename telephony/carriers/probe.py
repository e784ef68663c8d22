"""Whether a line's public URL leads to a gateway that runs the line, and passes WebSockets.

Each side shows that it knows the line's secret, so a stranger cannot open this socket and another server cannot
pass for ours.
"""

import asyncio
import hmac
import secrets

import aiohttp
from aiohttp import web

from telephony.carriers.account import Account
from telephony.connection import Trouble

_SECONDS = 8
_POINT_IT = (
    "Start the tunnel or proxy, and point it at the gateway's port. "
    "If its address has changed, give the line the new public URL (--public-url)."
)
ANOTHER_GATEWAY = Trouble(
    "public_url",
    "The line's public URL leads to another gateway.",
    "Have the proxy send all of a line's requests to one gateway, and to another only when that one is down.",
)


async def check(account: Account, nonce: str | None = None) -> Trouble | None:
    nonce = nonce or secrets.token_hex(16)
    network, guarded = account.network, account.carrier.public_only
    connect = network.public_connector if guarded else aiohttp.TCPConnector
    url = f"{account.url}/check/{nonce}/{_proof(account, 'question', nonce)}"
    try:
        async with (
            asyncio.timeout(_SECONDS),
            aiohttp.ClientSession(connector=connect(ssl=network.certificates), trust_env=not guarded) as http,
            http.ws_connect(url, max_msg_size=1024) as socket,
        ):
            if (await socket.receive()).data == _proof(account, "answer", nonce):
                return None
        return _trouble("leads to another server")
    except aiohttp.WSServerHandshakeError as error:
        if error.status == web.HTTPUpgradeRequired.status_code:
            return _trouble(
                "does not pass WebSockets", "Let the proxy pass the Upgrade and Connection headers."
            )
        return _trouble(f"does not lead to the gateway that runs this line (status {error.status})")
    except aiohttp.ClientSSLError:
        return _trouble("has no valid certificate", "Give it one from a public authority.")
    except (aiohttp.ClientError, TimeoutError):
        return _trouble("cannot be reached from this machine" + (" at a public address" if guarded else ""))


async def answer(account: Account, request: web.Request, nonce: str, proof: str) -> web.StreamResponse:
    if not same(proof, _proof(account, "question", nonce)):
        raise web.HTTPForbidden
    socket = web.WebSocketResponse(timeout=1, max_msg_size=1024, compress=False)
    if not socket.can_prepare(request):
        raise web.HTTPUpgradeRequired
    await socket.prepare(request)
    await socket.send_str(_proof(account, "answer", nonce))
    await socket.close()
    return socket


def same(given: str, expected: str) -> bool:
    """In constant time, whatever characters were given."""
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())


def _proof(account: Account, side: str, nonce: str) -> str:
    key = f"public URL check {account.secret}".encode()
    return hmac.digest(key, f"{side} {nonce}".encode(errors="replace"), "sha256").hex()


def _trouble(what: str, remedy: str = _POINT_IT) -> Trouble:
    return Trouble("public_url", f"The line's public URL {what}.", remedy)
