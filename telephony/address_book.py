"""An account's contacts, from numbers as people write them and from address books."""

from collections.abc import Sequence
from typing import NamedTuple

from knowledge import contacts, lines
from knowledge.contacts import Contact
from knowledge.database import Scope
from policy.errors import InvalidInputError
from telephony import numbers
from telephony.contact_files import Card, Problem


class Merged(NamedTuple):
    added: int
    extended: int
    unchanged: int
    problems: list[Problem]


async def home_region(scope: Scope, given: str | None) -> str | None:
    """Where national numbers belong: as given, else where the account's lines are, if they agree."""
    if given:
        if not numbers.is_region(region := given.strip().upper()):
            raise InvalidInputError(f"{given!r} is not a country.", "Give two letters, such as US or DE.")
        return region
    regions = {numbers.region_of(line.number) for line in await lines.every(scope)}
    return regions.pop() if len(regions) == 1 else None


async def whole_numbers(scope: Scope, given: Sequence[str], region: str | None = None) -> list[str]:
    region = await home_region(scope, region)
    return [numbers.e164(number, region) for number in given]


async def add(scope: Scope, name: str, given: Sequence[str], region: str | None, note: str = "") -> Contact:
    contact_id = await contacts.create(scope, name, await whole_numbers(scope, given, region), note)
    return await contacts.find(scope, str(contact_id))


async def set_blocked(scope: Scope, who: str, *, blocked: bool) -> Contact:
    """By name or number. An unknown number that is blocked becomes a contact."""
    if not any(character.isalpha() for character in who):
        [who] = await whole_numbers(scope, [who])
        if blocked and not await contacts.with_number(scope, who):
            await contacts.create(scope, who, [who])
    await contacts.change(scope, contact := await contacts.find(scope, who), blocked=blocked)
    return contact.model_copy(update={"blocked": blocked})


async def merge(scope: Scope, cards: Sequence[Card]) -> Merged:
    """A card with a known contact's name and one of their numbers adds to them. No number changes hands."""
    holders = {number: (one.id, one.name) for one in await contacts.every(scope) for number in one.numbers}
    added = extended = unchanged = 0
    problems = []
    for card in cards:
        name = (
            " ".join("".join(c if c.isprintable() else " " for c in card.name).split())[:80].strip()
            or card.numbers[0]
        )
        held = [(number, *holders[number]) for number in card.numbers if number in holders]
        same = next((holder for _, holder, known in held if known.casefold() == name.casefold()), None)
        problems += [
            Problem(card.line, f"{n} already belongs to {known}.")
            for n, holder, known in held
            if holder != same
        ]
        new = [number for number in card.numbers if number not in holders]
        note = card.note[: contacts.NOTE_CHARACTERS]
        if same and note:
            await contacts.note_if_none(scope, same, note)
        if not new:
            unchanged += same is not None
            continue
        if same:
            await contacts.add_numbers(scope, same, new)
        holders |= dict.fromkeys(new, (same or await contacts.create(scope, name, new, note), name))
        added, extended = added + (not same), extended + bool(same)
    return Merged(added, extended, unchanged, problems)
