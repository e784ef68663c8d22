"""Whether a carrier's SIP server answers: one OPTIONS request, which rings nobody."""

import re
import secrets
import socket
import ssl
from urllib.parse import urlsplit

from knowledge.lines import Trunk
from policy.errors import UnavailableError

_SECONDS = 3


def host_of(trunk: Trunk) -> str:
    return urlsplit(f"//{trunk.address}").hostname or ""


def probe(trunk: Trunk, at: str | None = None) -> int:
    """Its status code. Any answer shows that the path is open; credentials are not tried.

    `at` is the address to connect to, if the host was looked up already.
    """
    parts = urlsplit(f"//{trunk.address}")
    host, port = parts.hostname or "", parts.port or (5061 if trunk.transport == "tls" else 5060)
    kind = socket.SOCK_DGRAM if trunk.transport == "udp" else socket.SOCK_STREAM
    try:
        family, *_, address = socket.getaddrinfo(at or host, port, type=kind)[0]
    except (OSError, UnicodeError):
        raise UnavailableError(
            f"{host} has no address in DNS.", "Check the address for calls out (--trunk-address)."
        ) from None
    try:
        with socket.socket(family, kind) as plain:
            plain.settimeout(_SECONDS)
            plain.connect(address)
            tls = trunk.transport == "tls"
            with (
                ssl.create_default_context().wrap_socket(plain, server_hostname=host)
                if tls
                else plain as wire
            ):
                wire.sendall(_options(trunk, *wire.getsockname()[:2]))
                answer = re.match(rb"SIP/2\.0 (\d{3})", wire.recv(4096))
    except OSError as error:
        raise UnavailableError(
            f"{host}:{port} does not answer over {trunk.transport} ({error.strerror or 'timed out'}).",
            "Check the address, the transport and your firewall. Some carriers ignore addresses that they do not know.",
        ) from None
    if answer is None:
        raise UnavailableError(
            f"{host}:{port} does not speak SIP.", "Check the address for calls out (--trunk-address)."
        )
    return int(answer[1])


def _options(trunk: Trunk, own_host: str, own_port: int) -> bytes:
    token, own = secrets.token_hex(8), f"[{own_host}]" if ":" in own_host else own_host
    lines = (
        f"OPTIONS sip:{trunk.address} SIP/2.0",
        f"Via: SIP/2.0/{trunk.transport.upper()} {own}:{own_port};rport;branch=z9hG4bK{token}",
        "Max-Forwards: 70",
        f"From: <sip:check@{own}>;tag={token}",
        f"To: <sip:{trunk.address}>",
        f"Call-ID: {token}",
        "CSeq: 1 OPTIONS",
        "Content-Length: 0",
    )
    return ("\r\n".join(lines) + "\r\n\r\n").encode()
