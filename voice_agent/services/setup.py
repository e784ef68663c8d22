"""A first line, from a template and a few answers."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple
from uuid import UUID

from pydantic import BaseModel

from knowledge import accounts, destinations, lines, text
from knowledge.agents import Agent
from knowledge.database import Database
from knowledge.lines import Line
from knowledge.transfers import CONSOLE
from policy import hours_text
from policy.consent import Mode
from policy.errors import InvalidInputError, VoiceAgentError
from policy.screening import WithheldCalls
from policy.urgency import ItemKind, UrgencyRules
from telephony import numbers
from voice_agent.notifications.forms import Form
from voice_agent.runtime.settings import Settings
from voice_agent.services import bookable, hours
from voice_agent.services import destinations as destination_service
from voice_agent.services.lines import Change, PhoneLines

# Set aside for fiction, so that it is nobody's.
TRIAL_NUMBER = "+12025550100"
_USUAL_MINUTES = 30
_DESTINATION = "messages"


class SetupTemplate(BaseModel, frozen=True):
    name: str
    title: str
    about: str
    persona: str
    # What is suggested. A template without them does not ask.
    hours: str = ""
    service: str = ""
    puts_through: bool = False
    withheld: WithheldCalls = WithheldCalls.ANSWER
    # Beside the usual words.
    urgent_kinds: tuple[ItemKind, ...] = ()

    def persona_of(self, name: str) -> str:
        return self.persona.replace("NAME", name)

    def transfer_lists(self, name: str) -> dict[str, tuple[str, ...]]:
        return {name: (CONSOLE,)} if self.puts_through else {}

    @property
    def urgency(self) -> UrgencyRules:
        return UrgencyRules(usual_words=True, kinds=self.urgent_kinds)


class Answers(NamedTuple):
    template: str
    name: str
    # None for the agent's only line, or for a new one with the trial number.
    number: str | None = None
    language: str | None = None
    # These stay as they are if None.
    hours: str | None = None
    time_zone: str | None = None
    service: str | None = None
    minutes: int | None = None


@cache
def templates() -> dict[str, SetupTemplate]:
    written = tomllib.loads((files(__package__) / "setup_templates.toml").read_text("utf-8"))
    return {name: SetupTemplate(name=name, **fields) for name, fields in written.items()}


def template_named(given: str) -> SetupTemplate:
    name = given.strip().lower().replace("-", "_").replace(" ", "_").removeprefix("personal_")
    if name not in templates():
        known = ", ".join(templates()).replace("_", "-")
        raise InvalidInputError(f"There is no template {given[:40]!r}.", f"Choose from: {known}.")
    return templates()[name]


def checked_name(given: str) -> str:
    if not (name := " ".join(text.bounded(given, "name", 80).split())):
        raise InvalidInputError("The name is empty.", "Give the one that callers should hear.")
    return name


def usual_answers(before: Line | None, time_zone: str, template: SetupTemplate | None = None) -> Answers:
    """What the line has now, and for the rest what the template suggests."""
    options = before.options if before else lines.Options()
    template = template or _template_of(options) or next(iter(templates().values()))
    suggested = _template_of(options) is None
    service = next(iter(options.booking.services), None)
    weekly = options.hours.weekly
    return Answers(
        template.name,
        options.owner_name,
        hours=hours_text.written(weekly) if weekly else template.hours if suggested else None,
        time_zone=options.hours.time_zone or time_zone,
        service=service.name if service else template.service if suggested else None,
        minutes=service.minutes if service else _USUAL_MINUTES,
    )


async def line_of(database: Database, agent: Agent, number: str | None) -> Line | None:
    """The one that a set-up would change."""
    async with database.account(agent.account_id) as scope:
        every = await lines.every(scope)
    own = [line for line in every if line.agent_id == agent.id]
    if not number and len(own) > 1:
        known = ", ".join(line.number for line in own)
        raise InvalidInputError(f"{agent.name} has several lines.", f"Name the number: {known}.")
    if not number and own:
        return own[0]
    wanted = numbers.e164(number or TRIAL_NUMBER)
    line = next((line for line in every if line.number == wanted), None)
    if line and line.agent_id != agent.id:
        raise InvalidInputError(f"Another agent has {wanted}.", "Name another number for this one.")
    return line


async def set_up(
    database: Database, settings: Settings, agent: Agent, answers: Answers, *, operator: bool
) -> Line:
    """On a line that exists, the way in, the consent mode and a persona of the owner's own stay."""
    template, name = template_named(answers.template), checked_name(answers.name)
    before = await line_of(database, agent, answers.number)
    # What can be wrong is found before anything is saved.
    if answers.hours:
        hours_text.weekly(answers.hours)
    elif answers.service and not (before and before.options.hours.weekly):
        raise InvalidInputError("Nothing can be booked without opening hours.", "Give them too.")
    zone = answers.time_zone and accounts.time_zone_named(answers.time_zone)
    number = before.number if before else numbers.e164(answers.number or TRIAL_NUMBER)
    change = Change(_options(template, name, before) | {"language": answers.language})
    line = (await PhoneLines(database, settings, agent, operator=operator).save(number, change)).line
    if zone and not before:
        await _take_time_zone(database, agent.account_id, zone)
    if answers.hours:
        opening = hours.HoursChange(weekly=answers.hours, time_zone=zone)
        await hours.change(database, settings, line, opening, operator=operator)
    if answers.service:
        lasting = bookable.ServiceChange(minutes=answers.minutes)
        line = await _read(database, line)
        await bookable.put(database, settings, line, answers.service, lasting, operator=operator)
    return await _read(database, line)


