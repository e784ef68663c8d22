"""How each service of a home is started, and how it shows that it is ready."""

import os
import sys
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import aiohttp
import psutil

from knowledge.model_choices import Stage
from voice_agent.devstack import livekit_server
from voice_agent.runtime import addresses, loopback
from voice_agent.runtime.processes import Running
from voice_agent.runtime.settings import Settings

# Without -P, a folder called `policy` or `knowledge` in the current one would be imported in place of ours.
_PYTHON = (sys.executable, "-P", "-m")


class Service(StrEnum):
    """In the order in which they start."""

    LIVEKIT = "livekit"
    MODELS = "models"
    WORKER = "worker"
    RUNNER = "runner"


class Launch(NamedTuple):
    command: Sequence[str | Path]
    environment: dict[str, str]
    port: int | None = None


def livekit(settings: Settings, program: Path) -> Launch:
    config, port = livekit_server.write_config(settings.home)
    keys = f'{addresses.LOCAL_LIVEKIT_KEY}: "{addresses.livekit_secret(settings.home)}"'
    # The server takes any of its settings from the environment, and none of the user's is meant for it.
    return Launch([program, "--config", config], {"PATH": os.defpath, "LIVEKIT_KEYS": keys}, port)


def models(settings: Settings, preload: Sequence[tuple[Stage, str]]) -> Launch:
    port = loopback.free_port()
    command = [*_PYTHON, "voice_agent.models.local", f"--port={port}", f"--cache={settings.cache}"]
    command += [f"--preload={stage}={model}" for stage, model in preload]
    token = {"VOICE_AGENT_LOCAL_MODELS_TOKEN": addresses.local_models_token(settings.home)}
    return Launch(command, os.environ | token, port)


def own(service: Service, settings: Settings, database_url: str) -> Launch:
    """The worker or the runner. Given DATABASE_URL, it leaves starting Postgres to its supervisor."""
    given = {
        "DATABASE_URL": database_url,
        "VOICE_AGENT_HOME": str(settings.home.root),
        "VOICE_AGENT_CACHE": str(settings.cache),
    }
    flags = ["--no-start"] if service is Service.WORKER else []
    return Launch([*_PYTHON, "voice_agent", service, *flags], os.environ | given)


async def is_ready(record: Running, settings: Settings) -> bool:
    if record.service == Service.RUNNER:
        return True
    if record.service == Service.LIVEKIT:
        return _listens(record)
    if record.port is None:
        return False
    if record.service == Service.MODELS:
        return await _answers(loopback.HOST, record.port, "/health")
    host = loopback.HOST if settings.worker_host in ("0.0.0.0", "") else settings.worker_host
    return await _answers(f"[{host}]" if ":" in host else host, record.port, "/healthz")


def _listens(record: Running) -> bool:
    # Asked of the process, since another home's server may be what answers on that port.
    try:
        server = psutil.Process(record.pid)
        family = [server, *server.children(recursive=True)]
        return any(
            held.status == psutil.CONN_LISTEN and held.laddr and held.laddr[1] == record.port
            for process in family
            for held in process.net_connections("tcp")
        )
    except psutil.Error:
        return False


async def _answers(host: str, port: int, path: str) -> bool:
    try:
        async with aiohttp.request(
            "GET", f"http://{host}:{port}{path}", timeout=aiohttp.ClientTimeout(5)
        ) as answer:
            return answer.status == 200
    except (aiohttp.ClientError, TimeoutError):
        return False
