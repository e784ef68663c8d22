"""Bringing in a file of conversations from elsewhere."""

from pathlib import Path
from typing import NamedTuple

from knowledge.agents import Agent
from knowledge.database import Database
from knowledge.files.rows import Problem
from knowledge.imports import ImportKind
from voice_agent.runtime.settings import Settings
from voice_agent.services import imports
from voice_agent.services.recall import after_import


class Imported(NamedTuple):
    new: int
    known: int
    problems: list[Problem]


async def import_file(
    database: Database, settings: Settings, agent: Agent, file: Path, *, day_first: bool | None, embed: bool
) -> Imported:
    contents = await imports.read(database, settings, agent, file, ImportKind.HISTORY, day_first=day_first)
    stored = await imports.store(database, agent, contents)
    await after_import(database, settings, agent, embed=embed)
    return Imported(stored.imported, stored.known, stored.problems)
