"""All that is held about one caller. Each is a POST, so that no number stands in a URL or a proxy's log."""

from typing import Annotated

from pydantic import Field

from knowledge.people.erasure import PersonErased
from knowledge.people.holdings import PersonHoldings
from voice_agent.services import people
from voice_agent.web.routing import Download, Input, RequestContext, Routes

routes = Routes("People")

_Short = Annotated[str, Field(max_length=200)]


class PersonWanted(Input, frozen=True):
    who: _Short
    """A number, or a contact's name or id. Either covers all of a contact's numbers."""
    names: Annotated[tuple[_Short, ...], Field(max_length=10)] = ()
    """Names that they go by. What others left from the same telephone is then not taken as theirs."""


class PersonChosen(PersonWanted, frozen=True):
    keep: tuple[_Short, ...] = ()
    """The ids of certain mentions to leave alone."""
    also: tuple[_Short, ...] = ()
    """The ids of uncertain mentions that are about this person."""


@routes.post("/people/show")
async def show_person(ctx: RequestContext, body: PersonWanted) -> PersonHoldings:
    """What is held about a person, and what else names them. It changes nothing."""
    return await people.show(ctx.database, ctx.settings, people.Request(ctx.account_id, **dict(body)))


@routes.post("/people/erase")
async def erase_person(ctx: RequestContext, body: PersonChosen) -> PersonErased:
    """Erase their calls, messages, bookings and contact, and their name and number elsewhere. It ends their call."""
    return await people.erase(ctx.database, ctx.settings, people.Request(ctx.account_id, **dict(body)))


@routes.post("/people/export")
async def export_person(ctx: RequestContext, body: PersonChosen) -> Download:
    """A zip for the person: a page to read, and the same as JSON. The mentions in `keep` are left out."""
    made = await people.export(ctx.database, ctx.settings, people.Request(ctx.account_id, **dict(body)))
    return Download(made.zipped, "application/zip", f"your-data-{made.held.exported_at:%Y-%m-%d}.zip")
