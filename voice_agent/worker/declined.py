"""What becomes of the calls that this worker declines.

LiveKit offers a declined job to its other workers, and says nothing when the last declines too. So each of them looks
a moment later whether the room has an agent, and turns the call away if it has none.
"""

import asyncio
import logging

import aiohttp
from livekit import api

from knowledge.database import Database
from policy.capacity import Full
from policy.errors import VoiceAgentError
from telephony.livekit_client import LiveKitClient
from telephony.trunks import LINE_PREFIX
from voice_agent.conversation import unserved
from voice_agent.runtime.logs import describe
from voice_agent.runtime.settings import Settings

logger = logging.getLogger(__name__)

# For the other workers to answer, which takes each a few milliseconds unless it is very busy.
_OTHERS_SECONDS = 1
# For a caller who is still connecting.
_AGAIN_SECONDS, _LOOKS = 0.25, 20
_CLOSING_SECONDS = 5


class Declined:
    def __init__(self, settings: Settings, database: Database, livekit: LiveKitClient) -> None:
        self.turned_away = 0
        self._settings = settings
        self._database = database
        self._livekit = livekit
        self._following: set[asyncio.Task[None]] = set()

    def follow(self, room: str, metadata: str, why: Full) -> None:
        task = asyncio.create_task(self._follow(room, metadata, why))
        self._following.add(task)
        task.add_done_callback(self._following.discard)

    async def aclose(self) -> None:
        """Those who rang just before the worker left are still told."""
        if self._following:
            _, late = await asyncio.wait(self._following, timeout=_CLOSING_SECONDS)
            for task in late:
                task.cancel()

    async def _follow(self, room: str, metadata: str, why: Full) -> None:
        await asyncio.sleep(_OTHERS_SECONDS)
        try:
            if await self._turn_away(room, metadata, why.problem):
                self.turned_away += 1
                logger.warning("A call was turned away (%s)", why)
        except (api.TwirpError, aiohttp.ClientError, TimeoutError, VoiceAgentError) as error:
            # The room is gone when the caller has hung up, or another worker has turned them away.
            if getattr(error, "code", None) != api.TwirpErrorCode.NOT_FOUND:
                logger.warning("A declined call could not be turned away (%s)", describe(error))

    async def _turn_away(self, room: str, metadata: str, problem: str) -> bool:
        livekit, database, limits = self._livekit, self._database, self._settings.call_limits
        for _ in range(_LOOKS):
            dispatches = await livekit.agent_dispatch.list_dispatch(room)
            if not dispatches or any(dispatch.state.jobs for dispatch in dispatches):
                break
            if not metadata.startswith(LINE_PREFIX):
                return await unserved.turn_owner_away(livekit, database, room, metadata, problem)
            if await unserved.turn_caller_away(livekit, database, limits, room, metadata, problem):
                return True
            await asyncio.sleep(_AGAIN_SECONDS)
        return False
