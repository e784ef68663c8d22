"""Who a person is: their numbers, the names that they go by, and which calls and bookings are theirs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from knowledge import contacts
from knowledge.contacts import Contact
from knowledge.database import Scope
from policy import mentions
from policy.errors import InvalidInputError, RefusedError

_LONGEST_NAME = 80
_MOST_NAMES = 20


@dataclass(frozen=True)
class Person:
    contact: Contact | None
    # Without those that another contact has too.
    numbers: list[str]
    names: list[str]
    # Whether the owner has named them, as a contact or just now. Otherwise all names are as callers gave them.
    is_named: bool
    calls: list[UUID]
    bookings: list[UUID]
    remembered: list[UUID]
    # Other names that were given from their numbers. What was left under these is not theirs.
    sharers: list[str]
    calls_of_sharers: list[UUID]
    bookings_of_sharers: list[UUID]
    # Of their contact's numbers, those that are the owner's or a line's too.
    own_numbers: list[str]
    # Everyone else whom the account knows by name.
    others: list[str]

    @property
    def label(self) -> str:
        return next(iter([*self.names, *self.numbers]), "this contact")

    @cached_property
    def finder(self) -> mentions.Finder:
        return mentions.Finder(self.numbers, self.names, self.others)

    @property
    def seems_several(self) -> bool:
        return any(not mentions.alike(self.names[0], name) for name in self.names[1:])


async def identify(
    scope: Scope, contact: Contact | None, number: str | None, names: Sequence[str], *, whole_number: bool
) -> Person:
    """With `whole_number` and no `names`, all that came from their numbers is theirs, under whatever name."""
    for name in names:
        if not mentions.words_of(name) or len(name) > _LONGEST_NAME:
            raise InvalidInputError(f"{name[:40]!r} is not a name.", "Give one such as 'Ann Miller'.")
    contact = contact or await _contact_at(scope, number, names)
    own = set(await scope.value("people.own_numbers"))
    if number in own:
        raise RefusedError(
            f"{number} is your own number, or a line's.",
            "`voice-agent call erase --number` erases its calls.",
        )
    every = contact.numbers if contact else [number] if number else []
    numbers, contact_id = [one for one in every if one not in own], contact and contact.id
    # Of a number that another contact has too, only what shows that it is theirs is.
    fellows = {
        (one, other.name)
        for one in numbers
        for other in await contacts.all_with_number(scope, one)
        if other.id != contact_id
    }
    shared, of_fellows = {one for one, _ in fellows}, {name for _, name in fellows}
    known = [name for name in (*([contact.name] if contact else []), *names) if mentions.words_of(name)]
    calls = await scope.records("people.calls", numbers, contact_id, list(own))
    call_ids = [row["id"] for row in calls]
    bookings = await scope.records("people.bookings", numbers, call_ids)
    given = [
        row
        for row in await scope.records("people.names_given", numbers, call_ids)
        if mentions.words_of(row["name"])
    ]
    divided = bool(known) and (bool(names) or bool(shared) or not whole_number)
    sharers = {
        row["name"] for row in given if divided and not _goes_by(row["name"], known, of_fellows)
    } | of_fellows.difference(known)
    # Their PIN, or their own name on the same call, says that it was they who rang.
    proven = {row["id"] for row in calls if row["verified"]}
    proven |= {row["session_id"] for row in given if row["name"] not in sharers}
    in_doubt = {row["session_id"] for row in given if row["name"] in sharers}
    in_doubt |= {row["id"] for row in calls if row["number"] in shared and row["contact_id"] != contact_id}
    not_theirs = (in_doubt - proven) & set(call_ids)
    theirs = [row["name"][:_LONGEST_NAME] for row in given if row["name"] not in sharers]
    elsewhere = await scope.records("people.names_of_others", numbers, contact_id)
    return Person(
        contact=contact,
        numbers=[one for one in numbers if one not in shared],
        names=list(dict.fromkeys([*known, *theirs]))[:_MOST_NAMES],
        is_named=bool(known),
        calls=[one for one in call_ids if one not in not_theirs],
        bookings=[row["id"] for row in bookings if row["name"] not in sharers],
        remembered=[row["id"] for row in await scope.records("people.remembered", numbers, list(sharers))],
        sharers=sorted(sharers),
        calls_of_sharers=sorted(not_theirs),
        bookings_of_sharers=[row["id"] for row in bookings if row["name"] in sharers],
        own_numbers=[one for one in every if one in own],
        others=[*sharers, *(row["name"] for row in elsewhere)],
    )


async def _contact_at(scope: Scope, number: str | None, names: Sequence[str]) -> Contact | None:
    found = await contacts.all_with_number(scope, number)
    if len(found) < 2:
        return next(iter(found), None)
    if len(named := [one for one in found if one.name.casefold() in map(str.casefold, names)]) == 1:
        return named[0]
    raise RefusedError(
        f"{' and '.join(one.name for one in found)} share {number}.", "Give one of them by name instead."
    )


def _goes_by(given: str, theirs: Sequence[str], of_others: Collection[str]) -> bool:
    """A last name alone fits everyone in a household, and so is nobody's."""
    if given.casefold() in map(str.casefold, theirs):
        return True
    return any(mentions.alike(given, name) for name in theirs) and not any(
        mentions.alike(given, name) for name in of_others
    )
