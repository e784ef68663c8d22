"""What is given through the API may lead to public addresses only.

`check` and `check_host` refuse early and kindly. A name can resolve differently a moment later, so what holds
is `addresses_of`, which `public_clients` asks for each connection. The one exception is a server that the
operator's own account runs: see `is_own_server`.
"""

import asyncio
import contextlib
import re
import socket
from urllib.parse import urlsplit

from policy.errors import InvalidInputError, RefusedError
from policy.public_addresses import is_numeric, objection, on_own_network
from voice_agent.runtime.settings import checked_url

OPERATOR_CAN = "The operator can add it at the command line."
_LOOKUP_SECONDS = 5
_HOST_AND_PORT = re.compile(r"(?:\[(?P<bracketed>[0-9A-Fa-f:.]+)\]|(?P<plain>[\w.-]+))(?::\d{1,5})?")


class NotPublicError(RefusedError):
    """It names the kind of address only: which one an inner name has is not the asker's to learn."""

    def __init__(self, host: str, kind: str) -> None:
        super().__init__(
            f"{host} leads to {kind}, and what is given through the API may reach only public ones.",
            OPERATOR_CAN,
        )


async def check(url: str) -> None:
    """A name that does not resolve now is let through."""
    try:
        checked_url(url.strip(), ("http", "https"), "https://example.com/path")
    except ValueError as error:
        raise InvalidInputError(
            f"The URL is wrong: {error}.", "Only the operator, at the command line, adds anything else."
        ) from None
    await _check(urlsplit(url.strip()).hostname or "")


async def check_server(url: str, *, operators_account: bool) -> bool:
    """As `check`, but the operator's account may name a server on its own network. Returns whether this is one."""
    try:
        await check(url)
    except NotPublicError:
        if await is_own_server(urlsplit(url.strip()).hostname or "", operators_account=operators_account):
            return True
        raise
    return False


async def is_own_server(host: str, *, operators_account: bool) -> bool:
    """Whether the operator's account names a host that is on this machine or its home network, and nowhere else.

    A public server never is, so that neither its redirects nor a change of its DNS can lead inside.
    """
    if operators_account:
        with contextlib.suppress(OSError, NotPublicError):
            found = await asyncio.wait_for(addresses_of(host, own_network=True), _LOOKUP_SECONDS)
            return all(objection(one) and on_own_network(one) for one in found)
    return False


async def check_host(host: str) -> None:
    """For a SIP trunk's address, with or without a port."""
    if not (parts := _HOST_AND_PORT.fullmatch(host.strip().removeprefix("sip:"))):
        raise InvalidInputError(
            "The address is not a host with an optional port.",
            "Write it like sip.example.com:5060, with an IPv6 address in brackets.",
        )
    await _check(parts["bracketed"] or parts["plain"])


async def addresses_of(host: str, *, own_network: bool = False) -> list[str]:
    """To connect to, in place of the name. NotPublicError unless all are public; OSError if there are none."""
    found = [host] if is_numeric(host) else await resolve(host)
    for address in found:
        require_public(host, address, own_network=own_network)
    return found


def require_public(host: str, address: str, *, own_network: bool = False) -> None:
    if (kind := objection(address)) and not (own_network and on_own_network(address)):
        raise NotPublicError(host, kind)


async def resolve(host: str) -> list[str]:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except ValueError:  # such as a label that is empty or too long
        raise socket.gaierror(socket.EAI_NONAME, "Not a host name") from None
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


async def _check(host: str) -> None:
    with contextlib.suppress(OSError):
        await asyncio.wait_for(addresses_of(host), _LOOKUP_SECONDS)
