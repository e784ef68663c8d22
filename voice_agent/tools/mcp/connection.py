"""How a server is reached. Any part of that may hold a credential, so it is stored encrypted as a whole."""

import base64
import contextlib
import html
import json
import re
import shlex
from collections.abc import Iterable, Iterator
from typing import Self
from urllib.parse import parse_qsl, quote, quote_plus, unquote, urlsplit

from pydantic import BaseModel

from knowledge.mcp_servers import Auth, Server, Transport
from knowledge.secrets import Vault
from policy.errors import InvalidInputError, RefusedError, UnavailableError
from voice_agent.runtime.public_urls import OPERATOR_CAN
from voice_agent.runtime.settings import checked_url

HIDDEN = "[hidden]"
_SECRET_NAME = re.compile(r"key|token|secret|pass|auth|credential|cookie|signature", re.I)
_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_URL = re.compile(r"[a-z][a-z0-9+]*://\S+", re.I)
# As some hosts put a key in a URL's path.
_OPAQUE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w=-]{24,}")
_SHORTEST_SECRET = 4
# Fewer characters of Base64 would turn up in ordinary words.
_SHORTEST_ENCODED = 8
_OVER_HTTP = (Transport.HTTP, Transport.SSE)


class OAuthClient(BaseModel, frozen=True):
    """Registered by the owner, with a provider that does not register clients itself."""

    client_id: str
    client_secret: str | None = None
    issuer: str
    port: int


class Connection(BaseModel, frozen=True):
    transport: Transport
    url: str | None = None
    headers: dict[str, str] = {}
    command: tuple[str, ...] = ()
    env: dict[str, str] = {}
    cwd: str | None = None
    oauth: bool = False
    scopes: tuple[str, ...] = ()
    client: OAuthClient | None = None
    # Given through the API: no command, and public addresses only.
    public_only: bool = False
    # Or also those of this machine and its network, where the operator's own account said that it is.
    own_network: bool = False

    def __repr_args__(self) -> list[tuple[str, str]]:
        return [("address", self.address)]

    @classmethod
    def of(cls, server: Server, vault: Vault) -> Self:
        if (opened := vault.try_open(server.connection)) is None:
            raise UnavailableError(
                f"The server {server.name} was stored under another secret key.",
                "Set VOICE_AGENT_SECOND_SECRET_KEY to that one, or remove the server and add it again.",
            )
        return cls.model_validate_json(opened)

    def sealed(self, vault: Vault) -> bytes:
        return vault.seal(self.model_dump_json())

    @property
    def auth(self) -> Auth:
        if self.oauth:
            return Auth.OAUTH
        if any(value.lower().startswith("bearer ") for value in self.headers.values()):
            return Auth.BEARER
        return Auth.HEADER if self.headers else Auth.NONE

    @property
    def address(self) -> str:
        return scrubbed(self.url or shlex.join(self.command), self.credentials())

    def checked(self) -> Self:
        """InvalidInputError, which repeats no value, for a description that could never work."""
        if self.public_only and (self.command or self.transport is Transport.STDIO):
            raise RefusedError("A server that is a command cannot be added through the API.", OPERATOR_CAN)
        fits = self.transport is Transport.STDIO if self.command else self.transport in _OVER_HTTP
        if bool(self.url) == bool(self.command) or not fits:
            raise InvalidInputError(
                "A server has either a URL, over http or sse, or a command, over stdio.",
                "Give one of them (--url URL, or -- and the command).",
            )
        if self.command and (self.headers or self.oauth):
            raise InvalidInputError(
                "A command takes no headers and no OAuth.", "Give its key in a variable (--env NAME)."
            )
        if self.url and self.env:
            raise InvalidInputError(
                "A URL takes no environment.", "Give its key as a token or a header (--bearer, --header)."
            )
        try:
            if self.url:
                checked_url(self.url, ("http", "https"), "https://example.com/mcp")
        except ValueError as error:
            raise InvalidInputError(f"The URL is wrong: {error}.") from None
        for name, value in self.headers.items():
            if not (_HEADER_NAME.fullmatch(name) and value and value.isascii() and value.isprintable()):
                raise InvalidInputError(
                    "A header is empty, or holds a character that a header cannot.",
                    "Write it as 'Name: value'.",
                )
        if any("\0" in text for text in (*self.command, *self.env.values())) or not all(
            name and "=" not in name and name.isprintable() for name in self.env
        ):
            raise InvalidInputError(
                "The command or its environment holds a character that cannot be passed on."
            )
        return self

    def credentials(self) -> set[str]:
        """Every value here that may be one."""
        found = set(in_urls(self.url or ""))
        for name, value in (*self.headers.items(), *self.env.items()):
            # A folder or a short setting, such as a log level, would be missed in results.
            if _SECRET_NAME.search(name) or (len(value) >= 16 and not value.startswith(("/", "~", "."))):
                found |= {value, value.rpartition(" ")[2], *in_urls(value), *_in_basic(value)}
        for before, word in zip(self.command, self.command[1:], strict=False):
            if before.startswith("-") and "=" not in before and _SECRET_NAME.search(before):
                found.add(word)
            elif (pair := re.fullmatch(r"([\w-]+)[=:] ?(?:\w+ )?(\S+)", word)) and _SECRET_NAME.search(
                pair[1]
            ):
                found.add(pair[2])
            found.update(in_urls(word))
        if self.client and self.client.client_secret:
            found.add(self.client.client_secret)
        return {value for value in found if len(value) >= _SHORTEST_SECRET and not value.startswith("--")}


