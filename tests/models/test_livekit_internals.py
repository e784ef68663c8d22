"""Each test fails if an upgrade of livekit-agents changes the private name that it is about."""

import asyncio
import inspect
import ssl
import subprocess
import sys
import weakref
from contextlib import aclosing
from types import SimpleNamespace
from unittest.mock import Mock

import aiohttp
import pytest
from aiohttp import test_utils, web
from livekit.agents import AgentServer, APIConnectOptions, UserStateChangedEvent
from livekit.agents.ipc.job_proc_executor import ProcJobExecutor
from livekit.agents.ipc.proc_pool import ProcPool
from livekit.agents.utils import aio, http_context
from livekit.plugins import openai as openai_plugin

from tests.rig.waiting import eventually
from voice_agent.models import livekit_internals
from voice_agent.runtime import loopback


async def test_a_sessions_event_reaches_its_listener_and_is_then_let_go():
    session, heard = (
        livekit_internals.VoiceSession(vad=None, turn_handling={"turn_detection": "manual"}),
        [],
    )
    session.on("user_state_changed", lambda event: heard.append((event.new_state, weakref.ref(event))))

    session.emit("user_state_changed", UserStateChangedEvent(old_state="listening", new_state="speaking"))

    assert [(state, event()) for state, event in heard] == [("speaking", None)]


async def test_a_server_that_cannot_reach_livekit_is_known_to_be_connecting():
    server = AgentServer(
        ws_url=f"ws://127.0.0.1:{loopback.free_port()}", api_key="key", api_secret="secret" * 6
    )
    assert livekit_internals.is_connecting(server) is False

    # `run` would start job processes too.
    async with aiohttp.ClientSession() as server._http_session:
        server._closed = False
        connecting = asyncio.create_task(server._connection_task())
        await eventually(lambda: connecting.done() or livekit_internals.is_connecting(server))
        assert connecting.cancel()
        await asyncio.wait([connecting])


def test_a_servers_processes_are_known_with_their_jobs():
    server, idle, working = AgentServer(), Mock(ProcJobExecutor, pid=1), Mock(ProcJobExecutor, pid=2)
    idle.running_job, working.running_job.job.id = None, "job"
    server._proc_pool = Mock(ProcPool, processes=[idle, working])

    assert livekit_internals.job_processes(server) == {1: None, 2: "job"}
    assert "self._proc_pool = ipc.proc_pool.ProcPool(" in inspect.getsource(AgentServer.run)
    assert all(hasattr(ProcJobExecutor, name) for name in ("pid", "running_job"))
    assert hasattr(ProcPool, "processes")


async def test_a_servers_load_is_reported_on_demand():
    server = AgentServer(load_fnc=lambda: 0.25)
    # `run` would set these, and start job processes too.
    server._msg_chan, server._reserved_slots, server._previous_status = aio.Chan(), 0, None
    server._proc_pool, server._devmode = SimpleNamespace(processes=[]), False

    await livekit_internals.report_load(server)

    assert server._msg_chan.recv_nowait().update_worker.load == 0.25


async def test_once_the_certificates_are_loaded_a_plugins_session_does_not_read_them(monkeypatch):
    livekit_internals.load_certificates()
    monkeypatch.setattr(ssl, "create_default_context", lambda **_: pytest.fail("They were read again."))

    async with http_context.open() as session:
        assert not session.closed


async def test_a_recognisers_websocket_goes_through_the_session_that_it_was_given():
    senders = []

    async def refuse(request):
        senders.append(request.headers.get("Sender"))
        return web.Response(status=403)

    app = web.Application()
    app.router.add_get("/{path:.*}", refuse)
    async with (
        test_utils.TestServer(app) as server,
        aiohttp.ClientSession(headers={"Sender": "ours"}) as session,
    ):
        stt = openai_plugin.STT(base_url=str(server.make_url("/v1")), api_key="key", use_realtime=True)
        livekit_internals.use_for_websockets(stt, session)
        async with aclosing(stt), stt.stream(conn_options=APIConnectOptions(max_retry=0)):
            assert await eventually(lambda: senders) == ["ours"]


_FAILING_TO_CONNECT = """
import asyncio, logging, sys
from livekit import rtc
from voice_agent.models import livekit_internals
from voice_agent.runtime import environment

async def connect(url):
    try:
        await rtc.Room().connect(url, "token", rtc.RoomOptions(connect_timeout=0.1))
    except rtc.ConnectError:
        print("refused")
    # The library hands over its lines once a second.
    await asyncio.sleep(1.1)

logging.basicConfig(level=logging.INFO)
environment.configure_livekit_library()
livekit_internals.start_library_without_logs()
asyncio.run(connect(sys.argv[1]))
"""


@pytest.mark.slow
def test_the_native_library_still_answers_once_it_logs_nothing():
    url = f"ws://127.0.0.1:{loopback.free_port()}"
    done = subprocess.run(
        [sys.executable, "-c", _FAILING_TO_CONNECT, url], capture_output=True, text=True, check=True
    )
    assert (done.stdout, done.stderr) == ("refused\n", "")
