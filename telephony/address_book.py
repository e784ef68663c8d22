"""An account's contacts, from numbers as people write them and from address books."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple
from uuid import UUID

from knowledge import contacts, lines
from knowledge.contacts import Contact
from knowledge.database import Scope
from policy.errors import InvalidInputError
from telephony import numbers
from telephony.contact_files import Card, labels


class Merged(NamedTuple):
    added: int
    extended: int
    unchanged: int
    # About the numbers that have become shared, and the notes that were too long.
    remarks: list[str]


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
    await contacts.lock(scope)
    for number in (whole := await whole_numbers(scope, given, region)):
        for holder in await contacts.all_with_number(scope, number):
            if labels.words(holder.name) == labels.words(name):
                raise InvalidInputError(
                    f"{number} already belongs to {holder.name}.",
                    "Change them with `voice-agent contact set`.",
                )
    contact_id = await contacts.create(scope, name, whole, note)
    return await contacts.find(scope, str(contact_id))


async def set_blocked(scope: Scope, who: str, *, blocked: bool) -> Contact:
    """By name, or all who have a number. An unknown number that is blocked becomes a contact."""
    found = []
    if not any(character.isalpha() for character in who):
        [who] = await whole_numbers(scope, [who])
        await contacts.lock(scope)
        if not (found := await contacts.all_with_number(scope, who)) and blocked:
            await contacts.create(scope, who, [who])
    for contact in (found := found or [await contacts.find(scope, who)]):
        await contacts.change(scope, contact, blocked=blocked)
    return found[0].model_copy(update={"blocked": blocked})


async def merge(scope: Scope, cards: Sequence[Card]) -> Merged:
    """A card with a known contact's name and one of their numbers adds to them. Under another name it shares it."""
    await contacts.lock(scope)
    # By number, each holder's name.
    holders: dict[str, dict[UUID, str]] = defaultdict(dict)
    for contact in await contacts.every(scope):
        for number in contact.numbers:
            holders[number][contact.id] = contact.name
    in_file = {_name(card).casefold() for card in cards}
    added = extended = unchanged = 0
    remarks = []
    for card in cards:
        name, note = _name(card), card.note[: contacts.NOTE_CHARACTERS]
        if note != card.note:
            remarks.append(
                f"Line {card.line}: {name}'s note is longer than the {len(note)} characters that are kept."
            )
        known = {holder: called for number in card.numbers for holder, called in holders[number].items()}
        same = _same_person(name, known, in_file)
        new = [number for number in card.numbers if same not in holders[number]]
        if same and note:
            await contacts.note_if_none(scope, same, note)
        if same:
            await contacts.add_numbers(scope, same, new)
        holder = same or await contacts.create(scope, name, new, note)
        for number in new:
            if first := next(iter(holders[number].values()), None):
                remarks.append(f"Line {card.line}: {name} shares {number} with {first}.")
            holders[number][holder] = known.get(holder, name)
        added += not same
        extended += bool(same and new)
        unchanged += not new
    return Merged(added, extended, unchanged, remarks)


def _name(card: Card) -> str:
    printable = "".join(c if c.isprintable() else " " for c in card.name)
    return " ".join(printable.split())[:80].strip() or card.numbers[0]


def _same_person(name: str, known: Mapping[UUID, str], in_file: Collection[str]) -> UUID | None:
    """Ann is Ann Lee, unless the file lists both. A number that stands for a name fits anyone."""
    if exact := [holder for holder, called in known.items() if called.casefold() == name.casefold()]:
        return exact[0]
    if not contacts.is_name(name):
        return next(iter(known), None)
    ours = set(labels.words(name).split())
    fitting = [
        holder
        for holder, called in known.items()
        if not contacts.is_name(called)
        or (
            called.casefold() not in in_file
            and ((theirs := set(labels.words(called).split())) <= ours or ours <= theirs)
        )
    ]
    return fitting[0] if len(fitting) == 1 else None
