"""A file's memories into an agent."""

import asyncio
from typing import Any, NamedTuple

from knowledge import contacts, memories
from knowledge.agents import Agent
from knowledge.database import Database
from knowledge.files import memory_files
from knowledge.files.rows import Problem
from knowledge.memories import Memory


class Imported(NamedTuple):
    added: list[Memory]
    # How many the agent had already.
    known: int
    problems: list[Problem]


async def import_text(
    database: Database, agent: Agent, text: str, suffix: str, limit: int, defaults: dict[str, Any]
) -> Imported:
    """The rows that have no problem, together or not at all."""
    async with database.account(agent.account_id) as scope:
        people = await contacts.every(scope)
    drafts, problems = await asyncio.to_thread(memory_files.read, text, suffix, limit, defaults, people)
    async with database.account(agent.account_id) as scope:
        added = await memories.add_new(scope, agent, drafts)
    return Imported(added, len(drafts) - len(added), problems)
