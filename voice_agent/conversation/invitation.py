"""How an owner gets into a room with their agent, and what the two tell each other there."""

from dataclasses import dataclass, field
from datetime import timedelta
from uuid import UUID

from livekit import api

from knowledge import schema, sessions, usage
from knowledge.agents import Agent
from knowledge.database import Database
from knowledge.fleet import lifecycle
from knowledge.staging import Staging
from voice_agent.runtime.addresses import LiveKit
from voice_agent.runtime.settings import Settings

# Attributes of the agent's participant. Any client may read them; none has to.
SESSION = "voice_agent.session"
BUSY = "voice_agent.busy"
ENDED = "voice_agent.ended"
PROBLEM = "voice_agent.problem"
# An RPC of the agent's. Without it, leaving looks like a page reload, and the session waits.
HANG_UP = "voice_agent.hang_up"
CHAT_TOPIC = "lk.chat"

# The ticket must be used within minutes. The token lasts, so that a reload late in the session still works.
_TOKEN_LIFE = timedelta(hours=6)


@dataclass(frozen=True)
class Invitation:
    url: str
    token: str = field(repr=False)
    room: str
    session_id: UUID


async def dispatch_name(database: Database) -> str:
    async with database.operator() as scope:
        installation = await schema.installation_id(scope)
    return f"voice-agent-{installation.hex[:12]}"


async def invite(
    database: Database, livekit: LiveKit, agent: Agent, settings: Settings, staging: Staging | None = None
) -> Invitation:
    async with database.account(agent.account_id) as scope:
        await lifecycle.refuse_new(scope, agent.id, spoken=True)
        await usage.refuse_past(scope, settings.daily_tokens)
        session, ticket = await sessions.invite(scope, agent.id, settings.ticket_seconds, staging)
    room = api.RoomConfiguration(
        max_participants=1,
        departure_timeout=round(settings.reconnect_seconds) + 10,
        agents=[api.RoomAgentDispatch(agent_name=await dispatch_name(database), metadata=ticket)],
    )
    token = (
        api.AccessToken(livekit.key, livekit.secret)
        .with_identity(session.participant)
        .with_name("Owner")
        .with_ttl(_TOKEN_LIFE)
        .with_grants(api.VideoGrants(room_join=True, room=session.room))
        .with_room_config(room)
    )
    return Invitation(livekit.url, token.to_jwt(), session.room, session.id)
