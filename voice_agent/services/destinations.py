"""The owner's work on where notifications go."""

import asyncio
import contextlib
import itertools
import re
from collections.abc import Sequence
from datetime import time
from typing import NamedTuple
from uuid import UUID

from knowledge import accounts, destinations, lines, notifications
from knowledge.database import Database, Scope
from knowledge.destinations import USUAL_EVENTS, Destination, EventKind, Reach, Subscription
from knowledge.notifications import DeliveryStatus
from policy.errors import InvalidInputError, RefusedError, UnavailableError
from policy.public_addresses import is_numeric
from telephony import numbers
from voice_agent.notifications import recipients
from voice_agent.notifications.connections import require_reach
from voice_agent.notifications.forms import Form, Sms
from voice_agent.notifications.sending import Sender
from voice_agent.runtime import addresses, public_urls
from voice_agent.runtime.settings import Settings

_MOST = 20
_LOOKUP_SECONDS = 5


class Choices(NamedTuple):
    """What is None stays as it is, or gets its default."""

    name: str | None = None
    events: Sequence[EventKind] | None = None
    # Numbers or ids. Empty for all.
    lines: Sequence[str] | None = None
    # Like 18:00. Empty or `off` for no digest.
    digest_at: str | None = None


async def add(
    database: Database,
    settings: Settings,
    account_id: UUID,
    form: Form,
    choices: Choices | None = None,
    *,
    operator: bool,
) -> Destination:
    """It sends nothing."""
    # Only now, since Apprise takes long to import.
    from voice_agent.notifications.plugins import target_of  # noqa: PLC0415

    vault = addresses.vault(settings)
    async with database.account(account_id) as scope:
        own = await accounts.is_operator(scope)
        form = await _with_numbers(scope, form) if isinstance(form, Sms) else form
        target = target_of(await recipients.with_credentials(scope, vault, form), settings)
    reach = Reach.ANYWHERE if operator else Reach.HOME_NETWORK if own else Reach.PUBLIC
    if target.host and not operator:
        if await public_urls.is_own_server(target.host, operators_account=own):
            reach = Reach.OWN_NETWORK
        await _check_host(reach, target.host)
    async with database.account(account_id) as scope:
        if len(taken := {one.name for one in await destinations.every(scope)}) >= _MOST:
            raise RefusedError(f"An account has at most {_MOST} destinations.", "Remove one first.")
        names = itertools.chain(
            [target.service], (f"{target.service}-{place}" for place in itertools.count(2))
        )
        name = next(one for one in names if one not in taken)
        usual = Subscription(name=name, events=USUAL_EVENTS, lines=(), digest_at=None)
        wanted, sealed = await _chosen(scope, usual, choices or Choices()), vault.seal(form.model_dump_json())
        return await destinations.add(scope, wanted, target.service, target.shown, sealed, reach)


async def change(scope: Scope, which: UUID | str, choices: Choices) -> Destination:
    stored = await destinations.find(scope, which)
    return await destinations.change(scope, stored.id, await _chosen(scope, stored, choices))


async def remove(scope: Scope, which: UUID | str) -> Destination:
    stored = await destinations.find(scope, which)
    for line in await lines.every(scope):
        if line.options.caller_sms.through == stored.id:
            raise RefusedError(
                f"The line {line.number} sends its callers' SMS through {stored.name}.",
                "Change that first, with `voice-agent notify callers`.",
            )
    await destinations.remove(scope, stored)
    return stored


async def send_test(
    database: Database, settings: Settings, account_id: UUID, which: UUID | str
) -> Destination:
    """At once, and from this process. It raises with the cause if the service does not take it."""
    async with database.account(account_id) as scope:
        destination = await destinations.find(scope, which)
        delivery_id = await notifications.add_test(scope, destination.id)
    await Sender(database, settings).attempt(account_id, delivery_id, early=True)
    async with database.account(account_id) as scope:
        delivery = await notifications.get(scope, delivery_id)
        if delivery and delivery.status is not DeliveryStatus.SENT:
            raise UnavailableError(f"The test did not reach {destination.name}.", delivery.problem or "")
        return await destinations.find(scope, destination.id)


async def _chosen(scope: Scope, before: Subscription, given: Choices) -> Subscription:
    name = before.name if given.name is None else given.name.strip().lower()
    if not re.fullmatch(r"\w[\w .-]{0,31}", name):
        raise InvalidInputError(
            "A destination's name has up to 32 letters, digits, spaces, dots or dashes.", "Choose another."
        )
    return Subscription(
        name=name,
        events=before.events
        if given.events is None
        else tuple(one for one in EventKind if one in given.events),
        lines=before.lines
        if given.lines is None
        else tuple({await _line_id(scope, one): 0 for one in given.lines}),
        digest_at=before.digest_at if given.digest_at is None else _time_of_day(given.digest_at),
    )


async def _line_id(scope: Scope, given: str) -> UUID:
    try:
        line_id = UUID(given)
    except ValueError:
        return (await lines.find(scope, numbers.e164(given))).id
    return (await lines.get(scope, line_id)).id


def _time_of_day(given: str) -> time | None:
    if (given := given.strip().lower()) in ("", "off"):
        return None
    if not (found := re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(:00)?", given)):
        raise InvalidInputError("The digest's time is not a time of day.", "Write it like 18:00, or `off`.")
    return time(int(found[1]), int(found[2]))


async def _with_numbers(scope: Scope, form: Sms) -> Sms:
    if form.account and not form.key:
        raise InvalidInputError("Twilio's account SID needs its auth token.", "Give both, or neither.")
    carried = [line.number for line in await lines.every(scope) if line.options.carrier and not form.key]
    if not (sender := form.sender or next(iter(carried), "")):
        raise InvalidInputError(
            "An SMS needs a number at Twilio or Telnyx to come from.",
            "Add a line there, or give a number and its account's key.",
        )
    sender = numbers.e164(sender)
    return form.model_copy(update={"sender": sender, "to": numbers.e164(form.to, numbers.region_of(sender))})


async def _check_host(reach: Reach, host: str) -> None:
    """To refuse early and kindly. What holds is the check on each connection."""
    with contextlib.suppress(OSError):
        async with asyncio.timeout(_LOOKUP_SECONDS):
            found = [host] if is_numeric(host) else await public_urls.resolve(host)
        for address in found:
            require_reach(reach, host, address)
