"""Ringing someone from a line into a room, on any way in."""

import asyncio
import contextlib
import re
from collections.abc import Callable
from uuid import UUID

from livekit import api

from knowledge import dials, line_states
from knowledge.database import Database, DatabaseAwayError
from knowledge.line_states import NO_GATEWAY, Status
from knowledge.sessions import EndReason
from policy.errors import RefusedError, VoiceAgentError
from policy.public_addresses import objection
from telephony import trunks
from telephony.leg import Leg, NotAnswered
from telephony.sip_probe import host_of
from telephony.trunks import SipApi

# For a gateway to take a request. It looks several times a second.
_TAKE_SECONDS = 5
# For it to have joined the room. No telephone begins to ring later than this.
_DIAL_SECONDS = 15
_STOP_SECONDS = 3
_LOOKUP_SECONDS = 5
_NOT_TAKEN = "No gateway placed the call. Run `voice-agent line check`."


async def dial(
    sip_client: SipApi,
    database: Database,
    leg: Leg,
    target: str,
    ring_seconds: float,
    dialled: Callable[[], None] = lambda: None,
) -> NotAnswered | None:
    """Rings a number or a `sip:` address, once, as `leg`. None if it was answered. Cancelling stops the ringing.

    `dialled` is called just before, unless the line turns out to be unable to dial.
    """
    way = _through_trunk if leg.line.options.trunk else _through_request
    answered = False
    try:
        failure = await way(sip_client, database, leg, target, ring_seconds, dialled)
        answered = failure is None
        return failure
    except VoiceAgentError as error:
        return NotAnswered(EndReason.TRUNK_FAILURE, str(error))
    finally:
        if not answered:
            await asyncio.shield(leg.drop())


async def _through_trunk(
    sip_client: SipApi,
    database: Database,
    leg: Leg,
    target: str,
    ring_seconds: float,
    dialled: Callable[[], None],
) -> NotAnswered | None:
    assert leg.line.options.trunk
    if address := re.match(r"sips?:([^@]+)@([^:;]+)", target):
        target, host = address.groups()
        if host.lower() != (leg.line.options.trunk.address or "").partition(":")[0].lower():
            raise RefusedError(
                "A trunk rings a sip: address only at its own host.", "Give a telephone number in its place."
            )
    if leg.line.options.trunk.public_only:
        await _refuse_if_private(host_of(leg.line.options.trunk))
    try:
        trunk_id = await trunks.outbound_trunk(sip_client, database, leg.line)
    except api.TwirpError:
        return NotAnswered(EndReason.TRUNK_FAILURE, "LiveKit does not list its trunks.")
    dialled()
    return await leg.dial(trunk_id, target, ring_seconds, sip_client.call_seconds)


async def _refuse_if_private(host: str) -> None:
    """Its name may lead elsewhere than when it was saved. One with only SRV records does not resolve here."""
    with contextlib.suppress(OSError):
        async with asyncio.timeout(_LOOKUP_SECONDS):
            found = await asyncio.get_running_loop().getaddrinfo(host, None)
        if kind := next(filter(None, (objection(str(address[0])) for *_, address in found)), None):
            raise RefusedError(
                f"The trunk's address leads to {kind}, and what is given through the API may reach only public ones.",
                "Give it another address.",
            )


async def _through_request(
    sip_client: SipApi,
    database: Database,
    leg: Leg,
    target: str,
    ring_seconds: float,
    dialled: Callable[[], None],
) -> NotAnswered | None:
    line, local = leg.line, leg.line.options.is_local
    request = dials.Request(
        line_id=line.id,
        room=leg.room_name,
        participant=leg.identity,
        target=target,
        ring_seconds=ring_seconds,
        call_seconds=sip_client.call_seconds,
        simulated=local,
    )
    async with database.account(line.account_id) as scope:
        if not local and (await line_states.of_lines(scope, [line]))[line.id].status is Status.NO_GATEWAY:
            return NotAnswered(EndReason.TRUNK_FAILURE, f"{NO_GATEWAY.cause} {NO_GATEWAY.remedy}")
        dial_id = await dials.ask(scope, request, ring_seconds if local else _DIAL_SECONDS)
    try:
        dialled()
        if not (local or await leg.until_present(_TAKE_SECONDS)):
            untaken = await _withdraw(database, line.account_id, dial_id, unless_taken=True)
            if untaken or not await leg.until_present(_DIAL_SECONDS - _TAKE_SECONDS):
                return NotAnswered(EndReason.TRUNK_FAILURE, _NOT_TAKEN)
        # A gateway keeps the time itself, from when it dials.
        return await leg.until_active(ring_seconds + (0 if local else _STOP_SECONDS))
    finally:
        # The greeting does not wait for Postgres: whoever answered has taken the request.
        if leg.status != "active":
            await asyncio.shield(_withdraw(database, line.account_id, dial_id))


async def _withdraw(
    database: Database, account_id: UUID, dial_id: UUID, *, unless_taken: bool = False
) -> bool:
    # Without Postgres no gateway can use the request either, and it soon expires.
    with contextlib.suppress(DatabaseAwayError, TimeoutError):
        async with asyncio.timeout(_STOP_SECONDS), database.account(account_id) as scope:
            return await dials.withdraw(scope, dial_id, unless_taken=unless_taken)
    return False
