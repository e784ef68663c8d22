"""An agent's rate limit: a sliding window in Postgres, and so one for all processes."""

from enum import StrEnum

from knowledge.database import Scope
from knowledge.fleet.declarations import Declaration
from policy.errors import RefusedError

MOST = 10_000
# For commands and events where the manifest sets none, so that roles which answer each other cannot spin.
_UNSET = 600


class Counted(StrEnum):
    """Each has a count of its own, so that a busy role cannot use up what a call needs."""

    SESSIONS = "calls, sessions and runs"
    COMMANDS = "commands"
    EVENTS = "events"


async def admits(scope: Scope, declared: Declaration, kind: Counted) -> bool:
    """What it admits is counted."""
    most, seconds = declared.manifest.rate_limit_max_calls, declared.manifest.rate_limit_window
    if most is None and kind is Counted.SESSIONS:
        return True
    return bool(await scope.value("fleet.count", declared.agent_id, kind.name, most or _UNSET, seconds))


async def count(scope: Scope, declared: Declaration, kind: Counted) -> None:
    if not await admits(scope, declared, kind):
        manifest = declared.manifest
        raise RefusedError(
            f"{manifest.name} is at its rate limit for {kind}: {manifest.rate_limit_max_calls or _UNSET} "
            f"in {manifest.rate_limit_window:g} seconds.",
            "Wait, or raise rate_limit_max_calls in its agent.yml.",
        )
