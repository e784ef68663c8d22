"""Checks each part of an installation, and names the remedy for what is wrong."""

import os
import shutil
import socket
from collections.abc import AsyncIterator, Awaitable, Iterable
from enum import StrEnum
from pathlib import Path

import psutil
from pydantic import BaseModel

from knowledge import line_states, lines, mcp_servers, rotation, schema
from knowledge.agents import Agent
from knowledge.database import Database
from knowledge.model_choices import ModelChoice, Stage
from policy.errors import UnavailableError, VoiceAgentError
from voice_agent.client.reachability import check_livekit
from voice_agent.devstack import livekit_server, service_specs
from voice_agent.devstack.service_specs import Service
from voice_agent.models import openai_models
from voice_agent.models.keys import OPENAI, Keys
from voice_agent.models.local import catalog
from voice_agent.models.selection import INSTALL_EXTRA, LOCAL, in_use, label
from voice_agent.runtime import addresses, processes
from voice_agent.runtime.settings import Settings, misspelt_variables
from voice_agent.services import line_status, notification_checks
from voice_agent.services.model_options import check_options

_START = "Run `voice-agent dev`."
_LOW_DISK = 500e6


class State(StrEnum):
    OK = "ok"
    # Nothing is broken, and there is something to do.
    TODO = "todo"
    FAILED = "failed"


class Check(BaseModel, frozen=True):
    part: str
    state: State
    detail: str
    remedy: str = ""


def failed(part: str, error: VoiceAgentError) -> Check:
    return Check(part=part, state=State.FAILED, detail=error.cause, remedy=error.remedy)


async def of_machine(settings: Settings) -> AsyncIterator[Check]:
    """What can be checked without the database."""
    for wrong, right in misspelt_variables().items():
        yield Check(
            part="settings", state=State.FAILED, detail=f"{wrong} means nothing.", remedy=f"Use {right}."
        )
    yield _folder("home", settings.home.root, "VOICE_AGENT_HOME")
    yield _folder("cache", settings.cache, "VOICE_AGENT_CACHE")
    yield _network()
    yield await _caught("livekit", _livekit(settings))
    for service in (Service.MODELS, Service.WORKER, Service.RUNNER):
        if service is not Service.MODELS or catalog.has_libraries(Stage.TTS):
            yield await _caught(service, _service(settings, service))


async def of_secret_key(settings: Settings, database: Database) -> Check:
    """For the operator alone: it names what other accounts have."""
    async with database.operator() as scope:
        found = await rotation.survey(scope, addresses.vault(settings))
    stale = sum(found.under_second_key.values())
    state, detail, remedy = State.OK, f"Values encrypted under it: {found.under_first_key}.", ""
    if found.unreadable:
        state, remedy = State.FAILED, rotation.GIVE_ITS_KEY
        detail = f"No key here opens {', '.join(found.unreadable)}."
    elif settings.second_secret_key:
        detail += f" Under the second key: {stale}."
        if stale:
            state, remedy = State.TODO, "Once every process has both keys, run `voice-agent db reencrypt`."
    return Check(part="secret key", state=state, detail=detail, remedy=remedy)


async def of_agent(settings: Settings, database: Database, agent: Agent) -> AsyncIterator[Check]:
    async with database.operator() as scope:
        yield Check(part="postgres", state=State.OK, detail=await schema.describe(scope))
    async with database.account(agent.account_id) as scope:
        keys = await Keys.load(scope, settings)
        servers = await mcp_servers.every(scope)
        every_line = await lines.every(scope)
        states = await line_status.of(scope, settings, every_line)
        findings = await notification_checks.findings(scope)
    languages = {line.options.language for line in every_line if line.agent_id == agent.id}
    for line in every_line:
        if line.id in states:
            yield _line(line.number, states[line.id])
    for name, found in findings:
        yield (
            Check(part=name, state=State.OK, detail=found) if isinstance(found, str) else failed(name, found)
        )
    for server in servers:
        if server.enabled and server.transport is not mcp_servers.Transport.API:
            # As last seen: starting every server would take too long here.
            state = {mcp_servers.Status.OK: State.OK, mcp_servers.Status.UNTESTED: State.TODO}.get(
                server.status, State.FAILED
            )
            remedy = f"Run `voice-agent mcp test {server.name}`." if state is State.TODO else ""
            seen = f", when last tried on {server.checked_at:%Y-%m-%d}" if server.checked_at else ""
            detail = server.problem or server.address + seen
            yield Check(part=f"mcp {server.name}", state=state, detail=detail, remedy=remedy)
    for stage, choices in in_use(agent.models, keys).items():
        for part, choice in zip((stage, f"{stage} fallback"), choices, strict=False):
            yield await of_model(part, stage, choice, keys, languages)


async def of_model(
    part: str, stage: Stage, choice: ModelChoice, keys: Keys, languages: Iterable[str] = ()
) -> Check:
    """`languages` are those of the agent's lines."""
    return await _caught(part, _model(part, stage.served_as, choice, keys, languages))


