"""Bringing in a file of conversations from elsewhere."""

import asyncio
import threading
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from knowledge import accounts, imported
from knowledge.agents import Agent
from knowledge.database import Database
from knowledge.files import history_files
from knowledge.files.rows import Problem
from voice_agent.runtime.settings import Settings
from voice_agent.runtime.text_files import read_text
from voice_agent.services.recall import after_import

# Reading dates changes the process's warning filters, and two threads would not put them back.
_READING = threading.Lock()


class Imported(NamedTuple):
    new: int
    known: int
    problems: list[Problem]


async def import_file(
    database: Database, settings: Settings, agent: Agent, file: Path, *, day_first: bool | None, embed: bool
) -> Imported:
    async with database.account(agent.account_id) as scope:
        zone = ZoneInfo((await accounts.current(scope)).time_zone)

    def read() -> history_files.Contents:
        with _READING:
            return history_files.read(read_text(file, settings.import_bytes), zone, day_first)

    turns, problems = await asyncio.to_thread(read)
    async with database.account(agent.account_id) as scope:
        new, differing = await imported.add(scope, agent, list(turns))
    if new or embed:
        await after_import(database, settings, agent, embed=embed)
    problems += [Problem(turns[one], "A turn with this id is stored with other words.") for one in differing]
    return Imported(new, len(turns) - new - len(differing), sorted(problems))
