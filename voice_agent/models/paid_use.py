"""The monthly cap holds back whatever may cost money, and nothing else."""

from knowledge import costs
from knowledge.database import Scope
from voice_agent.models.selection import LOCAL, Selection


async def refuse_past_cap(scope: Scope, selection: Selection) -> None:
    if any(choice.provider != LOCAL for choices in selection.values() for choice in choices):
        await costs.refuse_past_cap(scope)