def transport_of(url: str | None) -> Transport:
    if url is None:
        return Transport.STDIO
    return Transport.SSE if url.partition("?")[0].rstrip("/").endswith("/sse") else Transport.HTTP


def scrubbed(text: str, credentials: Iterable[str]) -> str:
    forms = {form for credential in credentials for form in _forms(credential)}
    for form in sorted(forms, key=lambda form: (-len(form), form)):
        text = text.replace(form, HIDDEN)
    return text


def _forms(credential: str) -> Iterator[str]:
    """As a server may repeat it in a URL, a page, JSON or a dump of its request."""
    raw = credential.encode(errors="replace")
    yield from (credential, html.escape(credential), raw.hex(), raw.hex().upper())
    for in_url in (quote(raw), quote(raw, safe=""), quote_plus(raw)):
        yield from (in_url, re.sub("%..", lambda escape: escape[0].lower(), in_url))
    for only_ascii in (True, False):
        in_json = json.dumps(credential, ensure_ascii=only_ascii)[1:-1]
        yield from (in_json, in_json.replace("/", "\\/"))
    for encode in (base64.b64encode, base64.urlsafe_b64encode):
        # Within a longer text it has one of three spellings, without the characters that it shares with its neighbours.
        inner = [encode(bytes(at) + raw)[(4 * at + 2) // 3 : 4 * (at + len(raw)) // 3] for at in range(3)]
        for form in (encode(raw), encode(raw).rstrip(b"="), *inner):
            if len(form) >= _SHORTEST_ENCODED:
                yield form.decode()


def _in_basic(value: str) -> Iterator[str]:
    scheme, _, encoded = value.partition(" ")
    if scheme.lower() == "basic":
        with contextlib.suppress(ValueError):
            user, _, password = base64.b64decode(encoded).decode().partition(":")
            yield password or user


def in_urls(text: str) -> Iterator[str]:
    for url in _URL.findall(text):
        try:
            parts = urlsplit(url)
        except ValueError:
            continue
        if parts.password:
            yield from (parts.password, unquote(parts.password))
        yield from filter(_OPAQUE.fullmatch, [parts.username or "", *parts.path.split("/")])
        for name, value in parse_qsl(parts.query):
            if _SECRET_NAME.search(name) or _OPAQUE.fullmatch(value):
                yield value
