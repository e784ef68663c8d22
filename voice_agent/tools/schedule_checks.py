"""What a schedule has to pass, whether the owner's command makes it or an agent's tool.

Telephony is imported where it is used: it brings LiveKit, which most commands that list tools never need.
"""

from collections.abc import Mapping
from datetime import datetime
from uuid import UUID
from zoneinfo import ZoneInfo

from knowledge import accounts, agents, contacts, destinations, owner_phone, schedules
from knowledge.agents import Agent
from knowledge.calls import Planned
from knowledge.database import Scope
from knowledge.schedules import Bounds, Draft, Schedule
from policy import call_rules, timing, variables
from policy.errors import InvalidInputError, NotFoundError, RefusedError
from policy.schedule_rules import CatchUp
from voice_agent.language import briefing_words
from voice_agent.runtime.settings import Settings

ME = "me"
_THE_OWNER = (ME, "myself", "owner", "the owner", "my phone", "my number")


def bounds(settings: Settings) -> Bounds:
    return Bounds(
        shortest=settings.shortest_interval_seconds,
        late_dial=settings.late_dial_seconds,
        task=settings.run_seconds,
        call=settings.call_seconds,
    )


def is_owner(to: str) -> bool:
    return to.strip().lower() in _THE_OWNER


async def planned(scope: Scope, agent: Agent, to: str, line: str | None = None) -> Planned:
    """The number is settled now: a name might come to mean another."""
    from telephony import outbound  # noqa: PLC0415

    if is_owner(to):
        if not (own := (await accounts.current(scope)).phone_number):
            raise NotFoundError(
                "The account does not know its owner's number.",
                "Set it with `voice-agent account set --phone NUMBER`.",
            )
        to = own
    dials_from = await outbound.line_of(scope, agent, line)
    number = await outbound.number_of(scope, dials_from, to)
    contact = await contacts.dialled_as(scope, to, number)
    return Planned(number=number, contact=contact and contact.name, line=line and dials_from.number)


async def checked(
    scope: Scope, settings: Settings, agent: Agent, draft: Draft, now: datetime, old: Draft | None = None
) -> Draft:
    """What an edit leaves as it was is not judged again."""
    draft = schedules.normalised(draft)
    if old is None or draft.timing != old.timing:
        timing.check(draft.timing, now, settings.shortest_interval_seconds)
    if draft.reminder and (draft.call or draft.timeout_seconds):
        raise InvalidInputError("A reminder rings nobody and has no timeout.", "Leave that option out.")
    if draft.call and (draft.catch_up is not CatchUp.ONCE or draft.timeout_seconds):
        raise InvalidInputError(
            "A call has no catch-up or timeout of its own: one that is too late becomes a notice.",
            "Leave that option out.",
        )
    if draft.destination_id and (old is None or draft.destination_id != old.destination_id):
        await _check_destination(scope, draft, draft.destination_id)
    if draft.call and (old is None or (draft.call, draft.timing) != (old.call, old.timing)):
        from telephony import outbound  # noqa: PLC0415

        await outbound.check_route(
            scope, await outbound.line_of(scope, agent, draft.call.line), draft.call.number
        )
        zone = ZoneInfo((await accounts.current(scope)).time_zone)
        times = (due.astimezone(zone) for due in draft.timing.sample(now))
        is_own = await owner_phone.is_own(scope, draft.call.number)
        if draft.call.task and not is_own:
            raise RefusedError(
                "A briefing, or the result of another task, is told only to a number of yours.",
                "Name it with `voice-agent account set --phone`. Or have the text itself said (--say).",
            )
        if draft.call.task:
            await refuse_report_without_pin(scope)
        limits = settings.call_limits.without_quiet_hours() if is_own else settings.call_limits
        if clash := call_rules.why_not_schedule(times, limits):
            raise RefusedError(clash, "Choose another time, or change that setting.")
    return draft


async def refuse_report_without_pin(scope: Scope) -> None:
    if not await owner_phone.pin(scope):
        raise RefusedError(
            "Anyone may answer your phone, so a briefing or a result is read only after your PIN, and you have none.",
            "Set one with `voice-agent owner-phone set --pin`, or in the console under Calls, You by phone.",
        )


async def add(
    scope: Scope,
    settings: Settings,
    agent: Agent,
    draft: Draft,
    to: str | None,
    line: str | None,
    now: datetime,
    values: Mapping[str, str] = {},
    task: bool | None = None,
) -> Schedule:
    """The owner's own. With `to` it is a call, whose text is a `task` or is said; if that is None, the text decides."""
    if to is not None:
        draft = draft.model_copy(update={"call": await planned(scope, agent, to, line)})
    draft = _with_variables(await _as_task(scope, draft, task), values)
    return await schedules.add(scope, agent.id, await checked(scope, settings, agent, draft, now), now)


async def edit(
    scope: Scope,
    settings: Settings,
    old: Schedule,
    new: Draft,
    to: str | None,
    line: str | None,
    now: datetime,
    values: Mapping[str, str] | None = None,
    task: bool | None = None,
) -> Schedule:
    """A `to`, `line` or `values` of None stays as it is. An empty `line` is the agent's first.

    With a `task` of None a task stays one, and words become one if they are changed into an instruction.
    """
    agent = await agents.find(scope, old.agent_id)
    if to is not None or line is not None:
        if old.call is None:
            raise InvalidInputError("That is not a call, and cannot become one.", "Add a new schedule.")
        to, line = old.call.number if to is None else to, old.call.line if line is None else line or None
        call = (await planned(scope, agent, to, line)).model_copy(update={"grantees": old.call.grantees})
        new = new.model_copy(update={"call": call})
    if task is None and old.call and (old.call.task or new.brief == old.brief):
        task = old.call.task
    new = await _as_task(scope, new, task)
    new = _with_variables(new, old.call.variables if old.call and values is None else values or {})
    return await schedules.change(scope, old, await checked(scope, settings, agent, new, now, old), now)


async def _as_task(scope: Scope, draft: Draft, task: bool | None) -> Draft:
    if draft.call is None:
        if task is False:
            raise InvalidInputError("Only a call says its text.", "Say whom it rings, or make it a reminder.")
        return draft
    if task is None:
        # "Give me a ring" is a message to anyone else.
        to_the_agent = briefing_words.is_instruction(draft.brief) and await owner_phone.is_own(
            scope, draft.call.number
        )
        task = to_the_agent or bool(briefing_words.language_of(draft.brief))
    return draft.model_copy(update={"call": draft.call.model_copy(update={"task": task})})


async def _check_destination(scope: Scope, draft: Draft, destination_id: UUID) -> None:
    if draft.is_wording:
        raise InvalidInputError("Only a task has a result to send.", "Leave the destination out.")
    if (destination := await destinations.find(scope, destination_id)).lines:
        raise RefusedError(
            f"{destination.name} is told only of some lines, and a result may tell of all.", "Choose another."
        )


def _with_variables(draft: Draft, values: Mapping[str, str]) -> Draft:
    if values and (draft.call is None or draft.call.task):
        raise InvalidInputError(
            "Only a call has variables, for the words that it says.", "Say whom it rings, or leave them out."
        )
    call = draft.call and draft.call.model_copy(update={"variables": variables.checked(values)})
    return draft.model_copy(update={"call": call})
