from knowledge.database import Database
from voice_agent.runtime.settings import Settings


async def keep_firing(database: Database, settings: Settings) -> None:
    return
