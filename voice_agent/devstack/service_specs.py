"""How each service of a home is started, and how it shows that it is ready."""

import json
import os
import shutil
import socket
import sys
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import aiohttp
import psutil

from knowledge.model_choices import Stage
from policy.errors import RefusedError, UnavailableError
from voice_agent.devstack import conda, livekit_server
from voice_agent.runtime import addresses, loopback
from voice_agent.runtime.processes import Running
from voice_agent.runtime.settings import Settings

# Without -P, a folder called `policy` or `knowledge` in the current one would be imported in place of ours.
_PYTHON = (sys.executable, "-P", "-m")


class Service(StrEnum):
    """In the order in which they start."""

    VALKEY = "valkey"
    LIVEKIT = "livekit"
    SIP = "sip"
    MODELS = "models"
    WORKER = "worker"
    RUNNER = "runner"
    CONSOLE = addresses.CONSOLE
    GATEWAY = "gateway"


# What a conversation needs. The bridge is started only when it is asked for.
USUAL = tuple(
    service for service in Service if service not in (Service.SIP, Service.CONSOLE, Service.GATEWAY)
)
SIP_PROGRAM = "livekit-sip"
NO_SIP = (
    f"{SIP_PROGRAM} is not on PATH: build it from github.com/livekit/sip, or try a line with `call simulate`."
)


class Launch(NamedTuple):
    command: Sequence[str | Path]
    environment: dict[str, str]
    port: int | None = None


async def install_valkey(cache: Path) -> Path:
    if on_path := shutil.which("valkey-server"):
        return Path(on_path)
    return (
        await conda.install(cache, "valkey", ["valkey-server >=8,<10"], "set LIVEKIT_URL")
        / "bin"
        / "valkey-server"
    )


def valkey(settings: Settings, program: Path) -> Launch:
    """LiveKit keeps its trunks here. Nothing is saved: they are made again from Postgres."""
    port, config = loopback.free_port(), settings.home.run / "valkey.conf"
    lines = [
        f"bind {loopback.HOST}",
        f"port {port}",
        'save ""',
        f"requirepass {addresses.valkey_password(settings.home)}",
    ]
    config.write_text("\n".join([*lines, "loglevel warning", ""]))
    return Launch([program, config], {"PATH": os.defpath, "LC_ALL": "C"}, port)


def sip_media_ports(settings: Settings) -> str:
    if settings.sip_media_ports is None:
        raise RefusedError(
            f"{SIP_PROGRAM} opens its audio ports on every interface, and cannot be told not to.",
            "Name the ports that it may open, as in VOICE_AGENT_SIP_MEDIA_PORTS=10000-10100, "
            "or use `line add --register`, which opens none that way.",
        )
    return settings.sip_media_ports


def sip(settings: Settings) -> Launch:
    media_ports = sip_media_ports(settings)
    if (program := shutil.which(SIP_PROGRAM)) is None:
        raise UnavailableError(NO_SIP)
    server, port = (
        addresses.running_livekit(settings),
        loopback.free_port(settings.sip_port, socket.SOCK_DGRAM),
    )
    config = {
        "redis": addresses.local_redis(settings.home),
        "sip_port": port,
        "rtp_port": media_ports,
        "listen_ip": loopback.HOST,
        "nat_1_to_1_ip": loopback.HOST,
        # A local model keeps every core busy, at which the bridge would refuse calls.
        "max_cpu_utilization": 1,
        # Its warnings can hold numbers and keyed digits.
        "logging": {"level": "error"},
    }
    environment = {
        "SIP_CONFIG_BODY": json.dumps(config),
        "LIVEKIT_WS_URL": server.url,
        "LIVEKIT_API_KEY": server.key,
        "LIVEKIT_API_SECRET": server.secret,
    }
    return Launch(
        [program],
        environment | {name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ},
        port,
    )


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


def python_service(service: Service, settings: Settings, database_url: str) -> Launch:
    """The worker, the runner, the console or the gateway."""
    given = settings.with_database(database_url).as_variables()
    flags = ["--no-start"] if service is Service.WORKER else []
    return Launch([*_PYTHON, "voice_agent", service, *flags], os.environ | given)


async def is_ready(record: Running, settings: Settings) -> bool:
    if record.service == Service.RUNNER:
        return True
    if record.service in (Service.VALKEY, Service.LIVEKIT, Service.SIP):
        return _listens(record)
    if record.port is None:
        return False
    if record.service == Service.GATEWAY:
        # It gives its port once it has its lines. That port is public, and so has no health check.
        return True
    if record.service == Service.MODELS:
        return await _answers(loopback.HOST, record.port, "/health")
    host = settings.console_host if record.service == Service.CONSOLE else settings.worker_host
    return await _answers(addresses.reached_at(host), record.port, "/healthz")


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
