"""People whom the agent can ring, recognise by a PIN, or turn away."""

import asyncio
from typing import Annotated, Literal
from uuid import UUID

from pydantic import BaseModel, Field

from knowledge import contacts
from knowledge.contacts import Contact, MatchedContact
from telephony import address_book, contact_files
from telephony.contact_files import export
from voice_agent.language.contact_words import vocabulary
from voice_agent.runtime.text_files import read_text
from voice_agent.web.left_out import LeftOutRows
from voice_agent.web.paging import Page, Paging
from voice_agent.web.routing import Download, Input, RequestContext, Routes
from voice_agent.web.uploads import Upload

routes = Routes("Contacts")

Number = Annotated[str, Field(max_length=40)]
Region = Annotated[
    str | None,
    Field(max_length=2, description="Of numbers without a country code, such as DE. Else your lines'."),
]


class ContactQuery(Paging, frozen=True):
    search: str = Field(
        "",
        max_length=80,
        description="A part of a name, a note or a number. If none has it, whom it may mean.",
    )


class ContactWords(Input, frozen=True):
    said: str = Field(max_length=200, description="Such as: the plumber.")


class ContactsFound(BaseModel, frozen=True):
    items: list[MatchedContact]


class NewContact(Input, frozen=True):
    name: str = Field(max_length=80)
    numbers: list[Number] = Field(min_length=1, max_length=50, description="The first is dialled.")
    note: str = Field("", max_length=contacts.NOTE_CHARACTERS, description="What else you call them.")
    region: Region = None


class ContactChange(Input, frozen=True):
    name: str | None = Field(None, max_length=80)
    numbers: list[Number] | None = Field(None, max_length=50, description="All of them, in order.")
    note: str | None = Field(None, max_length=contacts.NOTE_CHARACTERS)
    blocked: bool | None = None
    region: Region = None


class ContactPin(Input, frozen=True):
    pin: str = Field(max_length=40, repr=False, description="4 to 12 digits.")


class ContactNumber(Input, frozen=True):
    number: Number


class ContactUpload(Upload, frozen=True):
    region: Region = None


class ContactsImported(BaseModel, frozen=True):
    added: int
    extended: int
    unchanged: int
    without_number: int
    left_out: LeftOutRows
    remarks: list[str] = Field(
        description="Columns that were left out or guessed, and the first shared numbers."
    )


class ContactExportQuery(Input, frozen=True):
    format: Literal["vcf", "csv"] = "vcf"


@routes.get("/contacts")
async def list_contacts(ctx: RequestContext, query: ContactQuery) -> Page[Contact]:
    """By name."""
    async with ctx.scope() as scope:
        found = await contacts.page(scope, query.search, query.after(tuple[str, UUID]), query.limit + 1)
        if not (found or query.cursor):
            near = await contacts.matching(scope, query.search, vocabulary())
            found = [Contact(**dict(one)) for one in near[: query.limit]]
    return query.page(found, lambda one: (one.name, one.id))


@routes.get("/contacts/find")
async def find_contacts(ctx: RequestContext, query: ContactWords) -> ContactsFound:
    """Whom these words may mean, by name, note and sound, the likeliest first."""
    async with ctx.scope() as scope:
        return ContactsFound(items=await contacts.matching(scope, query.said, vocabulary()))


@routes.post("/contacts", 201)
async def add_contact(ctx: RequestContext, body: NewContact) -> Contact:
    """Add a contact."""
    async with ctx.scope() as scope:
        return await address_book.add(scope, body.name, body.numbers, body.region, body.note)


@routes.post("/contacts/block")
async def block_number(ctx: RequestContext, body: ContactNumber) -> Contact:
    """Turn away its calls unanswered, and never dial it. An unknown number becomes a contact."""
    async with ctx.scope() as scope:
        [number] = await address_book.whole_numbers(scope, [body.number])
        return await address_book.set_blocked(scope, number, blocked=True)


@routes.post("/contacts/import")
async def import_contacts(ctx: RequestContext, body: ContactUpload) -> ContactsImported:
    """Add the contacts in a vCard or CSV file. Importing it again changes nothing."""
    async with ctx.scope() as scope:
        region = await address_book.home_region(scope, body.region)
    with body.as_file(ctx.settings) as file:
        text = await asyncio.to_thread(read_text, file, ctx.settings.import_bytes)
    contents = await asyncio.to_thread(contact_files.read, text, region)
    async with ctx.scope() as scope:
        merged = await address_book.merge(scope, contents.cards)
    return ContactsImported(
        added=merged.added,
        extended=merged.extended,
        unchanged=merged.unchanged,
        without_number=contents.without_number,
        left_out=LeftOutRows.of(contents.problems),
        remarks=[*contents.remarks, *merged.remarks[:50]],
    )


@routes.get("/contacts/export")
async def export_contacts(ctx: RequestContext, query: ContactExportQuery) -> Download:
    """Names, numbers and notes, as vCard or CSV."""
    async with ctx.scope() as scope:
        every = await contacts.every(scope)
    write, kind = (export.as_csv, "csv") if query.format == "csv" else (export.as_vcards, "vcard")
    text = await asyncio.to_thread(write, every)
    return Download(text.encode(), f"text/{kind}; charset=utf-8", f"contacts.{query.format}")


@routes.patch("/contacts/{contact_id}")
async def change_contact(ctx: RequestContext, contact_id: UUID, body: ContactChange) -> Contact:
    """Change their name, note or numbers, or block or unblock them."""
    async with ctx.scope() as scope:
        contact = await contacts.find(scope, str(contact_id))
        await contacts.change(scope, contact, name=body.name, blocked=body.blocked, note=body.note)
        if body.numbers is not None:
            numbers = await address_book.whole_numbers(scope, body.numbers, body.region)
            await contacts.set_numbers(scope, contact, numbers)
        return await contacts.find(scope, str(contact_id))


@routes.delete("/contacts/{contact_id}")
async def remove_contact(ctx: RequestContext, contact_id: UUID) -> None:
    """Remove a contact. Their calls are kept."""
    async with ctx.scope() as scope:
        await contacts.remove(scope, await contacts.find(scope, str(contact_id)))


@routes.put("/contacts/{contact_id}/pin")
async def set_contact_pin(ctx: RequestContext, contact_id: UUID, body: ContactPin) -> None:
    """Give them a PIN. It is stored hashed, and cannot be read back."""
    async with ctx.scope() as scope:
        await contacts.set_pin(scope, await contacts.find(scope, str(contact_id)), body.pin)


@routes.delete("/contacts/{contact_id}/pin")
async def remove_contact_pin(ctx: RequestContext, contact_id: UUID) -> None:
    """Take their PIN away."""
    async with ctx.scope() as scope:
        await contacts.set_pin(scope, await contacts.find(scope, str(contact_id)), None)
