"""SIP addresses as people paste them. No error repeats one, since it may hold a password."""

import ipaddress
import re
import unicodedata
from typing import NamedTuple

from policy.errors import InvalidInputError

_TRANSPORTS = ("udp", "tcp", "tls")
_SCHEME = re.compile(r"(sips?):(?://)?", re.I)
_USER = re.compile(r"(?:[\w.!~*'()&=+$,/-]|%[0-9A-Fa-f]{2}){1,128}", re.A)
_HOST_AND_PORT = re.compile(r"(?:\[(?P<bracketed>[^]]*)\]|(?P<plain>[^:]*))(?::(?P<port>[0-9]{1,5}))?")
_NAME = re.compile(r"(?:[a-z0-9_](?:[a-z0-9_-]*[a-z0-9])?\.)*[a-z0-9](?:[a-z0-9-]*[a-z0-9])?")
_PASSWORD = re.compile(r"^[^@]*:.*@|[;?&]\w*(?:pass|pwd|secret)\w*=", re.I)


class SipAddress(NamedTuple):
    # As it stands in a URI, with its percent escapes. Empty for a server's address.
    user: str
    # An IPv6 address has no brackets.
    host: str
    port: int | None
    transport: str | None


def account(written: str) -> SipAddress:
    """USER@HOST[:PORT], with whatever a router's page or a softphone puts around it."""
    example = "Write it like sip:USER@HOST or sip:USER@HOST:5060."
    address = _parse(written, "The SIP address", example)
    if not address.user:
        raise InvalidInputError("The SIP address has no user name before an @.", example)
    return address


def proxy(written: str) -> SipAddress:
    example = "Write it like proxy.example.com or proxy.example.com:5060."
    address = _parse(written, "The proxy's address", example)
    if address.user:
        raise InvalidInputError("The proxy's address has a user name in it.", example)
    return address


def host_and_port(host: str, port: int | None) -> str:
    return (f"[{host}]" if ":" in host else host) + (f":{port}" if port else "")


def _parse(written: str, what: str, example: str) -> SipAddress:
    text = "".join(c for c in unicodedata.normalize("NFKC", written) if unicodedata.category(c) != "Cf")
    # Parameters may stand inside the brackets or after them, and a display name before them.
    text = re.sub(r"^[^<>@]*<([^<>]*)>", r"\1", text.strip()).strip(" \"'")
    scheme = _SCHEME.match(text)
    text = text[scheme.end() :].lstrip() if scheme else text
    if "://" in text:
        raise InvalidInputError(f"{what} is a URL of another kind.", example)
    if _PASSWORD.search(text):
        raise InvalidInputError(
            f"{what} has a password in it, where others could read it.",
            "Leave it out, and give the password by itself.",
        )
    user, _, server = text.rpartition("@")
    # Some providers' user names are e-mail addresses.
    user = user.replace("@", "%40").replace("#", "%23")
    if user and not _USER.fullmatch(user):
        raise InvalidInputError(f"{what} has a user name with a character that SIP does not allow.", example)
    server, *parameters = (part.strip().lower() for part in server.split(";"))
    try:
        host, port = _server(server.removesuffix("/"))
    except ValueError:
        raise InvalidInputError(f"{what} has no usable host or port.", example) from None
    secure = bool(scheme and scheme[1].lower() == "sips")
    return SipAddress(user, host, port, _transport(parameters, secure, what))


def _server(written: str) -> tuple[str, int | None]:
    if written.count(":") > 1 and "[" not in written:
        written = f"[{written}]"
    if not (parts := _HOST_AND_PORT.fullmatch(written)) or not 0 < int(parts["port"] or 1) < 65536:
        raise ValueError
    port = int(parts["port"]) if parts["port"] else None
    if parts["bracketed"] is not None:
        if (address := ipaddress.IPv6Address(parts["bracketed"])).scope_id:
            raise ValueError
        return str(address), port
    host = parts["plain"].removesuffix(".").encode("idna").decode()
    if host.replace(".", "").isdigit():
        return str(ipaddress.IPv4Address(host)), port
    if len(host) > 253 or not _NAME.fullmatch(host):
        raise ValueError
    return host, port


def _transport(parameters: list[str], secure: bool, what: str) -> str | None:
    named = next((one.removeprefix("transport=") for one in parameters if one.startswith("transport=")), None)
    if named not in (None, *_TRANSPORTS) or (secure and named == "udp"):
        raise InvalidInputError(
            f"{what} names a transport that cannot be used.", "Use sip: with udp, tcp or tls, or sips: alone."
        )
    return "tls" if secure else named
