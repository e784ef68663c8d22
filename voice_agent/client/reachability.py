"""Whether a LiveKit server answers, asked before anything waits for it."""

import asyncio

import aiohttp
from livekit import api

from policy.errors import UnavailableError
from voice_agent.runtime.addresses import LiveKit


async def check_livekit(server: LiveKit) -> None:
    try:
        async with asyncio.timeout(5), api.LiveKitAPI(server.url, server.key, server.secret) as livekit:
            await livekit.room.list_rooms(api.ListRoomsRequest(names=["voice-agent-check"]))
    except (aiohttp.ClientError, api.TwirpError, TimeoutError) as error:
        if getattr(error, "status", None) in (401, 403):
            raise UnavailableError(
                f"LiveKit at {server.url} refuses the keys.", "Check LIVEKIT_API_KEY and LIVEKIT_API_SECRET."
            ) from None
        raise UnavailableError(
            f"LiveKit does not answer at {server.url}.", "Start it, or correct or unset LIVEKIT_URL."
        ) from None
