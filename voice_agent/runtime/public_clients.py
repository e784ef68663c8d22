"""HTTP clients that connect to public addresses only, or with `own_network` to the operator's own too.

The check sits where the socket is opened, below redirects and TLS: each hop passes it, and the certificate is
still checked against the name. No proxy is used, since a proxy would look the name up again by itself.
A refusal is raised as the library's own failure to connect, so that retries and fallbacks treat it as one.
"""

import asyncio
import socket
import ssl
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import aiohttp
import httpcore2
import httpx2
from aiohttp.abc import AbstractResolver, ResolveResult

from voice_agent.runtime import public_urls
from voice_agent.runtime.public_urls import NotPublicError

_USUAL_LIMITS = httpx2.Limits(max_connections=100, max_keepalive_connections=20)
# So that an address which never answers, as IPv6 on many networks, leaves time for the next.
_SECONDS_PER_ADDRESS = 2


class Transport(httpx2.AsyncHTTPTransport):
    """An httpx client that is given a transport takes no proxy from the environment."""

    def __init__(
        self,
        certificates: ssl.SSLContext,
        limits: httpx2.Limits = _USUAL_LIMITS,
        *,
        own_network: bool = False,
    ) -> None:
        super().__init__(verify=certificates)
        # httpx has no argument for httpcore's backend. Should it rename its pool, this fails and lets nothing by.
        del self._pool
        self._pool = httpcore2.AsyncConnectionPool(
            ssl_context=certificates,
            max_connections=limits.max_connections,
            max_keepalive_connections=limits.max_keepalive_connections,
            keepalive_expiry=limits.keepalive_expiry,
            network_backend=_Backend(own_network),
        )


def connector(*, own_network: bool = False, **options: Any) -> aiohttp.TCPConnector:
    """For an aiohttp session, which must have neither `trust_env` nor a proxy."""
    return aiohttp.TCPConnector(
        resolver=_Resolver(own_network), socket_factory=partial(_socket, own_network), **options
    )


def refusal_behind(error: BaseException | None) -> NotPublicError | None:
    """The refusal that a library has wrapped in errors of its own, if that is why it failed."""
    seen = set()
    while error is not None and id(error) not in seen:
        if isinstance(error, NotPublicError):
            return error
        seen.add(id(error))
        error = error.__cause__ or error.__context__
    return None


@dataclass
class _Backend(httpcore2.AsyncNetworkBackend):
    own_network: bool

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore2.AsyncNetworkStream:
        connect = httpcore2.AnyIOBackend().connect_tcp
        try:
            async with asyncio.timeout(timeout):
                *earlier, last = await public_urls.addresses_of(host, own_network=self.own_network)
                for address in earlier:
                    try:
                        return await connect(
                            address, port, _SECONDS_PER_ADDRESS, local_address, socket_options
                        )
                    except (httpcore2.ConnectError, httpcore2.ConnectTimeout):
                        continue
                return await connect(last, port, None, local_address, socket_options)
        except TimeoutError as error:
            raise httpcore2.ConnectTimeout from error
        except (NotPublicError, OSError) as error:
            raise httpcore2.ConnectError(str(error)) from error


@dataclass
class _Resolver(AbstractResolver):
    own_network: bool

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        try:
            found = await public_urls.addresses_of(host, own_network=self.own_network)
        except NotPublicError as error:
            raise PermissionError(str(error)) from error
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for address in found
        ]

    async def close(self) -> None:
        pass


def _socket(own_network: bool, target: aiohttp.AddrInfoType) -> socket.socket:
    """aiohttp does not ask its resolver about a host that is an address already."""
    family, kind, protocol, _, (address, *_) = target
    try:
        public_urls.require_public(str(address), str(address), own_network=own_network)
    except NotPublicError as error:
        raise PermissionError(str(error)) from error
    return socket.socket(family, kind, protocol)
