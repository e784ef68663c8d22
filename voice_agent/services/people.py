"""A caller's data on request: showing it, handing it over and erasing it."""

import asyncio
import io
import zipfile
from collections.abc import Collection, Sequence
from typing import NamedTuple
from uuid import UUID

from knowledge import calls, tables
from knowledge.database import Database
from knowledge.erasures import log
from knowledge.journal import set_aside
from knowledge.journal.recovery import recover
from knowledge.people import erasure, holdings, record
from knowledge.people.erasure import PersonErased
from knowledge.people.holdings import PersonHoldings
from policy.errors import NotFoundError, RefusedError
from telephony import outbound, people
from voice_agent.calendars.upkeep import remove_erased
from voice_agent.conversation.sip_api import sip_api
from voice_agent.runtime.settings import Settings
from voice_agent.services import person_page

_HANG_UP_SECONDS = 30
_LOOK_SECONDS = 0.25


class Request(NamedTuple):
    account_id: UUID
    # A number, or a contact's name or id.
    who: str
    names: Sequence[str] = ()
    # The ids of mentions: certain ones to leave alone, and uncertain ones to take as theirs.
    keep: Collection[str] = ()
    also: Collection[str] = ()


class Export(NamedTuple):
    zipped: bytes
    held: record.Record
    # For the owner, who passes it on.
    remarks: list[str]


async def show(database: Database, settings: Settings, request: Request) -> PersonHoldings:
    await recover(database, settings.home.spool, settings.lost_seconds)
    async with database.account(request.account_id) as scope:
        await tables.freeze(scope)
        return await holdings.of(scope, await people.find(scope, request.who, request.names))


async def erase(database: Database, settings: Settings, request: Request) -> PersonErased:
    await _hang_up(database, settings, request)
    async with database.account(request.account_id) as scope:
        await calls.lock(scope)
        person = await people.find(scope, request.who, request.names)
        done = await erasure.erase(scope, person, keep=request.keep, also=request.also)
    # No runner may be there to do these.
    await log.copy(database, settings.home.erasures)
    await set_aside.discard_erased(database, settings.home.spool)
    owed = await remove_erased(database, settings, request.account_id)
    return done.model_copy(update={"stays": [*owed, *done.stays]})


async def export(database: Database, settings: Settings, request: Request) -> Export:
    await recover(database, settings.home.spool, settings.lost_seconds)
    async with database.account(request.account_id) as scope:
        await tables.freeze(scope)
        person = await people.find(scope, request.who, request.names, for_them=True)
        held = await record.of(scope, person, leave_out=request.keep, also=request.also)
    if held.is_empty:
        raise NotFoundError(
            f"Nothing is held about {person.label}.",
            "Check the number: `voice-agent call list` shows the calls.",
        )
    remarks = ["Read it before you send it: your notes may speak of people whom the agent does not know."]
    if person.sharers:
        remarks.append(
            f"What came from this telephone under the name {', '.join(person.sharers)} is left out. "
            "If that is the same person, give that name as well (--name)."
        )
    return Export(await asyncio.to_thread(_zipped, held), held, remarks)


def _zipped(held: record.Record) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("your-data.html", person_page.render(held))
        archive.writestr("data.json", held.model_dump_json(indent=2))
    return content.getvalue()


async def _hang_up(database: Database, settings: Settings, request: Request) -> None:
    """Its worker knows their number, and would store a message or a booking after the erasure."""
    dropped: set[UUID] = set()
    until = asyncio.get_running_loop().time() + _HANG_UP_SECONDS
    while True:
        await recover(database, settings.home.spool, settings.lost_seconds)
        async with database.account(request.account_id) as scope:
            person = await people.find(scope, request.who, request.names)
            if not (live := await holdings.live_calls(scope, person)):
                return
            if not dropped:
                # Nobody is hung up on for a request that is then refused.
                erasure.chosen((await holdings.of(scope, person)).mentions, request.keep, request.also)
            await erasure.call_off(scope, person)
            live = await holdings.live_calls(scope, person)
            new = await calls.among(scope, [one for one in live if one not in dropped])
        for call in new:
            async with sip_api(database, settings) as sip_client:
                await outbound.hang_up(sip_client, call)
        dropped.update(live)
        if asyncio.get_running_loop().time() > until:
            raise RefusedError(
                "Their call has not ended yet, and nothing was erased.", "Try again in a minute."
            )
        await asyncio.sleep(_LOOK_SECONDS)
