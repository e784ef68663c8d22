"""A worker of its own: its health, its absence and its draining."""

import json
import signal

import pytest

from policy.capacity import Full
from policy.errors import UnavailableError
from tests.rig.fixtures import health, owner_of, registered
from tests.rig.owner import dialogue
from tests.rig.phone import phone_of
from tests.rig.waiting import eventually
from voice_agent.client import talk
from voice_agent.language.phrases import ENGLISH
from voice_agent.runtime import loopback, processes


async def state(home):
    status, body = await health(home)
    return status, body["state"]


async def test_a_worker_that_cannot_register_is_not_healthy(home, livekit):
    home.variables |= livekit | {"LIVEKIT_API_SECRET": "wrong" * 8, "VOICE_AGENT_WORKER_PORT": "0"}
    worker = home.start("worker", "--no-start")

    await eventually(lambda: "failed to connect to livekit" in home.output("worker"), 120)

    assert await state(home) == (503, "connecting")
    assert "refuses the keys" in await home.fails("room-token")
    worker.terminate()
    assert await eventually(lambda: worker.poll() is not None)


async def test_an_owner_without_a_worker_is_told_and_served_once_one_comes_which_then_drains(
    home, livekit, models
):
    port = loopback.free_port()
    home.variables |= livekit | {"VOICE_AGENT_WORKER_PORT": str(port)}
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
        assert await state(home) == (503, "draining")
        runner.terminate()
        async with owner_of(home, models) as late:
            await late.enter()
            await eventually(lambda: late.room_client.over)
            refused = await late.stored()
            assert (late.room_client.problem, refused.end_reason) == (Full.DRAINING.problem, "no_worker")
            assert [error.message for error in refused.errors] == [Full.DRAINING.problem]
        await owner.type("Still there?", "To the end.")
        stored = await owner.hang_up()

    assert dialogue(stored) == [("user", "Still there?"), ("agent", "To the end.")]
    assert stored.end_reason == "hung_up"
    await eventually(lambda: None not in (worker.poll(), runner.poll()))
    assert (worker.returncode, runner.returncode) == (0, 0)


async def test_a_worker_that_is_interrupted_says_goodbye_to_its_caller(home, livekit):
    home.variables |= livekit | {"VOICE_AGENT_WORKER_PORT": "0"}
    worker = home.start("worker", "--no-start")
    await eventually(lambda: registered(home), 120)
    async with phone_of(home) as phone:
        await phone.call()

        worker.send_signal(signal.SIGINT)

        assert ((await phone.dropped()).end_reason, phone.heard[-1]) == ("shutdown", ENGLISH.goodbye)
    await eventually(lambda: worker.poll() is not None)
    assert "Traceback" not in home.output("worker")
