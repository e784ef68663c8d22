"""The agent's own task plans."""

from collections.abc import Mapping
from typing import Any
from zoneinfo import ZoneInfo

from knowledge import plans
from knowledge.authors import agent_in
from policy.channels import OWNER_CHANNELS, Capability
from policy.errors import InvalidInputError
from policy.plans import Change, Priority, Status
from voice_agent.tools.tool import Caller, Tool, arguments, built_in

_LISTED = 30
_LATEST_EVENTS = 8


async def _read(caller: Caller, given: Mapping[str, Any]) -> str:
    async with caller.scope() as scope:
        if not given.get("plan"):
            found = await plans.outlines(scope, caller.agent.id, is_open=None, limit=_LISTED)
            return "\n".join(plans.as_lines(found)) or "There are no plans."
        plan = await plans.find(scope, caller.agent.id, int(given["plan"]))
    zone, events = ZoneInfo(caller.account.time_zone), plan.events[-_LATEST_EVENTS:]
    log = [f"{event.at.astimezone(zone):%Y-%m-%d %H:%M} {event.source}: {event.text}" for event in events]
    return "\n".join([plan.described, f"The latest {len(events)} of {len(plan.events)} events:", *log])


async def _create(caller: Caller, given: Mapping[str, Any]) -> str:
    async with caller.scope() as scope:
        plan = await plans.add(
            scope,
            caller.agent.id,
            given["objective"],
            steps=given.get("steps", ()),
            criteria=given.get("criteria", ()),
            priority=Priority(given.get("priority", Priority.NORMAL)),
            author=agent_in(caller.session_id),
        )
    return f"Saved.\n{plan.described}"


async def _update(caller: Caller, given: Mapping[str, Any]) -> str:
    # Models fill arguments that they do not mean with empty values.
    wanted = {name: value for name, value in given.items() if value and name != "plan"}
    if not wanted.keys() - {"step"}:
        raise InvalidInputError(
            "There is nothing to change.", "Give a status, a text, a note or steps to add."
        )
    author = agent_in(caller.session_id)
    async with caller.scope() as scope:
        plan = await plans.change(scope, caller.agent.id, int(given["plan"]), Change(**wanted), author)
    finished = plan.status.is_open and plan.steps and not plan.next_step
    advice = "\nNo step is left. Complete the plan if its objective is met." if finished else ""
    return f"Saved.\n{plan.described}{advice}"


_NUMBER = {"type": "integer"}
_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}
_CRITERIA = _TEXTS | {"description": "What must be true when it is done."}
_PRIORITY = {"enum": [priority.value for priority in Priority]}

_READ = Tool(
    "read_plans", "List your task plans, or read one by its number.", arguments({"plan": _NUMBER}), _read
)
_CREATE = Tool(
    "create_plan",
    "Save a task plan for work of several steps.",
    arguments(
        {"objective": _TEXT, "steps": _TEXTS, "criteria": _CRITERIA, "priority": _PRIORITY}, "objective"
    ),
    _create,
)
_UPDATE = Tool(
    "update_plan",
    "Change a task plan. With a step's number, the status, text and note are that step's.",
    arguments(
        {
            "plan": _NUMBER,
            "step": _NUMBER | {"minimum": 1},
            "status": {"enum": [status.value for status in Status]},
            "text": _TEXT | {"description": "New wording."},
            "note": _TEXT,
            "add_steps": _TEXTS,
            "criteria": _TEXTS,
            "priority": _PRIORITY,
        },
        "plan",
    ),
    _update,
)
TOOLS = tuple(
    built_in(tool, Capability.PLANS, OWNER_CHANNELS, read_only=tool is _READ)
    for tool in (_READ, _CREATE, _UPDATE)
)
