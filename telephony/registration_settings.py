"""A line's registration, from what the owner gave."""

import re
import ssl
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from knowledge.lines import Registration
from policy.errors import InvalidInputError
from telephony import sip_addresses

_CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----([^-]*)-----END CERTIFICATE-----")
# Who is asked for the password, and how well it is protected on the way.
_SERVER = {"user", "host", "port", "transport", "auth_username", "proxy", "authority"}


def changed(old: Registration | None, given: Mapping[str, Any]) -> dict[str, Any]:
    """Its fields. `given` has some of them, or an `address` for the user, the host and the port."""
    given = {name: value.strip() if isinstance(value, str) else value for name, value in given.items()}
    fields = old.model_dump() if old else {}
    transports = {given["transport"].lower()} if "transport" in given else set()
    if "address" in given:
        address = sip_addresses.account(given.pop("address"))
        # What was set for one server means nothing at another, and its proxy must not get the new password.
        if old and address.host != old.host:
            fields = {}
        elif old and address.user != old.user:
            fields["auth_username"] = None
        fields |= {"user": address.user, "host": address.host, "port": address.port}
        transports.add(address.transport)
    if given.get("proxy"):
        proxy = sip_addresses.proxy(given["proxy"])
        given["proxy"] = sip_addresses.host_and_port(proxy.host, proxy.port)
        transports.add(proxy.transport)
    fields |= given
    if "host" not in fields:
        raise InvalidInputError(
            "This line does not register anywhere yet.",
            "Give its SIP address (--register), like sip:620@fritz.box.",
        )
    if len(transports := transports - {None}) > 1:
        raise InvalidInputError(
            "The transport is given twice, and differently.",
            "Leave it out of the address, or choose the same.",
        )
    fields["transport"] = transports.pop() if transports else fields.get("transport", "udp")
    if given.get("authority"):
        fields["authority"] = _certificates(given["authority"], fields["transport"])
    if "%" in fields["user"] and not fields.get("auth_username"):
        fields["auth_username"] = unquote(fields["user"])
    if not re.fullmatch(r'[^\s"\\]*', name := fields.get("auth_username") or "") or not name.isprintable():
        raise InvalidInputError(
            "The user name for the password has a space, a quote or a backslash in it.", "Copy it again."
        )
    return fields | {name: fields.get(name) or None for name in ("auth_username", "proxy", "authority")}


def same_server(one: Registration | None, other: Registration) -> bool:
    return one is not None and one.model_dump(include=_SERVER) == other.model_dump(include=_SERVER)


def address_of(registration: Registration) -> str:
    return f"sip:{registration.user}@{sip_addresses.host_and_port(registration.host, registration.port)}"


def _certificates(text: str, transport: str) -> str:
    """The certificates alone: the options are not secret, and such a file may also hold a private key."""
    if transport != "tls":
        raise InvalidInputError(
            "An authority's certificate is used only with TLS.", "Choose the transport tls."
        )
    try:
        found = (f"{ssl.PEM_HEADER}\n{body}\n{ssl.PEM_FOOTER}" for body in _CERTIFICATE.findall(text))
        pem = "".join(ssl.DER_cert_to_PEM_cert(ssl.PEM_cert_to_DER_cert(one)) for one in found)
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=pem)
    except (ValueError, ssl.SSLError):
        raise InvalidInputError(
            "The authority's certificate cannot be read.",
            "Give it in PEM, which begins with -----BEGIN CERTIFICATE-----.",
        ) from None
    return pem
