"""The owner's way into a live call from the console: when it rings there, and to listen in."""

from datetime import UTC, datetime, timedelta
from uuid import UUID

import aiohttp
from livekit import api
from pydantic import BaseModel

from knowledge import audit, calls, transfers
from knowledge.calls import Call
from knowledge.database import Database, Scope
from knowledge.transfers import CONSOLE, Outcome, Way
from policy.consent import Status
from policy.errors import NotFoundError, RefusedError, UnavailableError
from policy.transfer_rules import LISTENERS_A_CALL
from telephony.livekit_client import livekit_client
from voice_agent.client.browser import Entrance
from voice_agent.conversation.transfer_room import LISTENER_ADDED
from voice_agent.language.phrases.transfers import tells_of_listening
from voice_agent.runtime import addresses
from voice_agent.runtime.settings import Settings

_TOKEN_LIFE = timedelta(minutes=1)


class RingingCall(BaseModel, frozen=True):
    """What the caller said of themselves is not here. The call's job tells that to whoever joins its room."""

    id: UUID
    session_id: UUID
    line_number: str
    number: str | None
    contact: str | None


async def ringing(scope: Scope) -> list[RingingCall]:
    """Asking shows their jobs that a console is open."""
    found = []
    for added in await transfers.waiting(scope, Way.CONSOLE):
        if not added.seen:
            await transfers.mark_seen(scope, added.id)
        call = await calls.get(scope, added.session_id)
        found.append(RingingCall(id=added.id, **call.model_dump(include=set(RingingCall.model_fields))))
    return found


async def join(database: Database, settings: Settings, account_id: UUID, transfer_id: UUID) -> Entrance:
    async with database.account(account_id) as scope:
        added = await transfers.admit(scope, transfer_id, identity := transfers.new_identity())
    if added is None:
        raise NotFoundError("No such call rings in this account's console.", "It may have been answered.")
    return entrance(settings, added.room, identity)


async def listen(database: Database, settings: Settings, account_id: UUID, session_id: UUID) -> Entrance:
    async with database.account(account_id) as scope:
        call = await calls.get(scope, session_id)
        await calls.lock(scope)
        refusal = _why_not_listen(call, await transfers.listeners(scope, session_id))
        decision = audit.Decision(
            kind=audit.Kind.JOIN,
            agent_id=call.agent_id,
            session_id=session_id,
            decision="refused" if refusal else "allowed",
            reason=f"the owner asked to listen in. {refusal.cause}"
            if refusal
            else "the owner listens in, with consent",
        )
        await audit.append(scope, decision)
        if not refusal:
            server = addresses.running_livekit(settings)
            added = await transfers.add(scope, session_id, Way.LISTENER, CONSOLE)
    if refusal:
        raise refusal
    try:
        async with livekit_client(server.url, server.key, server.secret) as livekit:
            await livekit.room.send_data(api.SendDataRequest(room=call.room, data=b"1", topic=LISTENER_ADDED))
    except (api.TwirpError, aiohttp.ClientError, TimeoutError):
        raise UnavailableError("LiveKit did not reach the call.", "Run `voice-agent doctor`.") from None
    return entrance(settings, added.room, added.participants[0])


def _why_not_listen(call: Call, listeners: int) -> RefusedError | None:
    if call.status != "in_progress":
        return RefusedError("That call is not going on.")
    if call.consent.status is not Status.GRANTED or not tells_of_listening(call.consent.wording):
        return RefusedError(
            "The other party has not agreed to your listening in.",
            "Turn it on with `voice-agent transfer listen-in on`, and have the line ask for consent (--consent ask).",
        )
    under_way = [one for one in call.transfers if one.ended_at is None]
    if any(one.way is not Way.LISTENER or one.outcome is Outcome.TOOK_OVER for one in under_way):
        return RefusedError("The caller is being put through, or talks with a person.")
    if listeners >= LISTENERS_A_CALL:
        return RefusedError(
            f"The call has its limit of {LISTENERS_A_CALL} listeners.", "Stop listening in another tab."
        )
    return None


def entrance(settings: Settings, room: str, identity: str) -> Entrance:
    server = addresses.running_livekit(settings)
    grants = api.VideoGrants(room_join=True, room=room, can_publish_sources=["microphone"])
    token = api.AccessToken(server.key, server.secret).with_identity(identity).with_grants(grants)
    return Entrance(
        url=settings.livekit_public_url or server.url,
        token=token.with_ttl(_TOKEN_LIFE).to_jwt(),
        room=room,
        issued_at=datetime.now(UTC),
    )
