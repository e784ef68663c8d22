"""A conversation as the owner, from the invitation to the stored record."""

import asyncio
import contextlib
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple
from uuid import UUID

from livekit import api, rtc

from knowledge.agents import Agent
from knowledge.database import Database, DatabaseAwayError
from knowledge.journal import transcripts
from knowledge.journal.recovery import recover
from knowledge.sessions import EndReason
from policy.channels import Channel
from policy.errors import NotFoundError
from voice_agent.client import script
from voice_agent.client.microphones import PlayedMicrophone
from voice_agent.client.room_client import RoomClient
from voice_agent.client.steps import Play, Playable, Press, Type
from voice_agent.conversation.invitation import ENDED, Invitation
from voice_agent.runtime.addresses import LiveKit
from voice_agent.runtime.settings import Settings

_STORED_SECONDS = 20


class Outcome(NamedTuple):
    session_id: UUID
    end_reason: EndReason | None
    conversation: object
    problem: str | None


async def scripted(
    room_client: RoomClient,
    invited: Invitation,
    livekit: LiveKit,
    steps: Sequence[Playable],
    settings: Settings,
) -> None:
    async def do(step: Play | Press | Type) -> None:
        if isinstance(step, Type):
            await room_client.type(step.text)
        elif isinstance(step, Play):
            await microphone.play(step.samples)

    async with contextlib.aclosing(PlayedMicrophone()) as microphone:
        try:
            await arrive(room_client, invited, livekit, microphone.track, settings)
            await script.play(room_client, steps, do)
        finally:
            await room_client.hang_up()


async def live(
    room_client: RoomClient,
    invited: Invitation,
    livekit: LiveKit,
    microphone: rtc.LocalAudioTrack,
    settings: Settings,
) -> None:
    """Until the agent ends it. Being cancelled hangs up."""
    try:
        await arrive(room_client, invited, livekit, microphone, settings)
        await room_client.until(lambda: room_client.over, None)
    finally:
        await room_client.hang_up()


async def outcome(
    room_client: RoomClient, invited: Invitation, database: Database, agent: Agent, settings: Settings
) -> Outcome:
    """The conversation as it is stored. While Postgres is away, it is what this client heard."""
    if record := await stored(database, agent, invited.session_id, settings):
        problem = room_client.problem
        if record.end_reason in (EndReason.LOST, EndReason.SHUTDOWN):
            problem = f"The agent's process ended in mid-session. See {settings.home.log('worker')}."
        return Outcome(record.session_id, record.end_reason, record, problem)
    heard = {
        "session_id": invited.session_id,
        "channel": Channel.OWNER_VOICE,
        "end_reason": room_client.agent.get(ENDED),
        "turns": [{"role": said.role, "text": said.text, "interrupted": False} for said in room_client.said],
        "tool_events": [],
        "stored": False,
    }
    return Outcome(invited.session_id, None, heard, room_client.problem)


async def stored(
    database: Database, agent: Agent, session_id: UUID, settings: Settings
) -> transcripts.Conversation | None:
    """The session once its end is stored, else as far as it is; None if it never began or Postgres is away."""
    conversation = None
    with contextlib.suppress(TimeoutError, DatabaseAwayError, NotFoundError):
        async with asyncio.timeout(_STORED_SECONDS):
            while conversation is None or conversation.end_reason is None:
                await asyncio.sleep(0.1)
                await recover(database, settings.home.spool, settings.lost_seconds)
                async with database.account(agent.account_id) as scope:
                    conversation = await transcripts.conversation(scope, session_id)
    return conversation


async def arrive(
    room_client: RoomClient,
    invited: Invitation,
    livekit: LiveKit,
    microphone: rtc.LocalAudioTrack,
    settings: Settings,
) -> None:
    await room_client.enter(invited.url, invited.token, microphone)
    await room_client.wait_for_agent(
        settings.agent_wait_seconds, partial(was_dispatched, livekit, invited.room)
    )


async def was_dispatched(server: LiveKit, room: str) -> bool:
    async with api.LiveKitAPI(server.url, server.key, server.secret) as livekit:
        return any(dispatch.state.jobs for dispatch in await livekit.agent_dispatch.list_dispatch(room))
