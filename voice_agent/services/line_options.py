"""Saving some of a line's options, for the commands and routes that each look after a few."""

from collections.abc import Mapping
from typing import Any

from knowledge import agents
from knowledge.database import Database
from knowledge.lines import Line
from voice_agent.runtime.settings import Settings


async def save_options(
    database: Database, settings: Settings, line: Line, options: Mapping[str, Any], *, operator: bool
) -> Line:
    # Only now, since it loads LiveKit's library, which a command that only shows something does not need.
    from voice_agent.services.lines import Change, PhoneLines  # noqa: PLC0415

    async with database.account(line.account_id) as scope:
        agent = await agents.find(scope, line.agent_id)
    phone_lines = PhoneLines(database, settings, agent, operator=operator)
    return (await phone_lines.save(line.number, Change(options))).line
