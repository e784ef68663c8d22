"""The owner's work on a line's screening rules."""

from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from pydantic import BaseModel

from knowledge import contacts
from knowledge.contacts import Contact
from knowledge.database import Database, Scope
from knowledge.lines import Line
from policy.errors import NotFoundError
from policy.screening import Handling, Screened, WithheldCalls, screen
from telephony import numbers, refused_numbers
from voice_agent.runtime.settings import Settings
from voice_agent.services.line_options import save_options


class Rules(BaseModel, frozen=True):
    """A line's screening, as `screening show` prints it."""

    line_id: UUID
    number: str
    straight_through: list[Contact]
    ring: str | None
    """The transfer list that those contacts ring; null for the line's first."""
    refused: list[str]
    """Numbers, and prefixes that end in a star."""
    withheld: WithheldCalls
    end_silent_calls: bool
    end_sales_calls: bool
    remarks: list[str]


class RulesChange(NamedTuple):
    """What is None stays as it is. Contacts are given by name, number or id, and an empty `ring` is the first list."""

    add_straight_through: Sequence[str] = ()
    remove_straight_through: Sequence[str] = ()
    add_refused: Sequence[str] = ()
    remove_refused: Sequence[str] = ()
    ring: str | None = None
    withheld: WithheldCalls | None = None
    end_silent_calls: bool | None = None
    end_sales_calls: bool | None = None


async def rules_of(scope: Scope, line: Line) -> Rules:
    stored, lists = line.options.screening, line.options.transfer_lists
    chosen = [one for one in await contacts.every(scope) if one.id in stored.straight_through]
    remarks = [f"{one.name} is blocked, and so is turned away." for one in chosen if one.blocked]
    if chosen and not (stored.ring in lists if stored.ring else lists):
        missing = f"no transfer list {stored.ring!r}" if stored.ring else "no transfer list"
        remarks.append(f"The line has {missing}, so the agent answers the contacts who go straight through.")
    shown = stored.model_dump() | {"straight_through": chosen}
    return Rules(line_id=line.id, number=line.number, remarks=remarks, **shown)


async def try_number(scope: Scope, line: Line, given: str) -> Screened:
    """What a call that shows this would get."""
    number = None if numbers.is_withheld(given) else numbers.e164(given, numbers.region_of(line.number))
    known = await contacts.all_with_number(scope, number)
    if any(one.blocked for one in known):
        return Screened(Handling.LEAVE_UNANSWERED, "The contact is blocked.")
    return screen(line.options.screening, number, [one.id for one in known])


async def change(
    database: Database, settings: Settings, line: Line, given: RulesChange, *, operator: bool
) -> Rules:
    stored, lists = line.options.screening, line.options.transfer_lists
    if given.ring and given.ring not in lists:
        raise NotFoundError(
            f"The line has no transfer list {given.ring[:80]!r}.",
            f"Choose from: {', '.join(lists)}." if lists else "Give it one first.",
        )
    async with database.account(line.account_id) as scope:
        chosen = [one.id for one in (await rules_of(scope, line)).straight_through]
        gone = {(await _contact(scope, line, who)).id for who in given.remove_straight_through}
        chosen += [(await _contact(scope, line, who)).id for who in given.add_straight_through]
    lifted = {refused_numbers.read(entry, line.number) for entry in given.remove_refused}
    if unknown := sorted(lifted - set(stored.refused)):
        raise NotFoundError(
            f"The line does not refuse {unknown[0]}.", "`voice-agent screening show` lists them."
        )
    refused = [entry for entry in stored.refused if entry not in lifted]
    refused += [refused_numbers.read(entry, line.number) for entry in given.add_refused]
    switches = {name: getattr(given, name) for name in ("withheld", "end_silent_calls", "end_sales_calls")}
    screening = {
        **stored.model_dump(),
        **{name: value for name, value in switches.items() if value is not None},
        "straight_through": [one for one in dict.fromkeys(chosen) if one not in gone],
        "refused": list(dict.fromkeys(refused)),
        "ring": stored.ring if given.ring is None else given.ring or None,
    }
    saved = await save_options(database, settings, line, {"screening": screening}, operator=operator)
    async with database.account(line.account_id) as scope:
        return await rules_of(scope, saved)


async def _contact(scope: Scope, line: Line, who: str) -> Contact:
    is_number = len(who) < len(str(line.id)) and not any(map(str.isalpha, who))
    return await contacts.find(scope, numbers.e164(who, numbers.region_of(line.number)) if is_number else who)
