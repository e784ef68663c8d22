"""Lists of people who are rung in turn."""

from pathlib import Path
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from knowledge import accounts, call_lists
from knowledge.call_lists import ListResults, ListState
from knowledge.database import Scope
from knowledge.files import call_list_files
from policy import call_lists as rules
from policy.consent import Mode
from policy.errors import InvalidInputError, RefusedError
from voice_agent.cli.command import CommandContext, LimitOption, Yes, command, group, one_of
from voice_agent.cli.output import moment, table
from voice_agent.runtime import processes, user_paths

app = group()

Texts = list[str] | None
Id = Annotated[str, typer.Argument(metavar="ID", help="An id, its start, or `latest`.")]
_FILE_BYTES = 5 * 1024 * 1024


@command(app)
async def start(
    ctx: CommandContext,
    objective: Annotated[str, typer.Option(help="What each call is for. {{NAME}} is a column of the file.")],
    to: Annotated[Texts, typer.Argument(metavar="[TO]...", help="Contacts, or numbers.")] = None,
    file: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="People to ring, one a row.")] = None,
    fact: Annotated[Texts, typer.Option(help="Repeatable: what may be told to whoever answers.")] = None,
    field: Annotated[
        Texts,
        typer.Option(
            metavar="NAME:TYPE", help="Repeatable: yes_no, date, time, amount, number, text or a|b|c."
        ),
    ] = None,
    line: Annotated[
        str | None, typer.Option("--from", metavar="NUMBER", help="Else the agent's first line.")
    ] = None,
    consent: Annotated[str | None, typer.Option(help="off, ask or notice. Else the line's.")] = None,
    tries: Annotated[
        int, typer.Option(min=1, max=rules.MOST_TRIES, help="For someone who is busy, or does not answer.")
    ] = rules.TRIES,
    retry_minutes: Annotated[
        int, typer.Option(min=1, max=rules.MOST_RETRY_MINUTES, help="Between two tries, at least.")
    ] = rules.RETRY_MINUTES,
    paused: Annotated[bool, typer.Option("--paused", help="Ring nobody until `call-list resume`.")] = False,
) -> None:
    """Have the agent ring people in turn. It returns at once, and the running stack places the calls.

    If any of them cannot be rung, the list is refused and nobody is. It waits out quiet hours and the daily limits.
    """
    from telephony import call_lists as lists
    from telephony import outbound
    from voice_agent.language.contact_words import vocabulary
    from voice_agent.runtime.text_files import read_text

    request = lists.Request(
        to or (),
        outbound.brief(objective, fact or (), field or ()),
        read_text(user_paths.expanded(file), _FILE_BYTES) if file else None,
        line,
        one_of(Mode, consent, "consent mode") if consent else None,
        tries,
        retry_minutes,
        paused,
    )
    async with ctx.scope() as (scope, agent):
        started = await lists.start(scope, agent, request, ctx.settings.call_limits, vocabulary())
        text = await _as_text(ctx, scope, started)
    ctx.show(started, text)


@command(app, "list")
async def list_lists(ctx: CommandContext, limit: LimitOption = 50) -> None:
    """List the lists, newest first."""
    async with ctx.scope() as (scope, _):
        found, zone = await call_lists.recent(scope, limit), (await accounts.current(scope)).time_zone
    rows = [
        (
            str(one.id)[:8],
            moment(one.created_at, zone),
            f"waits until {moment(one.waits_until, zone)}" if one.waits_until else one.state,
            f"{one.finished} of {one.people}",
            one.name or one.brief.objective,
        )
        for one in found
    ]
    ctx.show(found, table(("id", "started", "state", "finished", "name or objective"), rows, "No lists yet."))


@command(app)
async def show(ctx: CommandContext, which: Id = call_lists.LATEST) -> None:
    """Show how far a list has got, and its table of results."""
    async with ctx.scope() as (scope, _):
        results = await call_lists.results(scope, which)
        text = await _as_text(ctx, scope, results)
    ctx.show(results, text)


@command(app)
async def export(
    ctx: CommandContext,
    to: Annotated[Path, typer.Option(metavar="FILE.csv", help="A file that does not exist yet.")],
    which: Id = call_lists.LATEST,
) -> None:
    """Write a list's results as CSV."""
    async with ctx.scope() as (scope, _):
        results, zone = await call_lists.results(scope, which), (await accounts.current(scope)).time_zone
    try:
        user_paths.expanded(to).touch(0o600, exist_ok=False)
        user_paths.expanded(to).write_bytes(call_list_files.as_csv(results, ZoneInfo(zone)).encode())
    except OSError as error:
        raise InvalidInputError(f"{to} cannot be written: {error.strerror}.", "Give another --to.") from error
    ctx.show({"file": str(to), "rows": results.people}, f"Wrote {to}.")


@command(app)
async def rename(
    ctx: CommandContext, which: Id, name: Annotated[str, typer.Argument(metavar="NAME", help="'' for none.")]
) -> None:
    """Name a list, which is otherwise listed by its objective. No call is told the name."""
    async with ctx.scope() as (scope, _):
        renamed = await call_lists.rename(scope, which, name)
    ctx.show(renamed, f"The list is now {renamed.name}." if renamed.name else "The list has no name now.")


@command(app)
async def pause(ctx: CommandContext, which: Id) -> None:
    """Ring nobody else for now. A call that has begun goes on."""
    from telephony import call_lists as lists

    async with ctx.scope() as (scope, _):
        await lists.pause(scope, (await call_lists.find(scope, which)).id)
    await show(ctx, which)


@command(app)
async def resume(ctx: CommandContext, which: Id) -> None:
    """Go on with a paused list, or have one that waits look at the limits again."""
    from telephony import call_lists as lists

    async with ctx.scope() as (scope, _):
        await lists.resume(scope, (await call_lists.find(scope, which)).id, ctx.settings.call_limits)
    await show(ctx, which)


@command(app)
async def cancel(ctx: CommandContext, which: Id) -> None:
    """Ring nobody else, for good. The results so far are kept, and a call that has begun goes on."""
    from telephony import call_lists as lists

    async with ctx.scope() as (scope, _):
        await lists.cancel(scope, (await call_lists.find(scope, which)).id)
    await show(ctx, which)


@command(app)
async def remove(ctx: CommandContext, which: Id, yes: Yes = False) -> None:
    """Delete a list with its names and variables. Its calls are kept."""
    if not yes:
        raise RefusedError("That deletes the list and its table.", "Add --yes.")
    async with ctx.scope() as (scope, _):
        await call_lists.remove(scope, (found := await call_lists.find(scope, which)).id)
    ctx.show(found, "Removed the list.")


async def _as_text(ctx: CommandContext, scope: Scope, results: ListResults) -> str:
    zone = ZoneInfo((await accounts.current(scope)).time_zone)
    filled = [
        column for column in zip(*call_list_files.as_table(results, zone), strict=True) if any(column[1:])
    ]
    headings, *rows = zip(*filled, strict=True)
    lines = [
        table(
            (), [("List", f"{str(results.id)[:8]} {results.name}"), ("Objective", results.brief.objective)]
        ),
        table(headings, rows),
        call_list_files.progress(results, zone),
    ]
    if results.state is ListState.RUNNING and not processes.find(ctx.settings.home, "runner"):
        lines.append("No runner works in this home. Unless one does elsewhere, start `voice-agent dev`.")
    return "\n\n".join(lines)
