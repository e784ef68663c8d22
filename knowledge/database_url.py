"""Turns a URL as hosts give it out, written for libpq or an ORM, into one that asyncpg reads.

asyncpg sends each parameter that it does not know to the server as a setting. Postgres refuses that, and a host's
proxy may drop it, and with it whatever protection it asked for.
"""

import os
import ssl
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, quote, urlencode

from policy.errors import InvalidInputError

_TUNING_FOR_OTHER_CLIENTS = {
    *("keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count", "tcp_user_timeout"),
    *("client_encoding", "fallback_application_name", "load_balance_hosts", "sslcompression"),
    *(
        "pgbouncer",
        "connection_limit",
        "pool_timeout",
        "socket_timeout",
        "uselibpqcompat",
        "supa",
        "workaround",
    ),
    *("statement_cache_size", "prepared_statement_cache_size"),
}
# Demands that asyncpg cannot meet, each with the values at which it demands nothing.
_UNSUPPORTED = {
    "gssencmode": ("disable", "prefer"),
    "gssdelegation": ("0",),
    "sslcertmode": ("allow",),
    "sslsni": ("1",),
    "schema": ("public",),
    "hostaddr": (),
    "replication": (),
    "require_auth": (),
    "requirepeer": (),
    "requiressl": ("0",),
}
_TLS_FILES = ("sslrootcert", "sslcert", "sslkey", "sslcrl")
# asyncpg applies these only to a TLS context that it makes itself.
_TLS_DETAILS = {
    "sslcert",
    "sslkey",
    "sslcrl",
    "sslpassword",
    "ssl_min_protocol_version",
    "ssl_max_protocol_version",
}
_TLS = {"sslmode", "sslnegotiation", "sslrootcert", *_TLS_DETAILS}
_MODES = ("disable", "allow", "prefer", "require", "verify-ca", "verify-full")


class Address(NamedTuple):
    dsn: str
    connect_seconds: int | None
    # Whether the server's certificate and name are verified against the authorities that this machine trusts.
    system_authorities: bool


def parse(url: str) -> Address:
    base, _, query = url.partition("?")
    try:
        given = dict(parse_qsl(query, strict_parsing=True))
    except ValueError:
        raise unreadable() from None
    parameters = {name: value for name, value in given.items() if name not in _TUNING_FOR_OTHER_CLIENTS}
    parameters.setdefault("application_name", "voice-agent")
    seconds = parameters.pop("connect_timeout", "0")
    if not seconds.isdecimal():
        raise _wrong("connect_timeout", "a number of seconds")
    system_authorities = _settle_tls(parameters)
    for name in list(parameters):
        if name in _UNSUPPORTED or (name.startswith("ssl") and name not in _TLS):
            if parameters.pop(name) not in _UNSUPPORTED.get(name, ()):
                raise InvalidInputError(
                    f"DATABASE_URL sets {name}, which cannot be honoured.",
                    "Take it out. To be sure of the server, use sslmode=verify-full.",
                )
        elif name in _TLS_FILES and not os.access(parameters[name], os.R_OK):
            raise _wrong(name, "a file that can be read")
    return Address(
        f"{base}?{urlencode(parameters, quote_via=quote)}", int(seconds) or None, system_authorities
    )


def unreadable() -> InvalidInputError:
    return InvalidInputError(
        "DATABASE_URL cannot be read as a Postgres address.",
        "Check its port and options, and percent-encode any of @ : / ? # in the password.",
    )


def _settle_tls(parameters: dict[str, str]) -> bool:
    """Leaves only what asyncpg knows, and returns whether it needs the system's authorities."""
    if alias := parameters.pop("ssl", None):
        parameters.setdefault("sslmode", {"true": "require", "false": "disable"}.get(alias, alias))
    mode = parameters.get("sslmode") or os.environ.get("PGSSLMODE") or "prefer"
    if mode not in _MODES:
        raise _wrong("sslmode", f"one of {', '.join(_MODES)}")
    binding = parameters.pop("channel_binding", None) or os.environ.get("PGCHANNELBINDING") or "prefer"
    if binding not in ("disable", "prefer", "require"):
        raise _wrong("channel_binding", "one of disable, prefer, require")
    authority = parameters.get("sslrootcert") or os.environ.get("PGSSLROOTCERT")
    # asyncpg has no channel binding. Verifying the server's certificate and name keeps out the same impostor.
    if binding == "require" or authority == "system":
        if mode == "disable":
            demand = "channel_binding=require" if binding == "require" else "sslrootcert=system"
            raise InvalidInputError(
                f"{demand} needs TLS, which sslmode=disable turns off.", "Take one of them out."
            )
        mode = parameters["sslmode"] = "verify-full"
    has_own = authority != "system" and (authority or _has_default_authority())
    if mode != "verify-full" or has_own:
        return False
    parameters.pop("sslrootcert", None)
    if not any(
        name in parameters or f"PG{name.replace('_', '').upper()}" in os.environ for name in _TLS_DETAILS
    ):
        return True
    parameters["sslrootcert"] = ssl.get_default_verify_paths().cafile or ""
    return False


def _has_default_authority() -> bool:
    try:
        return (Path.home() / ".postgresql" / "root.crt").exists()
    except (RuntimeError, OSError):
        return False


def _wrong(name: str, expected: str) -> InvalidInputError:
    return InvalidInputError(f"In DATABASE_URL, {name} is not {expected}.", "Correct it.")
