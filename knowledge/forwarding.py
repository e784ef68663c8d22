"""A dial of ours that comes back, because the telephone that was rung forwards its calls to the agent."""

from knowledge.database import Scope
from knowledge.lines import Line


async def is_own_dial(scope: Scope, line: Line, caller: str | None) -> bool:
    """Whether this caller is a line of the account that is ringing some other telephone just now."""
    return bool(await scope.value("forwarding.is_own_dial", caller, line.number))
