"""A line's settings, from what the owner gave."""

import base64
import ipaddress
import re
import secrets
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from pydantic import ValidationError

from knowledge.lines import Carrier, Credentials, Options
from knowledge.text import optional_name, storable
from policy import duplicates
from policy.errors import InvalidInputError
from telephony import destinations, numbers, registration_settings, transfer_lists
from telephony.carriers import setup

_HOST = re.compile(r"(?:[A-Za-z0-9][A-Za-z0-9.-]*|\[[0-9A-Fa-f:]+\])(?::(\d{1,5}))?")
_SIP_URI = re.compile(r"sips?:\*{0,2}[\w.+-]+@[\w.:\[\]-]+(?:;[\w=.-]+)*")
_LOCAL = {"trunk": None, "registration": None, "carrier": None}


def changed(
    number: str,
    options: Options,
    given: Mapping[str, Any],
    trunk: Mapping[str, Any],
    *,
    registration: Mapping[str, Any] = {},
    carrier: Mapping[str, Any] = {},
) -> Options:
    """What is None in the mappings stays as it is."""
    fields: dict[str, Any] = options.model_dump() | {
        k: storable(v).strip() if isinstance(v, str) else v for k, v in given.items() if v is not None
    }
    fields |= _way_in(options, _given(trunk), _given(registration), _given(carrier))
    codes = [fields["language"], *filter(str.strip, fields["other_languages"])]
    fields["language"], *fields["other_languages"] = dict.fromkeys(
        re.split("[-_]", storable(code).strip().lower())[0] for code in codes
    )
    if given.get("transfers") is not None:
        fields["transfers"] = _transfers(given["transfers"], number)
    if given.get("transfer_lists") is not None:
        fields["transfer_lists"] = transfer_lists.checked(given["transfer_lists"], number, options)
    if both := [
        name for name in fields["transfers"] if name.casefold() in map(str.casefold, fields["transfer_lists"])
    ]:
        raise InvalidInputError(
            f"The line has a transfer list named {both[0]!r} already.", "Choose another name."
        )
    fields["name"] = optional_name(fields["name"], "line")
    fields["retention_days"] = fields["retention_days"] or None
    try:
        new = Options.model_validate(fields)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        option = [part for part in first["loc"] if isinstance(part, str)][-1].replace("_", " ")
        raise InvalidInputError(
            f"The line's {option} is wrong: {first['msg']}.", "See `voice-agent line add --help`."
        ) from None
    # A line from before these rules keeps its targets until one of them is touched.
    if (new.transfers, new.countries, new.premium) != (options.transfers, options.countries, options.premium):
        for target in new.transfers.values():
            destinations.check(target, number, new)
    return new


def made_local(options: Options) -> Options:
    return options.model_copy(update=_LOCAL)


def with_webhook(credentials: Credentials, url: str, *, public_only: bool = False) -> Credentials:
    """An empty address removes it. The secret stays for as long as there is one."""
    if not url:
        return credentials.without_webhook().model_copy(update={"start_hook": credentials.start_hook})
    secret = credentials.webhook_secret or new_signing_secret()
    return credentials.model_copy(
        update={"webhook_url": url, "webhook_secret": secret, "webhook_public_only": public_only}
    )


def with_new_webhook_secret(credentials: Credentials) -> Credentials:
    if not credentials.webhook_url:
        raise InvalidInputError("This line has no webhook.", "Give it one, which comes with a new secret.")
    return credentials.model_copy(
        update={
            "webhook_secret": new_signing_secret(),
            "old_webhook_secret": credentials.webhook_secret,
            "old_webhook_secret_until": datetime.now(UTC) + timedelta(days=1),
        }
    )


def new_signing_secret() -> str:
    return f"whsec_{base64.b64encode(secrets.token_bytes(24)).decode()}"


def _given(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _way_in(
    old: Options, trunk: dict[str, Any], registration: dict[str, Any], carrier: dict[str, Any]
) -> dict[str, Any]:
    """The one that is given replaces any other."""
    if sum(map(bool, (trunk, registration, carrier))) > 1:
        raise InvalidInputError(
            "A line has one way in: a registration, a carrier or a trunk.", "Give the options of only one."
        )
    if trunk:
        return _LOCAL | {"trunk": _checked_trunk((old.trunk.model_dump() if old.trunk else {}) | trunk)}
    if registration:
        return _LOCAL | {"registration": registration_settings.changed(old.registration, registration)}
    if carrier:
        return _LOCAL | {"carrier": _checked_carrier(old.carrier, carrier)}
    return {}


def _checked_carrier(old: Carrier | None, given: dict[str, Any]) -> dict[str, Any]:
    given = {name: value.strip() for name, value in given.items()}
    name = given.get("name", old.name if old else "").lower()
    if name not in ("twilio", "telnyx"):
        raise InvalidInputError(
            "The line's carrier is missing or unknown.", "Choose Twilio or Telnyx (--carrier)."
        )
    # What one account calls the number means nothing in another.
    same = old and (old.name, old.account) == (name, given.get("account", old.account) or None)
    kept = old.model_dump(include=None if same else {"public_url"}) if old else {}
    fields = kept | given | {"name": name}
    fields["account"] = fields.get("account") or None
    if not fields.get("public_url"):
        raise InvalidInputError(
            f"{name.title()} needs the public URL at which it reaches this installation.",
            "Give the https:// address of your tunnel or proxy as the public URL (--public-url).",
        )
    if name == "twilio" and not fields["account"]:
        raise InvalidInputError(
            "Twilio needs the account's SID.", "Give the one that begins with AC (--carrier-account)."
        )
    if name == "telnyx" and fields["account"]:
        raise InvalidInputError(
            "Telnyx knows the account by its API key.", "Leave out the account SID (--carrier-account)."
        )
    return fields | {"public_url": setup.public_url(fields["public_url"])}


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
            "Give your carrier's addresses (--allow-address), or a username for calls in (--inbound-username).",
        )
    return trunk


def _transfers(given: Sequence[str], line: str) -> dict[str, str]:
    duplicates.check_names((one.partition("=")[0] for one in given if one), "transfers")
    targets = {}
    for written in filter(None, given):
        name, separator, target = (part.strip() for part in written.partition("="))
        if not (separator and name and name.isprintable() and len(name) <= 80):
            raise InvalidInputError(
                f"{written!r} is not NAME=NUMBER.", "Write it like 'front desk=+12025550100'."
            )
        targets[name] = target if _SIP_URI.fullmatch(target) else numbers.to_dial(target, line)
    return targets
