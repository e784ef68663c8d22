"""People whom the owner knows. A number names one or several, and proves nothing: only their PIN does."""

import asyncio
import re
from collections.abc import Sequence
from uuid import UUID

from pydantic import BaseModel, Field

from knowledge import pins, search_patterns, text
from knowledge.database import Scope
from policy import contact_match
from policy.contact_match import NO_VOCABULARY, MatchedBy, Vocabulary
from policy.errors import InvalidInputError, NotFoundError

PIN = re.compile(r"[0-9]{4,12}")
NOTE_CHARACTERS = 200
# More than these are not worth reading out.
MOST_OFFERED = 5


class Contact(BaseModel, frozen=True):
    id: UUID
    name: str
    note: str
    """What else the owner calls them, such as "plumber". No call is told it."""
    numbers: list[str]
    blocked: bool
    has_pin: bool
    pin_version: int
    """It changes whenever their PIN is set or removed."""
    pin_hash: bytes | None = Field(exclude=True, repr=False)

    def number_to_dial(self) -> str:
        if not self.numbers:
            raise NotFoundError(f"{self.name} has no number.", "Add one with `voice-agent contact set`.")
        return self.numbers[0]


class MatchedContact(Contact, frozen=True):
    """A contact who may be meant, as `contact find` prints them."""

    matched_by: MatchedBy


def is_name(given: str) -> bool:
    """As opposed to a number."""
    return sum(map(str.isalpha, given)) > sum(map(str.isdigit, given))


async def lock(scope: Scope) -> None:
    """Until the transaction ends, so that two who look before they add do not both add."""
    await scope.run("contacts.lock")


async def create(scope: Scope, name: str, numbers: Sequence[str], note: str = "") -> UUID:
    contact_id: UUID = await scope.value("contacts.add", text.name(name, "contact"), _note(note))
    await add_numbers(scope, contact_id, numbers)
    return contact_id


async def add_numbers(scope: Scope, contact_id: UUID, numbers: Sequence[str]) -> None:
    for number in dict.fromkeys(numbers):
        await scope.run("contacts.add_number", contact_id, number)


async def every(scope: Scope) -> list[Contact]:
    return await scope.all(Contact, "contacts.list", None)


async def page(scope: Scope, search: str, after: tuple[str, UUID] | None, limit: int) -> list[Contact]:
    """By name, after the one with this name and id. `search` is a part of a name, a note or a number."""
    digits = None if re.search(r"[^\W\d]", search) else re.sub(r"\D", "", search).lstrip("0") or None
    words = search_patterns.of_words(search)
    return await scope.all(Contact, "contacts.page", words, digits, *(after or (None, None)), limit)


async def with_number(scope: Scope, number: str | None) -> Contact | None:
    """None too for a number that several share, since it does not say which of them it is."""
    found = await all_with_number(scope, number)
    return found[0] if len(found) == 1 else None


async def all_with_number(scope: Scope, number: str | None) -> list[Contact]:
    return await scope.all(Contact, "contacts.with_number", number) if number else []


async def dialled_as(scope: Scope, given: str, number: str) -> Contact | None:
    """Whom the owner means by `given`, which has led to this number."""
    return await find(scope, given) if is_name(given) else await with_number(scope, number)


async def settle_call(scope: Scope, session_id: UUID, contact: Contact) -> None:
    """Their PIN has shown whose a call with a shared number is."""
    await scope.run("contacts.settle_call", session_id, contact.id)


async def find(scope: Scope, wanted: str, vocabulary: Vocabulary = NO_VOCABULARY) -> Contact:
    """By id, by number, by name, or by a whole word of a name that only one has. It never guesses."""
    wanted = " ".join(wanted.split())
    found = await scope.all(Contact, "contacts.list", wanted)
    exact = [contact for contact in found if contact.name.casefold() == wanted.casefold()] or found
    if len(exact) == 1:
        return exact[0]
    remedy = "Give the whole name, or the number."
    if exact:
        raise NotFoundError(f"Several contacts match {wanted!r}: {offered(exact)}.", remedy)
    if is_name(wanted) and (near := await matching(scope, wanted, vocabulary)):
        raise NotFoundError(f"There is no contact {wanted!r}. Do you mean {offered(near)}?", remedy)
    raise NotFoundError(f"There is no contact {wanted!r}.", "`voice-agent contact list` shows them.")