async def send_messages_to(database: Database, settings: Settings, account_id: UUID, form: Form) -> None:
    """For the operator. It is kept only if a test reaches it, and then in place of an earlier set-up's."""
    added = await destination_service.add(database, settings, account_id, form, operator=True)
    try:
        await destination_service.send_test(database, settings, account_id, added.id)
    except VoiceAgentError:
        async with database.account(account_id) as scope:
            await destinations.remove(scope, added)
        raise
    async with database.account(account_id) as scope:
        for one in await destinations.every(scope):
            if one.name == _DESTINATION:
                await destinations.remove(scope, one)
        await destination_service.change(scope, added.id, destination_service.Choices(name=_DESTINATION))


async def _take_time_zone(database: Database, account_id: UUID, zone: str) -> None:
    """An account begins with the machine's zone. A server's is UTC, which puts quiet hours and schedules off."""
    async with database.account(account_id) as scope:
        account, every = await accounts.current(scope), await lines.every(scope)
    if account.time_zone in ("UTC", "Etc/UTC") and len(every) == 1:
        await accounts.change(database, account, time_zone=zone)


def _template_of(options: lines.Options) -> SetupTemplate | None:
    return next(
        (one for one in templates().values() if one.persona_of(options.owner_name) == options.persona), None
    )


def _options(template: SetupTemplate, name: str, before: Line | None) -> dict[str, Any]:
    old = before.options if before else lines.Options(consent=Mode.ASK)
    options: dict[str, Any] = {"owner_name": name, "consent": old.consent}
    # What the earlier template set goes with it. What the owner has changed since then stays.
    earlier = _template_of(old)
    if not old.persona or earlier:
        options["persona"] = template.persona_of(name)
    is_in_use = old.screening.straight_through or old.screening.ring or old.hours.always_reachable
    is_untouched = earlier and old.transfer_lists == earlier.transfer_lists(old.owner_name) and not is_in_use
    if not old.transfer_lists or is_untouched:
        options["transfer_lists"] = template.transfer_lists(name)
    if old.screening.withheld is (earlier.withheld if earlier else WithheldCalls.ANSWER):
        options["screening"] = old.screening.model_dump() | {"withheld": template.withheld}
    if old.urgency == (earlier.urgency if earlier else UrgencyRules()):
        options["urgency"] = template.urgency.model_dump()
    return options


async def _read(database: Database, line: Line) -> Line:
    async with database.account(line.account_id) as scope:
        return await lines.get(scope, line.id)
