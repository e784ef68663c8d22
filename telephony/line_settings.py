"""A line's settings, from what the owner gave."""

import base64
import ipaddress
import re
import secrets
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, get_args

from pydantic import ValidationError

from knowledge.lines import Credentials, Language, Options
from knowledge.text import storable
from policy.errors import InvalidInputError
from telephony import numbers

_HOST = re.compile(r"(?:[A-Za-z0-9][A-Za-z0-9.-]*|\[[0-9A-Fa-f:]+\])(?::(\d{1,5}))?")
_SIP_URI = re.compile(r"sips?:[\w.+-]+@[\w.:\[\]-]+(?:;[\w=.-]+)*")


def changed(number: str, options: Options, given: Mapping[str, Any], trunk: Mapping[str, Any]) -> Options:
    """What is None in `given` and `trunk` stays as it is."""
    fields: dict[str, Any] = options.model_dump() | {
        k: storable(v).strip() if isinstance(v, str) else v for k, v in given.items() if v is not None
    }
    if trunk_fields := {name: value for name, value in trunk.items() if value is not None}:
        fields["trunk"] = _checked_trunk((fields["trunk"] or {}) | trunk_fields)
    fields["language"] = re.split("[-_]", fields["language"].lower())[0]
    if fields["language"] not in (known := get_args(Language)):
        raise InvalidInputError(
            f"There are no phrases in {given['language']!r}.", f"Choose from: {', '.join(known)}."
        )
    if given.get("transfers") is not None:
        fields["transfers"] = _transfers(given["transfers"], number)
    fields["retention_days"] = fields["retention_days"] or None
    try:
        return Options.model_validate(fields)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        option = [part for part in first["loc"] if isinstance(part, str)][-1].replace("_", "-")
        raise InvalidInputError(
            f"The line's {option} is wrong: {first['msg']}.", "See `voice-agent line add --help`."
        ) from None


def with_webhook(credentials: Credentials, url: str, *, public_only: bool = False) -> Credentials:
    """An empty address removes it. The secret stays for as long as there is one."""
    if not url:
        return credentials.without_webhook()
    secret = credentials.webhook_secret or _webhook_secret()
    return credentials.model_copy(
        update={"webhook_url": url, "webhook_secret": secret, "webhook_public_only": public_only}
    )


def with_new_webhook_secret(credentials: Credentials) -> Credentials:
    if not credentials.webhook_url:
        raise InvalidInputError("This line has no webhook.", "Give it one, which comes with a new secret.")
    return credentials.model_copy(
        update={
            "webhook_secret": _webhook_secret(),
            "old_webhook_secret": credentials.webhook_secret,
            "old_webhook_secret_until": datetime.now(UTC) + timedelta(days=1),
        }
    )


def _webhook_secret() -> str:
    return f"whsec_{base64.b64encode(secrets.token_bytes(24)).decode()}"


def _checked_trunk(trunk: dict[str, Any]) -> dict[str, Any]:
    if trunk.get("address"):
        trunk["address"] = trunk["address"].strip().removeprefix("sip:")
        if not (host := _HOST.fullmatch(trunk["address"])) or int(host[1] or 1) > 65535:
            raise InvalidInputError(
                "The trunk's address is not HOST or HOST:PORT.", "Write it like sip.example.com."
            )
    for network in trunk.get("allowed_addresses", ()):
        try:
            ipaddress.ip_network(network, strict=False)
        except ValueError:
            raise InvalidInputError(
                f"{network!r} is not an address or a range.", "Write it like 192.0.2.0/24."
            ) from None
    if not (trunk.get("allowed_addresses") or trunk.get("inbound_username")):
        raise InvalidInputError(
            "Anyone who can reach the bridge could send this line calls, under any caller's number.",
            "Give --allow-address with your carrier's addresses, or --inbound-username.",
        )
    return trunk


def _transfers(given: Sequence[str], line: str) -> dict[str, str]:
    targets = {}
    for written in filter(None, given):
        name, separator, target = (part.strip() for part in written.partition("="))
        if not (separator and name and name.isprintable() and len(name) <= 80):
            raise InvalidInputError(
                f"{written!r} is not NAME=NUMBER.", "Write it like 'front desk=+12025550100'."
            )
        targets[name] = target if _SIP_URI.fullmatch(target) else numbers.to_dial(target, line)
    return targets
