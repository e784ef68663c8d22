"""Scheduling reminders, tasks and calls. The model says when in its words; code settles the time and reads it back."""

from datetime import UTC, datetime
from typing import Any

from pydantic import TypeAdapter

from knowledge import runs, schedules
from knowledge.accounts import time_zone_named
from knowledge.calls import Planned
from knowledge.schedules import Draft, Schedule
from policy import read_back, timing
from policy.channels import WITH_THE_OWNER, Capability, Channel
from policy.delegation import Ancestor
from policy.errors import InvalidInputError, RefusedError
from policy.timing import Timing
from policy.tools import Risk
from telephony import numbers
from voice_agent.language import briefing_words
from voice_agent.tools import schedule_checks
from voice_agent.tools.builtin.contacts import meant
from voice_agent.tools.tool import Caller, Tool, arguments, built_in

SET_REMINDER, SCHEDULE_TASK, SCHEDULE_CALL = "set_reminder", "schedule_task", "schedule_call"
LIST, CANCEL = "list_schedules", "cancel_schedule"
_TIMING = TypeAdapter(Timing)
_LISTED = 50
REMINDER_SET = "The reminder is set for"


async def _exact_reminder(caller: Caller, given: dict[str, Any]) -> dict[str, Any]:
    draft = await _draft(caller, given, given["text"], None, reminder=True)
    return {"text": draft.brief, **exact_time(caller, draft)}


async def _exact_task(caller: Caller, given: dict[str, Any]) -> dict[str, Any]:
    draft = await _draft(caller, given, given["task"], None)
    return {"task": draft.brief, **exact_time(caller, draft)}


async def _exact_call(caller: Caller, given: dict[str, Any]) -> dict[str, Any]:
    if briefing_words.language_of(given["wording"]):
        raise InvalidInputError("That would say those very words.", "Use schedule_briefing.")
    async with caller.scope() as scope:
        to = given.get("to") or schedule_checks.ME
        if not schedule_checks.is_owner(to):
            to = (await meant(scope, to)).to
        call = await schedule_checks.planned(scope, caller.agent, to)
    draft = await _draft(caller, given, given["wording"], call)
    exact = {"to": _whom(caller, call), "number": call.number, "wording": draft.brief}
    return exact | exact_time(caller, draft)


async def _draft(
    caller: Caller, given: dict[str, Any], brief: str, call: Planned | None, *, reminder: bool = False
) -> Draft:
    now = datetime.now(UTC)
    draft = Draft(brief=brief, timing=timing_of(caller, given), call=call, reminder=reminder)
    async with caller.scope() as scope:
        return await schedule_checks.checked(scope, caller.settings, caller.agent, draft, now)


def timing_of(caller: Caller, given: dict[str, Any]) -> Timing:
    # Models fill what they do not need with empty strings.
    at, every, cron, zone = (
        given.get(name, "").strip() or None for name in ("at", "every", "cron", "time_zone")
    )
    zone = time_zone_named(zone) if zone else caller.account.time_zone
    return timing.read(zone, datetime.now(UTC), at, every, cron, guess=True)


def exact_time(caller: Caller, draft: Draft) -> dict[str, Any]:
    return {
        "when": _when(caller, draft),
        "timing": _TIMING.dump_python(draft.timing, mode="json", exclude_none=True),
    }


async def _set_reminder(caller: Caller, exact: dict[str, Any]) -> str:
    """The result can be said as it stands."""
    await _add(caller, Draft(brief=exact["text"], timing=exact["timing"], reminder=True))
    return f"{REMINDER_SET} {exact['when']}: {exact['text'].rstrip('.')}."


async def _schedule_task(caller: Caller, exact: dict[str, Any]) -> str:
    if caller.channel is Channel.SUBAGENT:
        raise RefusedError(
            "A subagent schedules no task, which would run with tools that its parent may lack."
        )
    return await _add(caller, Draft(brief=exact["task"], timing=exact["timing"]))


async def _schedule_call(caller: Caller, exact: dict[str, Any]) -> str:
    async with caller.scope() as scope:
        call = await schedule_checks.planned(scope, caller.agent, exact["number"])
        run = await runs.of_session(scope, caller.session_id)
    above = run.inherited.ancestors if run and run.inherited else ()
    call = call.model_copy(update={"grantees": (Ancestor(caller.agent.id, caller.channel), *above)})
    return await _add(caller, Draft(brief=exact["wording"], timing=exact["timing"], call=call))


async def _add(caller: Caller, draft: Draft) -> str:
    async with caller.scope() as scope:
        known = await schedules.same_as(scope, caller.agent.id, draft)
        made = known or await schedules.add(scope, caller.agent.id, draft, datetime.now(UTC))
    return f"{'That was already scheduled' if known else 'Scheduled'}. {_line(caller, made)}"


