"""Choosing a line and saving some of its options, for the commands and routes that each look after a few."""

from collections.abc import Mapping
from typing import Any

from knowledge import agents, lines
from knowledge.database import Database, Scope
from knowledge.lines import Line
from policy.errors import InvalidInputError, NotFoundError
from telephony import numbers
from voice_agent.runtime.settings import Settings


async def line_named(scope: Scope, given: str | None) -> Line:
    if given:
        return await lines.find(scope, numbers.e164(given))
    if len(every := await lines.every(scope)) == 1:
        return every[0]
    if every:
        raise InvalidInputError("This account has several lines.", "Give the number of one.")
    raise NotFoundError("This account has no line.", "Add one with `voice-agent line add`.")


async def save_options(
    database: Database, settings: Settings, line: Line, options: Mapping[str, Any], *, operator: bool
) -> Line:
    # Only now, since it loads LiveKit's library, which a command that only shows something does not need.
    from voice_agent.services.lines import Change, PhoneLines  # noqa: PLC0415

    async with database.account(line.account_id) as scope:
        agent = await agents.find(scope, line.agent_id)
    phone_lines = PhoneLines(database, settings, agent, operator=operator)
    return (await phone_lines.save_worked_out(line, Change(options))).line