async def matching(scope: Scope, said: str, vocabulary: Vocabulary) -> list[MatchedContact]:
    """Whom these words may mean, the likeliest first. Someone has to confirm it before anything is done."""
    rows = await scope.records("contacts.names")
    known = [(row["name"], row["note"]) for row in rows]
    # Thousands of names take long enough to be heard in a conversation.
    fits = await asyncio.to_thread(contact_match.best, said, known, vocabulary)
    ways = {rows[one.place]["id"]: one.by for one in fits}
    found = await scope.all(Contact, "contacts.among", list(ways)) if ways else []
    return [MatchedContact(**dict(one), matched_by=ways[one.id]) for one in found]


def offered(some: Sequence[Contact]) -> str:
    """To choose from."""
    named = [f"{one.name} ({one.numbers[0]})" if one.numbers else one.name for one in some[:MOST_OFFERED]]
    more = len(some) - len(named)
    return " or ".join(named + [f"{more} more"] * bool(more))


async def change(
    scope: Scope,
    contact: Contact,
    *,
    name: str | None = None,
    blocked: bool | None = None,
    note: str | None = None,
) -> None:
    name = None if name is None else text.name(name, "contact")
    await scope.run("contacts.change", contact.id, name, blocked, note and _note(note))


async def note_if_none(scope: Scope, contact_id: UUID, note: str) -> None:
    await scope.run("contacts.note_if_none", contact_id, _note(note))


def _note(given: str) -> str:
    printable = "".join(character if character.isprintable() else " " for character in given)
    return text.bounded(" ".join(printable.split()), "contact's note", NOTE_CHARACTERS)


async def remove_number(scope: Scope, contact: Contact, number: str) -> None:
    if number not in contact.numbers:
        raise NotFoundError(
            f"{contact.name} does not have {number}.", "`voice-agent contact list` shows them."
        )
    await scope.run("contacts.remove_number", contact.id, number)


async def set_numbers(scope: Scope, contact: Contact, numbers: Sequence[str]) -> None:
    """In this order. The first is the one that is dialled."""
    for number in set(contact.numbers) - set(numbers):
        await remove_number(scope, contact, number)
    await add_numbers(scope, contact.id, numbers)
    for number in dict.fromkeys(numbers):
        await scope.run("contacts.move_number_last", contact.id, number)


async def remove(scope: Scope, contact: Contact) -> None:
    await scope.run("contacts.remove", contact.id)


async def set_pin(scope: Scope, contact: Contact, pin: str | None) -> None:
    if pin is not None and not PIN.fullmatch(pin):
        raise InvalidInputError("A PIN has 4 to 12 digits.", "Choose six or more that are hard to guess.")
    await scope.run("contacts.set_pin", contact.id, await pins.hash_for_contact(scope, pin) if pin else None)


async def spend_pin_try(scope: Scope, contact: Contact, tries_a_day: int) -> bytes | None:
    """The hash to check against, if a try is left today. It is counted first, so calls at once get no more."""
    pin_hash: bytes | None = await scope.value("contacts.spend_pin_try", contact.id, tries_a_day)
    return pin_hash


async def refund_pin_try(scope: Scope, contact: Contact) -> None:
    await scope.run("contacts.refund_pin_try", contact.id)


async def hashes_to_screen(scope: Scope, times_a_day: int) -> list[bytes] | None:
    """Every PIN's hash; None past the day's limit, since each comparison tells a guesser something."""
    found = await scope.records("contacts.screen")
    return None if any(row["screened"] > times_a_day for row in found) else [row["pin_hash"] for row in found]


async def uncounted_hashes(scope: Scope) -> dict[UUID, bytes]:
    """By contact. For a test, which must not use up the tries that real callers have that day."""
    return {row["id"]: row["pin_hash"] for row in await scope.records("contacts.pin_hashes")}