async def _list(caller: Caller, given: dict[str, Any]) -> str:
    async with caller.scope() as scope:
        found = await schedules.every(scope, caller.agent.id)
    lines = [f"- {_line(caller, one)}" for one in found[:_LISTED]]
    if len(found) > _LISTED:
        lines.append(f"{len(found) - _LISTED} more come later: `voice-agent schedule list` shows all.")
    return "\n".join(lines) or "Nothing is scheduled."


async def _exact_schedule(caller: Caller, given: dict[str, Any]) -> dict[str, Any]:
    async with caller.scope() as scope:
        found = await schedules.find(scope, given["id"], caller.agent.id)
    return {"id": str(found.id), "schedule": _in_words(caller, found)}


async def _cancel(caller: Caller, exact: dict[str, Any]) -> str:
    async with caller.scope() as scope:
        await schedules.remove(scope, await schedules.find(scope, exact["id"], caller.agent.id))
    return "It is cancelled."


def _line(caller: Caller, schedule: Schedule) -> str:
    return f"Id {schedule.handle}{', paused' if schedule.paused_by else ''}: {_in_words(caller, schedule)}"


def _in_words(caller: Caller, schedule: Schedule) -> str:
    what = "the reminder" if schedule.reminder else "the task"
    if schedule.call:
        what = (
            f"the call to {_whom(caller, schedule.call)}{' with the result of a task' * schedule.call.task}"
        )
    brief = " ".join("".join(c if c.isprintable() else " " for c in schedule.brief[:200]).split())
    return f"{what} {_when(caller, schedule)}: {brief}"


def _when(caller: Caller, draft: Draft) -> str:
    return read_back.when(draft.timing, datetime.now(UTC), caller.account.time_zone)


def _whom(caller: Caller, call: Planned) -> str:
    name = "you" if call.number == caller.account.phone_number else call.contact
    return f"{name} on {numbers.spoken(call.number)}" if name else numbers.spoken(call.number)


def _text(description: str, longest: int = 200) -> dict[str, Any]:
    return {"type": "string", "maxLength": longest, "description": description}


WHEN = {
    "at": _text(
        "One time, in English, such as 'tomorrow 09:00', 'Friday 5pm', 'in 20 minutes' or '2027-03-01 09:30'."
    ),
    "every": _text("To repeat at an interval, such as '2 hours'. `at` is then the first time."),
    "cron": _text("To repeat by the calendar, in place of both. '0 9 * * 1-5' is weekdays at nine."),
    "time_zone": _text("An IANA zone, only if the owner names another than their own."),
}
_TASK = _text("The whole task. Nothing of this conversation is known then.", runs.BRIEF_CHARACTERS)
_CALL = {
    "wording": _text("The exact words to say to whoever answers.", schedules.WORDING_CHARACTERS),
    "to": _text("A contact or a number. Leave it out to ring the owner."),
}
_CHANGING = (
    Tool(
        SCHEDULE_TASK,
        "Do a task later, or regularly, with nobody present. The owner gets its result as a notice.",
        arguments({"task": _TASK, **WHEN}, "task"),
        _schedule_task,
        complete=_exact_task,
    ),
    Tool(
        SCHEDULE_CALL,
        "Ring the owner or someone else later, or regularly, and say a reminder or a message.",
        arguments(_CALL | WHEN, "wording"),
        _schedule_call,
        complete=_exact_call,
    ),
)
_REMINDER = Tool(
    SET_REMINDER,
    "Remind the owner of something later, or regularly. Tell them the time that the result gives.",
    arguments({"text": _text("What to remind them of.", schedules.WORDING_CHARACTERS), **WHEN}, "text"),
    _set_reminder,
    complete=_exact_reminder,
)
_CANCEL = Tool(
    CANCEL,
    "Cancel a reminder, or a scheduled task or call.",
    arguments({"id": _text(f"From {LIST}.")}, "id"),
    _cancel,
    complete=_exact_schedule,
)
TOOLS = (
    built_in(_REMINDER, Capability.SCHEDULING, WITH_THE_OWNER, read_only=False),
    built_in(_CANCEL, Capability.SCHEDULING, WITH_THE_OWNER, read_only=False, risk=Risk.HIGH),
    *(built_in(tool, Capability.SCHEDULING, read_only=False, risk=Risk.HIGH) for tool in _CHANGING),
    built_in(
        Tool(LIST, "List the reminders, and your scheduled tasks and calls.", arguments({}), _list),
        Capability.SCHEDULING,
        WITH_THE_OWNER,
        read_only=True,
    ),
)
