"""All that is held about one caller."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from knowledge.people.erasure import PersonErased, chosen
from knowledge.people.holdings import PersonHoldings, PersonMention, counted_as
from policy.errors import InvalidInputError, RefusedError
from voice_agent.cli.command import CommandContext, ask, command, group
from voice_agent.cli.output import printable, table
from voice_agent.runtime import user_paths

app = group()

Who = Annotated[
    str,
    typer.Argument(metavar="NUMBER", help="Or a contact's name. Either covers all of a contact's numbers."),
]
Names = Annotated[
    list[str] | None,
    typer.Option(
        "--name",
        metavar="NAME",
        help="A name that they go by. What others left from the same telephone is then not taken as theirs.",
    ),
]
Also = Annotated[
    list[str] | None,
    typer.Option(
        metavar="ID", help="A mention that may be another person's, and that you know to be theirs."
    ),
]


@command(app)
async def show(ctx: CommandContext, who: Who, names: Names = None) -> None:
    """Show what is held about a person, and what of yours names them. It changes nothing."""
    from voice_agent.services import people  # noqa: PLC0415 (it loads aiohttp)

    async with ctx.opened() as (database, account, _):
        held = await people.show(database, ctx.settings, people.Request(account.id, who, names or ()))
    ctx.show(
        held, "\n\n".join([_preview(held, (), ()), _listed("Erasing cannot reach everything:", held.stays)])
    )


@command(app)
async def erase(
    ctx: CommandContext,
    who: Who,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask. It cannot be undone.")] = False,
    keep: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A mention to leave alone, from `person show`.")
    ] = None,
    also: Also = None,
    names: Names = None,
) -> None:
    """Erase a person: their calls, messages, bookings and contact, and their name and number elsewhere.

    It first shows what will go, and afterwards what had to stay. What has only a part of their name may be about
    someone else, and stays unless you choose it. If they are on a call, it hangs up.
    """
    from voice_agent.services import people  # noqa: PLC0415 (it loads aiohttp)

    keep, also = keep or [], also or []
    async with ctx.opened() as (database, account, _):
        request = people.Request(account.id, who, names or (), keep, also)
        held = await people.show(database, ctx.settings, request)
        chosen(held.mentions, keep, also)
        print(
            printable(_preview(held, keep, also)),
            end="\n\n",
            file=sys.stderr if ctx.as_json else None,
            flush=True,
        )
        if not (yes or held.is_empty):
            if any(one.certain for one in held.mentions):
                keep += _ids(ask("Ids to keep, or Enter for none"))
            if not all(one.certain for one in held.mentions):
                also += _ids(ask("Ids of those that stay and should go too, or Enter for none"))
            if ask(f"Erase {held.name} for good? (yes/no)").lower() not in ("y", "yes"):
                raise RefusedError("Nothing was erased.", "Answer yes, or give --yes.")
        done = await people.erase(database, ctx.settings, request._replace(keep=keep, also=also))
    ctx.show(done, _report(done))


@command(app)
async def export(
    ctx: CommandContext,
    who: Who,
    to: Annotated[Path, typer.Option(metavar="FILE.zip", help="The file to write.")],
    leave_out: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A mention to leave out, from `person show`.")
    ] = None,
    also: Also = None,
    names: Names = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")] = False,
) -> None:
    """Write all that is held about a person into a zip for them: a page to read, and the same as JSON."""
    from voice_agent.services import people  # noqa: PLC0415 (it loads aiohttp)

    path = user_paths.expanded(to).absolute()
    async with ctx.opened() as (database, account, _):
        request = people.Request(account.id, who, names or (), leave_out or (), also or ())
        made = await people.export(database, ctx.settings, request)
    _write(path, made.zipped, overwrite=overwrite)
    held = made.held
    counts = {name: len(getattr(held, name)) for name in ("calls", "bookings", "notes", "memories")}
    told = ", ".join(f"{name}: {count}" for name, count in counts.items())
    ctx.show(
        {"path": path, "counts": counts, "remarks": made.remarks},
        "\n".join([f"Wrote {path} ({told}).", *made.remarks]),
    )


def _write(path: Path, content: bytes, *, overwrite: bool) -> None:
    try:
        with open(
            path, "wb" if overwrite else "xb", opener=lambda name, how: os.open(name, how, 0o600)
        ) as file:
            file.write(content)
    except FileExistsError:
        raise InvalidInputError(f"{path} exists already.", "Name another file, or say --overwrite.") from None
    except OSError as error:
        raise InvalidInputError(
            f"{path} was not written: {error.strerror}.", "Check the folder, or choose another place."
        ) from None


def _preview(held: PersonHoldings, keep: Sequence[str], also: Sequence[str]) -> str:
    going = chosen(held.mentions, keep, also)
    who = ", ".join(dict.fromkeys([*held.names, *held.numbers]))
    parts = [
        f"{who}\nErasing removes {held.summary}, with what was read out or learned from them."
        if held.summary
        else f"{who}\nThere is no call, booking or contact of theirs.",
        _mentions(
            "These name them, and go too. Keep one with --keep ID.",
            [m for m in held.mentions if m.id in going],
        ),
        _mentions(
            "These may be about someone else, and stay. Erase one with --also ID.",
            [m for m in held.mentions if m.id not in going],
        ),
        "\n".join(held.warnings),
    ]
    return "\n\n".join(filter(None, parts))


def _report(done: PersonErased) -> str:
    mentions = counted_as(len(done.erased_mentions), "mention") if done.erased_mentions else ""
    what = ", ".join(filter(None, (done.summary, mentions)))
    parts = [
        f"Erased {done.name}: {what}." if what else f"There was nothing of {done.name} to erase.",
        _listed(
            "These appointments are gone, and they have not been told:",
            [one.in_a_line for one in done.upcoming_bookings],
        ),
        _listed("What had to stay:", done.stays),
        _mentions("The mentions that stayed:", done.kept_mentions),
    ]
    return "\n\n".join(filter(None, parts))


def _mentions(heading: str, found: Sequence[PersonMention]) -> str:
    rows = [(one.id, one.kind.replace("_", " "), one.text) for one in found]
    return f"{heading}\n{table((), rows)}" if rows else ""


def _listed(heading: str, items: Sequence[str]) -> str:
    return "\n".join([heading, *(f"- {item}" for item in items)]) if items else ""


def _ids(typed: str) -> list[str]:
    return typed.replace(",", " ").split()
