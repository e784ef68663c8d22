"""What a change to a line may hold when it comes through the API, and so not from the operator."""

import asyncio
import contextlib
import re

from knowledge.lines import Options, Registration, Trunk
from policy.errors import InvalidInputError, RefusedError
from policy.public_addresses import is_numeric, on_home_network
from telephony import sip_addresses
from telephony.registration_settings import same_server
from voice_agent.runtime import public_urls
from voice_agent.services.line_changes import Change

_LOOKUP_SECONDS = 5


def with_reach(before: Options, after: Options, *, operator: bool, own_account: bool) -> Options:
    """A new address may lead as far as whoever gave it may. That is checked on each connection."""
    if (new := after.registration) and not same_server(before.registration, new):
        reach = {"public_only": not operator, "home_network": own_account and not operator}
        return after.model_copy(update={"registration": new.model_copy(update=reach)})
    if after.carrier and _has_new_url(before, after):
        carrier = after.carrier.model_copy(update={"public_only": not operator})
        return after.model_copy(update={"carrier": carrier})
    if after.trunk and after.trunk.address not in (None, "", (before.trunk or Trunk()).address):
        trunk = after.trunk.model_copy(update={"public_only": not operator})
        return after.model_copy(update={"trunk": trunk})
    return after


async def check(before: Options, after: Options, change: Change, own_account: bool) -> None:
    """Only what is new: a private address that the operator gave may stay."""
    if change.webhook:
        await public_urls.check(change.webhook)
    registration = after.registration
    for target in _targets(after) - _targets(before):
        if target.startswith("sip"):
            # A `maddr` parameter says where the request goes, whatever the host is.
            for host in re.findall(r"(?:@|;maddr=)([^;]*)", target, re.I):
                # Another extension of the router that the line is on.
                if not (own_account and registration and _is_at(registration, host)):
                    await public_urls.check_host(host)
    address = (after.trunk or Trunk()).address
    if address and address != (before.trunk or Trunk()).address:
        await public_urls.check_host(address)
    if registration and not same_server(before.registration, registration):
        await _check_registrar(registration)
    if after.carrier and _has_new_url(before, after):
        await public_urls.check(after.carrier.public_url)
        # Whoever answers at that URL tells the carrier whom to ring, at its account's expense.
        if "password" not in change.passwords:
            raise InvalidInputError("A new public URL needs the carrier's key.", "Give it with this change.")


def check_costs(number: str, before: Options, after: Options) -> None:
    """For a number that the operator has given to another account, and may be paying for."""
    if after.premium > before.premium or set(after.countries) - set(before.countries):
        raise RefusedError(
            f"The operator assigned {number}, and decides whether it dials premium numbers or other countries.",
            f"Ask the operator for `voice-agent line set {number}` with --premium or --country.",
        )


def check_dial_prefix(number: str, before: Options, after: Options, change: Change) -> None:
    """A prefix such as 00882 would make every dial a call abroad, on a SIP account that may be the operator's."""
    old, new = before.registration, after.registration
    if old and new and old.dial_prefix != new.dial_prefix and "password" not in change.passwords:
        raise RefusedError(
            f"The operator assigned {number}, so a new dial prefix needs the SIP account's password.",
            f"Give it with this change, or ask the operator for `voice-agent line set {number} --dial-prefix`.",
        )


def _targets(options: Options) -> set[str]:
    return {*options.transfers.values(), *(one for tried in options.transfer_lists.values() for one in tried)}


def _is_at(registration: Registration, host: str) -> bool:
    return host.lower() in [
        sip_addresses.host_and_port(registration.host, port) for port in (None, registration.port)
    ]


def _has_new_url(before: Options, after: Options) -> bool:
    old, new = (
        (one.carrier.name, one.carrier.public_url) if one.carrier else None for one in (before, after)
    )
    return old != new


async def _check_registrar(registration: Registration) -> None:
    """A name that does not resolve now is let through."""
    host = sip_addresses.proxy(registration.proxy).host if registration.proxy else registration.host
    with contextlib.suppress(OSError):
        async with asyncio.timeout(_LOOKUP_SECONDS):
            found = [host] if is_numeric(host) else await public_urls.resolve(host)
        for address in found:
            if not (registration.home_network and on_home_network(address)):
                public_urls.require_public(host, address)
