"""Keeps a send to the addresses that its destination may reach, and ends one that takes too long.

Apprise opens its own sockets, with smtplib and requests, and takes no hook for that. Python's audit event for a
connection has the address that a name led to at that moment, so a name that changes its answer gains nothing.
"""

import contextlib
import ipaddress
import socket
import sys
from contextvars import ContextVar
from functools import cache
from typing import Any

from knowledge.destinations import Reach
from policy.errors import RefusedError
from policy.public_addresses import on_home_network
from voice_agent.runtime import public_urls

_current: ContextVar["Connections | None"] = ContextVar("connections", default=None)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def require_reach(reach: Reach, host: str, address: str) -> None:
    if reach is not Reach.ANYWHERE and not (reach is Reach.HOME_NETWORK and on_home_network(address)):
        public_urls.require_public(host, address, own_network=reach is Reach.OWN_NETWORK)


class Connections:
    """Those of one send, which has a thread to itself."""

    def __init__(self, host: str | None, reach: Reach, *, loopback_only: bool) -> None:
        """Without a host, the service's own or the operator's is used, which may be behind a proxy."""
        self._host = host
        self._reach = reach
        self._loopback_only = loopback_only
        self._sockets: list[socket.socket] = []
        self._closed = False
        self.refusal: RefusedError | None = None

    def watch_this_thread(self) -> None:
        _install_hook()
        _current.set(self)

    def close(self) -> None:
        """From any thread. A read that waits then fails."""
        self._closed = True
        for one in self._sockets:
            with one, contextlib.suppress(OSError):
                one.shutdown(socket.SHUT_RDWR)

    def connecting(self, opened: socket.socket, address: str) -> None:
        if self._closed:
            raise TimeoutError
        try:
            if self._host:
                require_reach(self._reach, self._host, address)
            if self._loopback_only and not is_loopback(address):
                raise RefusedError("That would send a password without TLS.", "Add it again, with TLS.")
        except RefusedError as error:
            self.refusal = error
            raise PermissionError from None
        # TLS takes the socket itself over.
        self._sockets.append(opened.dup())


@cache
def _install_hook() -> None:
    sys.addaudithook(_audited)


def _audited(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in ("socket.connect", "open") or (connections := _current.get()) is None:
        return
    if event == "socket.connect":
        connections.connecting(arguments[0], str(arguments[1][0]))
    elif str(arguments[0]).endswith("netrc"):
        # requests would send the operator's passwords from there to a host that somebody else chose.
        raise PermissionError
