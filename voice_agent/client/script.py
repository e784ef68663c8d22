"""Plays a scripted client's steps in its room."""

import time
from collections.abc import Awaitable, Callable, Sequence

from voice_agent.client.room_client import RoomClient
from voice_agent.client.steps import Over, Play, Playable, Press, Type


async def play(
    room_client: RoomClient, steps: Sequence[Playable], do: Callable[[Play | Press | Type], Awaitable[None]]
) -> None:
    """Each once the agent has finished, but for those that talk over it. None is played after it has left."""
    began = 0.0
    for step in steps:
        if not isinstance(step, Over):
            await room_client.wait_for_answer(began)
        elif spoke_at := await room_client.wait_for_speech(began):
            await room_client.until(lambda: room_client.over, spoke_at + step.seconds - time.monotonic())
        if room_client.over:
            return
        began = time.monotonic()
        await do(step.clip if isinstance(step, Over) else step)
    await room_client.wait_for_answer(began)
