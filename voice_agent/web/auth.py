"""Who gets in: the Host header, the credential, the request's origin, and its rate."""

import math
import time
from collections.abc import Hashable
from urllib.parse import urlsplit

from aiohttp import web

from knowledge import credentials
from knowledge.credentials import Credential, Kind
from policy.errors import RefusedError
from voice_agent.runtime.settings import Settings
from voice_agent.web.problems import ErrorCode, Rejection
from voice_agent.web.routing import DATABASE, SETTINGS

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_REMEMBERED = 10_000
# A browser's tabs share one cookie, so each says whom it shows. A link or a stream cannot send the header.
FOR_MEMBER_HEADER = "Voice-Agent-Member"
FOR_MEMBER = "for_member"
# A browser sends a cookie to every port of its host. So the page makes a key, keeps it where only its own origin can
# read it, and signs in with that. The cookie then ends in this mark, and is worth nothing without the key.
BROWSER_KEY_HEADER = "Voice-Agent-Browser"
BROWSER_KEY = "browser"
NEEDS_KEY = "."


class Rates:
    """A bucket for each key, which holds a minute's requests and refills evenly."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._buckets: dict[Hashable, tuple[float, float]] = {}

    def take(self, key: Hashable) -> None:
        now, most = time.monotonic(), self._per_minute
        left, then = self._buckets.pop(key, (most, now))
        left = min(most, left + (now - then) * most / 60)
        self._buckets[key] = (left - 1 if left >= 1 else left, now)
        if len(self._buckets) > _REMEMBERED:
            del self._buckets[next(iter(self._buckets))]
        if left < 1:
            wait = str(math.ceil((1 - left) * 60 / most))
            raise Rejection(
                ErrorCode.TOO_MANY,
                f"There were more than {most:,} requests in a minute (VOICE_AGENT_REQUESTS_PER_MINUTE).",
                f"Try again in {wait} s.",
                {"Retry-After": wait},
            )


RATES = web.AppKey("rates", Rates)
# With the installation's id, since browsers send a host's cookies to all of its ports.
COOKIE = web.AppKey("cookie", str)


def check_host(request: web.Request) -> None:
    """Another site's name that is made to point here must not be served."""
    settings = request.app[SETTINGS]
    ours = (*_LOOPBACK, settings.console_host.lower(), urlsplit(settings.console_url or "").hostname)
    try:
        name = urlsplit(f"//{request.headers.get('Host', '')}").hostname
    except ValueError:
        name = None
    if name is None or name not in ours:
        raise Rejection(
            ErrorCode.FORBIDDEN,
            "This server does not answer to that host name.",
            "Set VOICE_AGENT_CONSOLE_URL to it.",
        )


def check_origin(request: web.Request, *, needed: bool) -> None:
    """A browser says where a request comes from. Another port of this host is another site too."""
    origin = request.headers.get("Origin")
    ours = (f"http://{request.host}", f"https://{request.host}", request.app[SETTINGS].console_url)
    foreign = request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none")
    if foreign or (origin not in ours if origin else needed):
        raise Rejection(
            ErrorCode.FORBIDDEN, "The request comes from another site.", "Use a bearer token there."
        )


async def credential_of(request: web.Request) -> Credential | None:
    if "Authorization" in request.headers:
        scheme, _, secret = request.headers["Authorization"].partition(" ")
        secret = secret.strip() if scheme.lower() == "bearer" else ""
        return await credentials.check(request.app[DATABASE], Kind.TOKEN, secret)
    secret, marked, _ = request.cookies.get(request.app[COOKIE], "").partition(NEEDS_KEY)
    key = browser_key(request) if marked else ""
    return await credentials.check(request.app[DATABASE], Kind.BROWSER, secret, key)


def browser_key(request: web.Request) -> str:
    key = request.headers.get(BROWSER_KEY_HEADER) or request.query.get(BROWSER_KEY, "")
    return key if key.isascii() else ""


async def admit(request: web.Request) -> Credential:
    if (credential := await credential_of(request)) is None:
        raise auth_failure(request, "The request has no valid token or sign-in.")
    if credential.kind is Kind.BROWSER:
        check_origin(request, needed=request.method != "GET")
    # Staff have a rate each, so that none can lock the owners out.
    request.app[RATES].take(credential.member_id if credential.actor.is_staff else credential.account_id)
    meant = request.headers.get(FOR_MEMBER_HEADER) or request.query.get(FOR_MEMBER)
    if meant and meant != str(credential.actor.member_id):
        raise Rejection(
            ErrorCode.UNAUTHENTICATED,
            "Someone else has signed in since this page was opened, so nothing was done.",
            "Reload it to go on as them, or sign in again.",
            {"WWW-Authenticate": "Bearer"},
        )
    return credential


def refuse_expiring_token(credential: Credential) -> None:
    if credential.kind is Kind.TOKEN and credential.expires_at:
        raise RefusedError(
            "A token that expires cannot make another, or a link, which would outlive it.", "Use the console."
        )


def console_url(request: web.Request) -> str:
    return request.app[SETTINGS].console_url or f"{request.scheme}://{request.host}"


def auth_failure(request: web.Request, cause: str) -> Rejection:
    """Failures have a rate of their own, so that nobody can use up an account's."""
    request.app[RATES].take(request.remote)
    remedy = "`voice-agent console` prints a sign-in link, and `voice-agent token create` a token."
    return Rejection(ErrorCode.UNAUTHENTICATED, cause, remedy, {"WWW-Authenticate": "Bearer"})


def is_secure(request: web.Request, settings: Settings) -> bool:
    """Whether the browser reached us over HTTPS, which a proxy in front ends."""
    return (request.headers.get("Origin") or settings.console_url or "").startswith("https:")
