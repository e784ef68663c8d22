"""Handing a task to another agent."""

from typing import Any

from knowledge import delegation
from knowledge.runs import BRIEF_CHARACTERS
from policy.channels import Capability
from policy.tools import Risk
from voice_agent.tools.tool import Caller, Tool, arguments, built_in

DELEGATE = "delegate"


async def _delegate(caller: Caller, given: dict[str, Any]) -> str:
    settings = caller.settings
    async with caller.scope() as scope:
        run, is_new = await delegation.start(
            scope,
            caller.session_id,
            given["agent"],
            given["brief"],
            settings.subagent_caps,
            settings.run_seconds,
        )
    if run.over:
        return f"That was delegated before. {run.outcome()}"
    return f"{run.agent} is {'now' if is_new else 'already'} working on it. The answer will follow."


_BRIEF = {
    "type": "string",
    "minLength": 1,
    "maxLength": BRIEF_CHARACTERS,
    "description": "The whole task. The agent knows nothing of this conversation.",
}
TOOLS = (
    built_in(
        Tool(
            DELEGATE,
            "Give a task to one of the owner's agents. Its answer comes later.",
            arguments(
                {"agent": {"type": "string", "description": "Its name."}, "brief": _BRIEF}, "agent", "brief"
            ),
            _delegate,
        ),
        Capability.DELEGATION,
        read_only=False,
        risk=Risk.MEDIUM,
    ),
)