async def _caught(part: str, check: Awaitable[Check]) -> Check:
    try:
        return await check
    except VoiceAgentError as error:
        return failed(part, error)


def _line(number: str, now: line_states.LineState) -> Check:
    if now.status is line_states.Status.CONNECTING:
        state, remedy = State.TODO, "Look again in a moment. The first registration builds the SIP client."
    elif now.problem:
        # As with the other services, one that has not been started is nothing broken.
        state = State.TODO if now.problem.kind in ("no_gateway", "trial_model") else State.FAILED
        remedy = now.problem.remedy
    else:
        state, remedy = State.OK, ""
    return Check(part=f"line {number}", state=state, detail=now.detail, remedy=remedy)


def _folder(part: str, path: Path, variable: str) -> Check:
    existing = next(folder for folder in (path, *path.parents) if os.access(folder, os.F_OK))
    free = shutil.disk_usage(existing).free
    detail = f"{path}, {free / 1e9:.1f} GB free"
    if not os.access(existing, os.W_OK):
        # A complete cache works without being written to.
        state = State.TODO if part == "cache" and existing == path else State.FAILED
        return Check(
            part=part, state=state, detail=f"{path} cannot be written.", remedy=f"Change {variable}."
        )
    if free < _LOW_DISK:
        return Check(
            part=part, state=State.FAILED, detail=detail, remedy=f"Free some space, or change {variable}."
        )
    return Check(part=part, state=State.OK, detail=detail)


def _network() -> Check:
    up = [
        name
        for name, bound in psutil.net_if_addrs().items()
        if any(one.family == socket.AF_INET and not one.address.startswith("127.") for one in bound)
    ]
    if up:
        return Check(part="network", state=State.OK, detail=f"{up[0]} is up")
    return Check(
        part="network",
        state=State.FAILED,
        detail="Only loopback is up, and LiveKit's client library needs another interface even for a local room.",
        remedy="Join any network, or add a dummy interface with an address.",
    )


async def _livekit(settings: Settings) -> Check:
    if server := addresses.livekit(settings):
        await check_livekit(server)
        return Check(part="livekit", state=State.OK, detail=server.url)
    program = livekit_server.found(settings.cache)
    detail = f"{program} is not running." if program else "livekit-server is not installed yet."
    return Check(part="livekit", state=State.TODO, detail=detail, remedy=_START)


async def _service(settings: Settings, service: Service) -> Check:
    if (record := processes.find(settings.home, service)) is None:
        return Check(part=service, state=State.TODO, detail="Not running in this home.", remedy=_START)
    if not await service_specs.is_ready(record, settings):
        raise UnavailableError(
            f"Process {record.pid} is running and not ready.", f"Wait, or see {settings.home.log(service)}."
        )
    return Check(part=service, state=State.OK, detail=f"process {record.pid}")


async def _model(part: str, stage: Stage, choice: ModelChoice, keys: Keys, languages: Iterable[str]) -> Check:
    name = label(choice)
    check_options(stage, choice)
    if choice.provider == LOCAL:
        if not catalog.has_libraries(stage):
            optional = stage is Stage.EMBEDDINGS
            return Check(
                part=part,
                state=State.TODO if optional else State.FAILED,
                detail="Recall has keywords alone." if optional else f"{name} lacks its libraries.",
                remedy=f"{INSTALL_EXTRA}, or choose another with `voice-agent model set {stage}`.",
            )
        if not catalog.is_installed(keys.settings.cache, stage, choice.model or ""):
            remedy = "Run `voice-agent model download`."
            return Check(part=part, state=State.TODO, detail=f"{name} is not installed yet.", remedy=remedy)
        return Check(part=part, state=State.OK, detail=name)
    return await _hosted_model(part, stage, choice, keys, languages)


async def _hosted_model(
    part: str, stage: Stage, choice: ModelChoice, keys: Keys, languages: Iterable[str]
) -> Check:
    # Only now, since they take seconds, and the local models need neither.
    from voice_agent.models.errors import ModelError  # noqa: PLC0415
    from voice_agent.models.probe import probe  # noqa: PLC0415

    another = f"Choose another with `voice-agent model set {stage}`."
    try:
        last_day = await probe(stage, choice, keys, languages)
    except ModelError as error:
        detail = error.describe(explained=True, with_url=True)
        if choice.provider == OPENAI and (last_day := openai_models.shutdown_date(choice.model or "")):
            detail += f" Its shutdown date is {last_day}."
        return Check(part=part, state=State.FAILED, detail=detail, remedy=error.advice or another)
    if last_day:
        return Check(
            part=part, state=State.TODO, detail=f"{label(choice)} shuts down on {last_day}.", remedy=another
        )
    return Check(part=part, state=State.OK, detail=label(choice))
