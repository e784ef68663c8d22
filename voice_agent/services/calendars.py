"""The owner's work on their calendars: connecting one to a CalDAV server, and its private feed."""

import asyncio
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit
from uuid import UUID

from knowledge import accounts, bookings, calendars, lines
from knowledge.calendars import Calendar
from knowledge.database import Database, Scope
from policy.errors import InvalidInputError, RefusedError
from policy.hours import Period
from policy.slots import MAIN_CALENDAR
from voice_agent.calendars import events, upkeep
from voice_agent.calendars.caldav import CalendarAwayError, Client, Collection
from voice_agent.runtime import addresses, public_urls
from voice_agent.runtime.settings import Settings, checked_url

FEED_PATH = "/api/calendar-feeds/{}/bookings.ics"
_FEED_HISTORY = timedelta(days=90)


async def every(scope: Scope) -> list[Calendar]:
    await calendars.ensure(scope, MAIN_CALENDAR)
    return await calendars.every(scope)


async def connect(
    database: Database,
    settings: Settings,
    account_id: UUID,
    name: str,
    url: str,
    username: str,
    password: str,
    *,
    operator: bool,
    choice: str | None = None,
) -> Calendar:
    """`choice` names one of several calendars at that address. Bookings that are ahead are copied there."""
    name, url, username = calendars.name_of(name), _checked(url), username.strip()
    is_own = not operator and await _check_reach(database, account_id, url)
    reach = {"public_only": not operator, "own_network": is_own}
    if ":" in username or not f"{username}{password}".isprintable():
        raise InvalidInputError(
            "The username holds a colon, or it or the password is unreadable.", "Type them again."
        )
    try:
        async with Client(url, username, password, **reach) as client:
            chosen = _chosen(await client.discover(), choice)
        async with Client(chosen.url, username, password, **reach) as client:
            await client.between(Period(now := datetime.now(UTC), now + timedelta(days=1)))
    except CalendarAwayError as error:
        raise InvalidInputError(f"{error.cause} Nothing was saved.", error.remedy) from None
    # What the earlier server still has to delete cannot be reached afterwards.
    await upkeep.remove_erased(database, settings, account_id)
    async with database.account(account_id) as scope:
        calendar, sealed = await calendars.ensure(scope, name), addresses.vault(settings).seal(password)
        await calendars.connect(scope, calendar, chosen.url, username, sealed, **reach)
    return await check(database, settings, account_id, name)


async def check(database: Database, settings: Settings, account_id: UUID, wanted: str | UUID) -> Calendar:
    async with database.account(account_id) as scope:
        calendar = await calendars.find(scope, wanted)
    await upkeep.check(database, settings, calendar)
    async with database.account(account_id) as scope:
        return await calendars.find(scope, calendar.id)


async def disconnect(
    database: Database, settings: Settings, account_id: UUID, wanted: str | UUID
) -> Calendar:
    """It is built in again, with its bookings. Their events stay on the server."""
    await upkeep.remove_erased(database, settings, account_id)
    async with database.account(account_id) as scope:
        await calendars.disconnect(scope, (calendar := await calendars.find(scope, wanted)).id)
        return await calendars.find(scope, calendar.id)


async def remove(scope: Scope, wanted: str | UUID) -> None:
    """With its past bookings."""
    calendar = await calendars.find(scope, wanted)
    await calendars.lock(scope, calendar.id)
    if calendar.name == MAIN_CALENDAR:
        raise RefusedError("The main calendar stays.", "Disconnect it, or turn its feed off.")
    if using := [
        one.number for one in await lines.every(scope) if one.options.booking.calendar == calendar.name
    ]:
        raise RefusedError(
            f"The line {using[0]} books in it.", "Give it another with `voice-agent calendar use`."
        )
    if await bookings.every(scope, after=datetime.now(UTC), calendar_id=calendar.id):
        raise RefusedError("It has bookings that are still ahead.", "Cancel them first.")
    await calendars.remove(scope, calendar.id)


async def new_feed(scope: Scope, wanted: str | UUID, console_url: str) -> str:
    """Its address, which cannot be shown again."""
    return console_url + FEED_PATH.format(
        await calendars.replace_feed(scope, await calendars.find(scope, wanted))
    )


async def remove_feed(scope: Scope, wanted: str | UUID) -> None:
    await calendars.remove_feed(scope, (await calendars.find(scope, wanted)).id)


async def feed(database: Database, secret: str) -> bytes:
    calendar = await calendars.of_feed(database, secret)
    async with database.account(calendar.account_id) as scope:
        listed = await bookings.every(scope, after=datetime.now(UTC) - _FEED_HISTORY, calendar_id=calendar.id)
    title = "Bookings" if calendar.name == MAIN_CALENDAR else f"Bookings: {calendar.name}"
    return await asyncio.to_thread(events.written, listed, title)


def _checked(given: str) -> str:
    url = given.strip() if "://" in given else f"https://{given.strip()}"
    try:
        checked_url(url, ("http", "https"), "https://dav.example.com/")
    except ValueError as error:
        raise InvalidInputError(f"The calendar's address is wrong: {error}.") from None
    parts = urlsplit(url)
    if "@" in parts.netloc:
        raise InvalidInputError("The address holds a username or a password.", "Give those separately.")
    if parts.path.endswith(".ics"):
        raise InvalidInputError(
            "That is the address of a feed, which can only be read.", "Give the CalDAV address."
        )
    return url


async def _check_reach(database: Database, account_id: UUID, url: str) -> bool:
    """Of an address that is given through the API. Returns whether it is the operator's own server."""
    async with database.account(account_id) as scope:
        operators = await accounts.is_operator(scope)
    is_own = await public_urls.check_server(url, operators_account=operators)
    if urlsplit(url).scheme != "https" and not is_own:
        raise InvalidInputError(
            "The password would be sent without TLS.", f"Use https. {public_urls.OPERATOR_CAN}"
        )
    return is_own


def _chosen(found: Sequence[Collection], choice: str | None) -> Collection:
    fitting = [one for one in found if not choice or one.name.casefold() == choice.strip().casefold()]
    if len(fitting) == 1:
        return fitting[0]
    listed = "; ".join(f"{one.name} ({one.url})" for one in found[:20])
    raise InvalidInputError(
        f"That address has {'several calendars' if fitting else 'no calendar of that name'}.",
        f"Give the address of one, or its name (--choose): {listed}.",
    )
