"""What a browser needs in a room: a way in as the owner or as a caller, and a voice for a caller who types."""

import secrets
from datetime import UTC, datetime, timedelta
from uuid import UUID

from livekit import api
from pydantic import BaseModel, Field

from knowledge import agents, calls, lines, session_costs
from knowledge.agents import Agent
from knowledge.database import Database
from knowledge.fleet import lifecycle
from knowledge.journal import rooms
from knowledge.journal.entries import Usage
from knowledge.model_choices import Stage
from policy.errors import RefusedError, UnavailableError, VoiceAgentError
from telephony import numbers
from voice_agent.client import steps
from voice_agent.client.microphones import SAMPLE_RATE
from voice_agent.client.reachability import check_livekit
from voice_agent.client.telephone import check_caller
from voice_agent.conversation.invitation import invite
from voice_agent.conversation.sip_api import sip_api
from voice_agent.gateway.participant import leg_token
from voice_agent.models import paid_use
from voice_agent.models.keys import Keys
from voice_agent.models.selection import for_the_phone, label_without_url
from voice_agent.runtime import addresses, audio
from voice_agent.runtime.addresses import LiveKit
from voice_agent.runtime.settings import Settings

# To join in. LiveKit renews the token of whoever is in the room.
_CALL_TOKEN_LIFE = timedelta(minutes=1)


class Entrance(BaseModel, frozen=True):
    url: str = Field(description="Of LiveKit, as a browser reaches it.")
    token: str = Field(repr=False, description="For this one room, which has one session.")
    room: str
    issued_at: datetime


async def as_owner(database: Database, settings: Settings, agent: Agent) -> Entrance:
    livekit = await _ready_for(database, settings, agent.account_id, agent.id)
    invited = await invite(database, livekit, agent, settings)
    return _entrance(settings, livekit, invited.token, invited.room)


async def as_caller(
    database: Database, settings: Settings, account_id: UUID, to: str, caller: str
) -> Entrance:
    """The token cannot make a second call, since no two sessions have the same room."""
    async with database.account(account_id) as scope:
        line = await lines.find(scope, numbers.e164(to))
    check_caller(caller, line)
    livekit = await _ready_for(database, settings, account_id, line.agent_id)
    async with sip_api(database, settings) as sip_client:
        configuration = sip_client.room_for(line)
    room = f"call-{secrets.token_hex(16)}"
    grants = api.VideoGrants(
        room_join=True, room=room, can_publish_sources=["microphone"], can_update_own_metadata=False
    )
    # Active from the start, so that its holder needs no right to change what the leg says of itself.
    token = leg_token(livekit, f"sip_{secrets.token_hex(8)}", caller, line.number, "active")
    token = token.with_grants(grants).with_room_config(configuration).with_ttl(_CALL_TOKEN_LIFE)
    return _entrance(settings, livekit, token.to_jwt(), room)


async def speech(database: Database, settings: Settings, account_id: UUID, room: str, text: str) -> bytes:
    """A WAV file, for the caller in this room to play. It is a cost of that call."""
    async with database.account(account_id) as scope:
        session_id = await rooms.session_in(scope, room)
        call = await calls.get(scope, session_id)
        if call.end_reason:
            raise RefusedError("That call is over.", "Call again.")
        language = (await lines.find(scope, call.line_number)).options.language
        keys, agent = await Keys.load(scope, settings), await agents.find(scope, call.agent_id)
        selection = for_the_phone(agent.models, keys, language)
        await paid_use.refuse_past_cap(scope, {Stage.TTS: selection[Stage.TTS]})
    # The line's own voice is known to be running, and nothing is started for a browser.
    voice = selection[Stage.TTS][0]
    used: list[Usage] = []
    try:
        said = await steps.synthesised(text, voice, keys, selection, used.append)
    except VoiceAgentError as error:
        raise UnavailableError(
            error.cause.replace(label_without_url(voice), "the voice's provider"), error.remedy
        ) from None
    finally:
        async with database.account(account_id) as scope:
            for request in used:
                await session_costs.add_caller_speech(scope, session_id, request)
    return audio.as_wav(said.samples, SAMPLE_RATE)


async def _ready_for(database: Database, settings: Settings, account_id: UUID, agent_id: UUID) -> LiveKit:
    async with database.account(account_id) as scope:
        await lifecycle.refuse_new(scope, agent_id, spoken=True)
    livekit = addresses.running_livekit(settings)
    await check_livekit(livekit)
    return livekit


def _entrance(settings: Settings, livekit: LiveKit, token: str, room: str) -> Entrance:
    url = settings.livekit_public_url or livekit.url
    return Entrance(url=url, token=token, room=room, issued_at=datetime.now(UTC))
