"""The command line's part in calling someone back."""

import contextlib
from collections.abc import Sequence

from livekit import rtc

from policy.errors import UnavailableError
from voice_agent.client import script
from voice_agent.client.browser import Entrance
from voice_agent.client.microphones import PlayedMicrophone
from voice_agent.client.room_client import RoomClient
from voice_agent.client.steps import Play, Playable, Press, Type
from voice_agent.conversation import transfer_room
from voice_agent.runtime.progress import say

# A call's ticket lasts 20 seconds.
_WORKER_SECONDS = 25


async def live(client: RoomClient, entrance: Entrance, microphone: rtc.LocalAudioTrack) -> None:
    """Until the call is over. Being cancelled hangs up."""
    try:
        await _until_answered(client, entrance, microphone)
        if not client.over:
            say("They have answered. Ctrl-C hangs up.")
        await client.until(lambda: client.over, None)
    finally:
        await client.leave()


async def scripted(client: RoomClient, entrance: Entrance, steps: Sequence[Playable]) -> None:
    async def do(step: Play | Press | Type) -> None:
        if isinstance(step, Play):
            await microphone.play(step.samples)

    async with contextlib.aclosing(PlayedMicrophone()) as microphone:
        try:
            await _until_answered(client, entrance, microphone.track)
            await script.play(client, steps, do)
        finally:
            await client.leave()


async def _until_answered(client: RoomClient, entrance: Entrance, microphone: rtc.LocalAudioTrack) -> None:
    await client.enter(entrance.url, entrance.token, microphone)
    if not await client.until(lambda: client.over or transfer_room.READY in client.agent, _WORKER_SECONDS):
        raise UnavailableError(
            "Nothing was dialled, since no worker took the call.", "Run `voice-agent doctor`."
        )
    await client.until(lambda: client.over or transfer_room.ANSWERED in client.agent, None)
