"""The commands of an agent's roles, as tools. They come from the stored declaration, so a join waits for no process."""

import asyncio
import json
from functools import partial
from typing import Any

from knowledge.agents import Agent
from knowledge.database import Database
from knowledge.fleet import declarations, rates, requests
from knowledge.fleet.declarations import Command, Declaration, DeclaredRole
from knowledge.fleet.origins import Origin
from policy.channels import PHONE_CHANNELS
from policy.errors import UnavailableError
from voice_agent.tools.tool import Caller, OutcomeUnknownError, Tool, ToolFailedError

# A runner that has just started, or has just been handed the agent, claims it within this time.
_LOOKS, _LOOK_SECONDS = 15, 0.2


def tools_of(database: Database, agent: Agent, declared: Declaration | None) -> list[Tool]:
    return [
        Tool(
            command.name,
            command.description,
            json.loads(command.input_schema),
            partial(_run, role, command),
            partial(_until_hosted, database, agent),
        )
        for role in (declared.roles if declared else ())
        for command in role.commands
    ]


async def _until_hosted(database: Database, agent: Agent) -> None:
    for _ in range(_LOOKS):
        async with database.account(agent.account_id) as scope:
            declared = await declarations.of(scope, agent.id)
        if declared and declared.hosted:
            return
        await asyncio.sleep(_LOOK_SECONDS)
    raise _not_hosted(agent)


async def _run(role: DeclaredRole, command: Command, caller: Caller, arguments: dict[str, Any]) -> str:
    async with caller.scope() as scope:
        declared = await declarations.of(scope, caller.agent.id)
        if not (declared and declared.host):
            raise _not_hosted(caller.agent)
        await rates.count(scope, declared, rates.Counted.COMMANDS)
    question = requests.Question(
        command=command.name,
        fingerprint=role.fingerprint,
        arguments=arguments,
        origin=Origin(caller.session_id, speech=True) if caller.channel in PHONE_CHANNELS else Origin(),
    )
    answer = await requests.ask(
        caller.database, caller.agent, declared.host, question, caller.settings.tool_deadline_seconds
    )
    if answer.failed:
        raise (OutcomeUnknownError if answer.unknown else ToolFailedError)(answer.text)
    return answer.text


def _not_hosted(agent: Agent) -> UnavailableError:
    return UnavailableError(f"No runner hosts the roles of {agent.name}.", "Start `voice-agent runner`.")
