"""This installation's way to LiveKit's telephony."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from knowledge.database import Database
from telephony.livekit_client import LiveKitClient, livekit_client
from telephony.trunks import SipApi
from voice_agent.conversation.invitation import dispatch_name
from voice_agent.runtime import addresses
from voice_agent.runtime.settings import Settings


async def sip_api_on(livekit: LiveKitClient, database: Database, settings: Settings) -> SipApi:
    return SipApi(livekit, addresses.vault(settings), await dispatch_name(database), settings.call_seconds)


@asynccontextmanager
async def sip_api(database: Database, settings: Settings) -> AsyncIterator[SipApi]:
    server = addresses.running_livekit(settings)
    async with livekit_client(server.url, server.key, server.secret) as livekit:
        yield await sip_api_on(livekit, database, settings)
