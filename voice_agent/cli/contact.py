"""Contacts."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from knowledge import contacts
from knowledge.contacts import Contact
from knowledge.database import Scope
from policy.errors import InvalidInputError
from telephony import address_book, contact_files, numbers
from voice_agent.cli.command import CommandContext, ask_secret, command, group
from voice_agent.cli.output import table
from voice_agent.runtime import user_paths
from voice_agent.runtime.text_files import read_text

app = group()

Who = Annotated[str, typer.Argument(metavar="CONTACT", help="A name, or a number in E.164.")]
Region = Annotated[
    str | None, typer.Option(help="Of numbers without a country code, such as DE. Else your lines'.")
]
_NOTE = "What else you call them, such as plumber. No call is told it."
_FILE_BYTES = 50 * 1024 * 1024


@command(app)
async def add(
    ctx: CommandContext,
    name: Annotated[str, typer.Argument(metavar="NAME")],
    given: Annotated[
        list[str], typer.Argument(metavar="NUMBER...", help="The first is the one that is dialled.")
    ],
    region: Region = None,
    note: Annotated[str, typer.Option(help=_NOTE)] = "",
) -> None:
    """Add a contact."""
    async with ctx.scope() as (scope, _):
        contact = await address_book.add(scope, name, given, region, note)
        shared = await _shared(scope, contact)
    ctx.show(contact, "\n".join([_contacts([contact]), *shared]))


@command(app, "list")
async def list_contacts(ctx: CommandContext) -> None:
    """List the contacts."""
    async with ctx.scope() as (scope, _):
        found = await contacts.every(scope)
    ctx.show(found, _contacts(found))


@command(app)
async def find(
    ctx: CommandContext,
    said: Annotated[list[str], typer.Argument(metavar="WORDS...", help="Such as: the plumber.")],
) -> None:
    """Show whom these words may mean, by name, note and sound, as the agent finds them."""
    from voice_agent.language.contact_words import vocabulary

    async with ctx.scope() as (scope, _):
        found = await contacts.matching(scope, " ".join(said), vocabulary())
    rows = [(one.name, one.matched_by, ", ".join(one.numbers), one.note) for one in found]
    ctx.show(found, table(("name", "by", "numbers", "note"), rows, "No contact fits."))


@command(app, "set")
async def change(
    ctx: CommandContext,
    who: Who,
    name: Annotated[str | None, typer.Option(help="Their new name.")] = None,
    note: Annotated[str | None, typer.Option(help=_NOTE)] = None,
    add_number: Annotated[list[str] | None, typer.Option(metavar="NUMBER")] = None,
    remove_number: Annotated[list[str] | None, typer.Option(metavar="NUMBER")] = None,
    pin: Annotated[
        bool | None, typer.Option("--pin/--no-pin", help="Ask for a new PIN, or remove theirs.")
    ] = None,
    region: Region = None,
) -> None:
    """Change a contact's name, note, numbers or PIN."""
    new_pin = ask_secret("PIN").strip() if pin else None
    async with ctx.scope() as (scope, _):
        contact, region = await contacts.find(scope, who), await address_book.home_region(scope, region)
        await contacts.change(scope, contact, name=name, note=note)
        for number in remove_number or ():
            await contacts.remove_number(scope, contact, numbers.e164(number, region))
        await contacts.add_numbers(
            scope, contact.id, [numbers.e164(number, region) for number in add_number or ()]
        )
        if pin is not None:
            await contacts.set_pin(scope, contact, new_pin)
        contact = await contacts.find(scope, str(contact.id))
        shared = await _shared(scope, contact)
    ctx.show(contact, "\n".join([_contacts([contact]), *shared]))


@command(app)
async def block(ctx: CommandContext, who: Who) -> None:
    """Turn away their calls unanswered, and never dial them. An unknown number becomes a contact."""
    await _set_blocked(ctx, who, blocked=True)


@command(app)
async def unblock(ctx: CommandContext, who: Who) -> None:
    """Take their calls again."""
    await _set_blocked(ctx, who, blocked=False)


@command(app)
async def remove(ctx: CommandContext, who: Who) -> None:
    """Remove a contact. Their calls are kept; `person erase` erases all of a person."""
    async with ctx.scope() as (scope, _):
        await contacts.remove(scope, contact := await contacts.find(scope, who))
        own = [number for number in contact.numbers if not await contacts.all_with_number(scope, number)]
    left = [
        f"Their calls, messages and bookings stay, and so do memories about them. To erase those too: "
        f"`voice-agent person erase {number} --name {shlex.quote(contact.name)}`."
        for number in own[:1]
    ]
    left += [f"They also had {', '.join(own[1:])}."] * (len(own) > 1)
    ctx.show(contact, "\n".join([f"Removed {contact.name}.", *left]))


@command(app, "import")
async def import_file(
    ctx: CommandContext, file: Annotated[Path, typer.Argument(metavar="FILE")], region: Region = None
) -> None:
    """Add the contacts in a vCard or CSV file.

    It reads the CSV of Google, Outlook or a spreadsheet, up to 50 MiB. Each entry that is left out is named
    by its line, and makes the exit status non-zero. Importing again changes nothing.
    """
    text = read_text(user_paths.expanded(file), _FILE_BYTES)
    async with ctx.scope() as (scope, _):
        contents = contact_files.read(text, await address_book.home_region(scope, region))
        merged = await address_book.merge(scope, contents.cards)
    problems = sorted(contents.problems)
    remarks = [*contents.remarks, *merged.remarks]
    counts = {
        "added": merged.added,
        "extended": merged.extended,
        "unchanged": merged.unchanged,
        "without_number": contents.without_number,
    }
    summary = ", ".join(f"{count} {what.replace('_', ' a ')}" for what, count in counts.items())
    ctx.show(
        counts | {"problems": [problem._asdict() for problem in problems], "remarks": remarks},
        "\n".join([f"{summary}.", *remarks, *(f"Line {line}: {message}" for line, message in problems)]),
    )
    if problems:
        raise InvalidInputError(
            f"{len(problems)} left out, the rest imported. Line {problems[0].line}: {problems[0].message}"
        )


async def _set_blocked(ctx: CommandContext, who: str, *, blocked: bool) -> None:
    async with ctx.scope() as (scope, _):
        contact = await address_book.set_blocked(scope, who, blocked=blocked)
    ctx.show(contact, _contacts([contact]))


async def _shared(scope: Scope, contact: Contact) -> list[str]:
    return [
        f"They share {number} with {other.name}."
        for number in contact.numbers
        for other in await contacts.all_with_number(scope, number)
        if other.id != contact.id
    ]


def _contacts(found: list[Contact]) -> str:
    rows = [
        (c.name, "blocked" if c.blocked else "PIN" if c.has_pin else "", ", ".join(c.numbers), c.note)
        for c in found
    ]
    return table(("name", "", "numbers", "note"), rows, "No contacts yet.")
