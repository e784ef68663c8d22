"""Sending a tool's request, once, and its answer as text for the model."""

import asyncio
import contextlib
import json
import re

import aiohttp
from yarl import URL

from voice_agent.runtime import public_clients
from voice_agent.tools.http.request import Request
from voice_agent.tools.http.service import Service
from voice_agent.tools.tool import OutcomeUnknownError, ToolFailedError
from voice_agent.tools.tool_call import CUT_MARKER

_CONNECT_SECONDS = 5
_ERROR_CHARACTERS = 1000
_TEXT = re.compile(r"text/|application/(.*\+)?(json|xml|x-ndjson|yaml|x-www-form-urlencoded)$")
# After any other redirect, the server may have done what was asked.
_NOT_HERE = (301, 307, 308)


class _Broken(Exception):
    """In place of aiohttp's own errors, on which it sends a PUT or a DELETE a second time."""


def session(*, public_only: bool, own_network: bool) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=public_clients.connector(own_network=own_network) if public_only else None,
        timeout=aiohttp.ClientTimeout(total=None, connect=_CONNECT_SECONDS),
        trust_env=not public_only,
    )


async def read(answer: aiohttp.ClientResponse, most_bytes: int) -> bytes:
    """One byte more than that, if there is more."""
    try:
        return await answer.content.readexactly(most_bytes + 1)
    except asyncio.IncompleteReadError as shorter:
        return shorter.partial


async def send(service: Service, request: Request, most_bytes: int, *, only_reads: bool) -> str:
    """No redirect is followed, so the secret reaches its origin alone. No error holds the URL."""
    maybe_done = ToolFailedError if only_reads else OutcomeUnknownError
    try:
        async with (
            session(public_only=service.public_only, own_network=service.own_network) as http,
            http.request(
                request.method,
                URL(request.url, encoded=True).with_host(URL(service.origin).host or ""),
                headers=request.headers,
                data=request.body,
                allow_redirects=False,
                middlewares=(_once,),
            ) as answer,
        ):
            content = await read(answer, most_bytes)
    except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.InvalidURL) as error:
        if refusal := public_clients.refusal_behind(error):
            raise ToolFailedError(refusal.cause) from None
        secure = not isinstance(error, aiohttp.ClientSSLError)
        cause = "Its server cannot be reached." if secure else "Its server's certificate is not trusted."
        raise ToolFailedError(cause, "Nothing was done.") from None
    except (aiohttp.ClientError, _Broken):
        raise maybe_done("The connection failed during the request.") from None
    text, status = _text(service, answer, content, most_bytes), answer.status
    if status < 300:
        return text or f"Done. The server answered {status}, and nothing else."
    if status < 400:
        failure = ToolFailedError if status in _NOT_HERE else maybe_done
        raise failure(f"The server answered {status}, a redirect, which is not followed.")
    raise (ToolFailedError if status < 500 else maybe_done)(
        f"The server answered {status}.", text[:_ERROR_CHARACTERS]
    )


async def _once(request: aiohttp.ClientRequest, handler: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    try:
        return await handler(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError):
        raise _Broken from None


def _text(service: Service, answer: aiohttp.ClientResponse, content: bytes, most_bytes: int) -> str:
    if content and "content-type" in answer.headers and not _TEXT.match(answer.content_type):
        return "[The answer is a file, which cannot be passed on.]"
    try:
        text = content.decode(answer.charset or "utf-8-sig", "replace")
    except (LookupError, ValueError):
        text = content.decode(errors="replace")
    # Escapes would hide the secret from the search for it, in JSON that is cut off too.
    text = re.sub(r"\\u00([2-7][0-9A-Fa-f])", _unescaped, text)
    with contextlib.suppress(ValueError, RecursionError):
        text = json.dumps(json.loads(text, parse_float=_exact), ensure_ascii=False, separators=(",", ":"))
    text = service.hidden_in(text).strip()
    if len(content) <= most_bytes:
        return text
    # It may end in the first part of the secret.
    return text[: max(0, len(text) - 3 * len(service.secret))] + CUT_MARKER


def _unescaped(found: re.Match[str]) -> str:
    return json.dumps(chr(int(found[1], 16)))[1:-1]


def _exact(number: str) -> float | str:
    """As text if a float would change it, as it does a price of 10.50."""
    return value if repr(value := float(number)) == number else number
