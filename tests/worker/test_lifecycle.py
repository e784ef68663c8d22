"""A worker of its own: its health, its absence and its draining."""

import json
import signal

import aiohttp
import pytest

from policy.errors import UnavailableError
from tests.rig.fixtures import owner_of, registered
from tests.rig.owner import dialogue
from tests.rig.waiting import eventually
from voice_agent.client import talk
from voice_agent.runtime import loopback, processes


async def health(home):
    record = processes.find(home.settings.home, "worker")
    if record and record.port:
        async with aiohttp.request("GET", f"http://127.0.0.1:{record.port}/healthz") as answer:
            return answer.status, (await answer.json())["state"]
    return None


async def test_a_worker_that_cannot_register_is_not_healthy(home, livekit):
    home.variables |= livekit | {"LIVEKIT_API_SECRET": "wrong" * 8, "VOICE_AGENT_WORKER_PORT": "0"}
    worker = home.start("worker", "--no-start")

    await eventually(lambda: "failed to connect to livekit" in home.output("worker"), 120)

    assert await health(home) == (503, "connecting")
    assert "refuses the keys" in await home.fails("room-token")
    worker.terminate()
    assert await eventually(lambda: worker.poll() is not None)


async def test_an_owner_without_a_worker_is_told_and_served_once_one_comes_which_then_drains(
    home, livekit, models
):
    port = loopback.free_port()
    home.variables |= livekit | {"VOICE_AGENT_WORKER_PORT": str(port), "VOICE_AGENT_IDLE_SECONDS": "6"}
    runner = home.start("runner")
    async with owner_of(home, models) as owner:
        room_client, chat = await owner.enter(), []
        room_client.room.on("data_received", lambda packet: chat.append(json.loads(packet.data)["message"]))
        with pytest.raises(UnavailableError, match="no worker is registered"):
            await room_client.wait_for_agent(
                1, lambda: talk.was_dispatched(owner.livekit, owner.invited.room)
            )
        assert "no worker is registered" in (await eventually(lambda: chat))[0]

        worker = home.start("worker", "--no-start")
        await eventually(lambda: registered(home), 120)
        await eventually(lambda: room_client.said)
        assert processes.find(home.settings.home, "worker").port == port

        worker.send_signal(signal.SIGTERM)
        await eventually(lambda: "Draining 1" in home.output("worker"))
        assert await health(home) == (503, "draining")
        await owner.type("Still there?", "To the end.")
        stored = await owner.ended()

    assert dialogue(stored) == [("user", "Still there?"), ("agent", "To the end.")]
    assert stored.end_reason == "idle"
    runner.terminate()
    await eventually(lambda: None not in (worker.poll(), runner.poll()))
    assert (worker.returncode, runner.returncode) == (0, 0)
