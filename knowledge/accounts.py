"""Accounts: one for each owner. The first is the default, and the operator's own."""

import asyncio
import difflib
import zoneinfo
from datetime import datetime
from functools import cache
from uuid import UUID

import asyncpg
from pydantic import BaseModel

from knowledge import text
from knowledge.database import Database, Scope
from policy import zones
from policy.errors import InvalidInputError, NotFoundError

FIRST_ACCOUNT = "owner"
FIRST_AGENT = "Assistant"


class Account(BaseModel, frozen=True):
    id: UUID
    name: str
    time_zone: str
    # Where a call to the owner rings.
    phone_number: str | None = None
    # Whether it belongs to whoever runs the installation. At most one does.
    is_operator: bool = False
    created_at: datetime


@cache
def _zones() -> dict[str, str]:
    """Listing them opens every file of the time zone database."""
    return {zone.lower(): zone for zone in sorted(zoneinfo.available_timezones() - {"localtime"})}


def time_zone_named(name: str) -> str:
    """The IANA name of a zone given in any case, with spaces, by its city alone, or as an offset."""
    if fixed := zones.of_offset(name):
        return fixed
    wanted = "_".join(name.split()).lower()
    known = _zones()
    if wanted in known:
        return known[wanted]
    cities = [zone for key, zone in known.items() if key.rpartition("/")[2] == wanted]
    if len(cities) == 1:
        return cities[0]
    close = cities or [known[key] for key in difflib.get_close_matches(wanted, known, n=3, cutoff=0.8)]
    raise InvalidInputError(
        f"{name!r} is not the name of a time zone.",
        f"Did you mean {' or '.join(close)}?" if close else "Give an IANA name such as Europe/Berlin.",
    )


async def add(database: Database, name: str, time_zone: str) -> Account:
    """A new account, with its default agent."""
    name, time_zone = text.name(name, "account"), time_zone_named(time_zone)
    try:
        async with database.operator() as scope:
            return await scope.one(Account, "accounts.add", name, time_zone, FIRST_AGENT)
    except asyncpg.UniqueViolationError:
        raise _taken(name) from None


async def default(database: Database, time_zone: str) -> Account:
    """The first account, which is made in this time zone if there is none."""
    async with database.operator() as scope:
        if existing := await scope.first(Account, "accounts.list"):
            return existing
        await scope.run("accounts.lock")
        return await scope.first(Account, "accounts.list") or await scope.one(
            Account, "accounts.add", FIRST_ACCOUNT, time_zone, FIRST_AGENT
        )


async def every(database: Database) -> list[Account]:
    async with database.operator() as scope:
        return await scope.all(Account, "accounts.list")


async def find(database: Database, id_or_name: str) -> Account:
    async with database.operator() as scope:
        if account := await scope.first(Account, "accounts.find", text.name(id_or_name, "account")):
            return account
    raise NotFoundError(f"There is no account {id_or_name!r}.", "`voice-agent account list` shows them.")


async def current(scope: Scope) -> Account:
    return await scope.one(Account, "accounts.current")


async def is_operator(scope: Scope) -> bool:
    """Whether the scope's account is the operator's own."""
    return (await current(scope)).is_operator


async def make_operator(database: Database, account: Account) -> Account | None:
    """Returns the account that was the operator's own until now, if another was."""
    async with database.operator() as scope:
        await scope.run("accounts.lock")
        former = await scope.first(Account, "accounts.unmark_operator", account.id)
        await scope.run("accounts.mark_operator", account.id)
        await scope.run("key_grants.revoke", account.id)
    return former


async def change(
    database: Database,
    account: Account,
    *,
    name: str | None = None,
    time_zone: str | None = None,
    phone_number: str | None = None,
) -> Account:
    """An empty `phone_number` removes it."""
    name = None if name is None else text.name(name, "account")
    time_zone = None if time_zone is None else await asyncio.to_thread(time_zone_named, time_zone)
    try:
        async with database.operator() as scope:
            return await scope.one(Account, "accounts.change", account.id, name, time_zone, phone_number)
    except asyncpg.UniqueViolationError:
        raise _taken(name) from None


async def names(scope: Scope) -> list[str]:
    """For the operator. Oldest first."""
    return [record["name"] for record in await scope.records("accounts.list")]


def _taken(name: str | None) -> InvalidInputError:
    return InvalidInputError(f"There is already an account named {name!r}.", "Choose another name.")
