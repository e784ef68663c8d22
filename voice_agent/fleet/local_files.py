"""The folders of this home that `safe_path` leads into: one for each agent, under one for its account."""

import shutil
from pathlib import Path
from uuid import UUID

from knowledge.agents import Agent
from knowledge.database import Database
from knowledge.erasures.log import account_was_deleted
from voice_agent.runtime.home import Home

_FOLDER = "assets"


def folder_of(home: Home, agent: Agent) -> Path:
    """It is made when a role first asks for a path."""
    return home.root / _FOLDER / str(agent.account_id) / str(agent.id)


async def remove_those_of_deleted_accounts(database: Database, home: Home) -> None:
    for folder in (home.root / _FOLDER).glob("????????-????-????-????-????????????"):
        async with database.operator() as scope:
            deleted = await account_was_deleted(scope, UUID(folder.name))
        if deleted:
            shutil.rmtree(folder, ignore_errors=True)
