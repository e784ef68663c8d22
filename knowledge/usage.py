"""An account's model tokens per day, in its own time zone."""

from datetime import date
from uuid import UUID

from pydantic import BaseModel

from knowledge import notices
from knowledge.database import Scope
from policy.errors import RefusedError

_WARN_AT = 0.8


class Spent(BaseModel, frozen=True):
    day: date
    tokens: int


async def refuse_past(scope: Scope, limit: int) -> None:
    spent = await scope.one(Spent, "usage.today")
    if spent.tokens >= limit:
        raise RefusedError(
            f"This account has used {spent.tokens:,} model tokens today, and its limit is {limit:,}.",
            "Wait until tomorrow, or raise VOICE_AGENT_DAILY_TOKENS.",
        )


async def warn_near(scope: Scope, limit: int) -> None:
    spent = await scope.one(Spent, "usage.today")
    if spent.tokens >= _WARN_AT * limit:
        text = f"{spent.tokens:,} of the {limit:,} model tokens allowed for {spent.day} are used."
        await notices.post(scope, "token_limit", spent.day.isoformat(), text)


async def add_role_tokens(
    scope: Scope, agent_id: UUID, provider: str, model: str, input_tokens: int, output_tokens: int
) -> None:
    """What an agent's roles spent outside any conversation."""
    await scope.run("fleet.count_tokens", agent_id, provider, model, input_tokens, output_tokens)
    await scope.run("costs.mark_roles_stale", agent_id)
