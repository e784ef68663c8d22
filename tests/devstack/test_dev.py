"""A home from nothing: the embedded Postgres, `dev`, `talk` and `stop`."""

import asyncio
import os
import re
import signal
import socket
import wave
from urllib.parse import urlsplit

import aiohttp
import asyncpg
import psutil
import pytest

from tests.rig.home import PROGRAM, UsedHome, survivors
from tests.rig.models import Calls
from tests.rig.owner import SPEECH
from tests.rig.providers.openai import KEY, OpenAI
from tests.rig.waiting import eventually
from voice_agent.devstack import postgres
from voice_agent.models.local import catalog
from voice_agent.runtime import audio, processes


async def test_commands_that_start_at_once_share_one_postgres_and_one_account(empty_home):
    installed = UsedHome(empty_home.folder, PROGRAM)
    await asyncio.gather(*(installed.json("memory", "add", f"Fact {n}.") for n in range(3)))

    url = (await empty_home.json("db", "url"))["url"]
    connection = await asyncpg.connect(url)
    assert await connection.fetchval("SELECT count(*) FROM accounts") == 1
    assert await connection.fetchval("SELECT count(*) FROM memories") == 3
    assert await connection.fetchval("SHOW listen_addresses") == "127.0.0.1"
    await connection.close()
    with pytest.raises(asyncpg.InvalidPasswordError):
        await asyncpg.connect(url.replace(urlsplit(url).password, "guess"))
    assert empty_home.root.stat().st_mode & 0o077 == 0


async def test_a_stale_lock_and_a_taken_port_do_not_keep_postgres_from_starting(empty_home):
    await empty_home.json("memory", "add", "Kept.")
    server = postgres.running(empty_home.settings.home)
    family = [server.process, *server.process.children()]
    for process in family:
        process.kill()
    await eventually(lambda: not survivors(family))
    lock = empty_home.root / "postgres" / "data" / "postmaster.pid"
    lock.write_text(lock.read_text().replace(str(server.process.pid), str(os.getpid()), 1))

    with socket.create_server(("127.0.0.1", server.port)):
        assert [memory["text"] for memory in await empty_home.json("memory", "list")] == ["Kept."]

    assert await empty_home.json("stop") == {"stopped": ["postgres"]}
    assert await empty_home.json("stop") == {"stopped": []}


@pytest.fixture
async def provider():
    async with OpenAI() as provider:
        yield provider


@pytest.mark.timeout(400)
async def test_with_only_a_key_for_openai_dev_serves_talk_restarts_what_dies_and_leaves_nothing_behind(
    empty_home, provider, livekit, tmp_path
):
    home = empty_home
    # A busy machine is not to decide whether recall is in time.
    home.variables |= provider.variables | {"VOICE_AGENT_RECALL_DEADLINE_MS": "2000"}
    dev = home.start("dev")
    await eventually(lambda: "Ready." in home.output("dev") or dev.poll() is not None, 200)
    assert "talk --say" in home.output("dev")
    assert "already running" in await home.fails("dev")
    status = await home.json("status")
    assert status["livekit_url"] != livekit["LIVEKIT_URL"]
    [link] = re.findall(rf"{status['console_url']}/sign-in#(\S+)", home.output("dev"))
    token = (await home.json("token", "create"))["token"]
    async with aiohttp.ClientSession(status["console_url"]) as http:
        assert (await http.post("/api/sign-in", json={"link": link})).status == 204
        assert (await http.get("/api/me", headers={"Authorization": f"Bearer {token}"})).status == 200
        await home.json("token", "revoke", "token")
        assert (await http.get("/api/me", headers={"Authorization": f"Bearer {token}"})).status == 401

    [runner] = status["running"]["runner"]
    os.kill(runner, signal.SIGKILL)
    await eventually(lambda: (again := processes.find(home.settings.home, "runner")) and again.pid != runner)

    audio.write_wav(tmp_path / "question.wav", SPEECH, 24000)
    memory = await home.json("memory", "add", "The file is in the drawer.")
    provider.transcripts.append("From the file.")
    provider.replies.extend([Calls("get_time"), "First answer.", "Second answer."])
    talked = await home.json("talk", "--type", "Typed.", "--audio", "question.wav", "--record", "heard.wav")
    assert [turn["text"] for turn in talked["turns"][1:]] == [
        "Typed.",
        "First answer.",
        "From the file.",
        "Second answer.",
    ]
    assert talked == await home.json("session", "show", talked["session_id"])
    assert (talked["channel"], talked["end_reason"]) == ("owner_voice", "hung_up")
    assert [(event["tool"], event["status"]) for event in talked["tool_events"]] == [("get_time", "ok")]
    assert talked["turns"][-1]["recalled"] == [memory["id"]]
    assert memory["text"] in provider.chats[-1]["messages"][-1]["content"]
    assert talked["errors"] == []
    served = {used["stage"]: used["model"] for used in talked["usage"]}
    assert served == {"stt": "gpt-transcribe", "llm": "gpt-6-luna", "tts": catalog.DEFAULTS["tts"]}
    with wave.open(str(tmp_path / "heard.wav")) as heard:
        assert heard.getnframes() > heard.getframerate()
    assert provider.keys == {KEY}
    assert (await home.json("doctor"))["ok"]
    await eventually(lambda: processes.find(home.settings.home, "gateway").port)
    async with aiohttp.ClientSession((await home.json("status"))["gateway_url"]) as http:
        assert {(await http.get(path)).status for path in ("/", "/healthz", "/api/openapi.json")} == {404}

    database = postgres.running(home.settings.home).process
    family = [*psutil.Process(dev.pid).children(recursive=True), database, *database.children()]
    listening = [
        held.laddr.ip
        for process in survivors(family)
        if process.uids().real == os.getuid()
        for held in process.net_connections("tcp")
        if held.status == psutil.CONN_LISTEN
    ]
    assert set(listening) == {"127.0.0.1"}
    dev.send_signal(signal.SIGINT)
    await eventually(lambda: dev.poll() is not None)
    assert (dev.returncode, survivors(family)) == (0, [])
    assert not [log for log in (home.root / "logs").iterdir() if KEY in log.read_text()]
