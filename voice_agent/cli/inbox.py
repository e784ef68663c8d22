"""The inbox: messages, missed calls, failed transfers, bookings and unanswered questions."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

import typer

from knowledge import inbox, inbox_actions, lines, members
from knowledge.database import Scope
from knowledge.inbox import Action, Entry, Item, Kind, State, Urgency
from knowledge.members import Actor
from policy.errors import InvalidInputError
from voice_agent.cli import inbox_call
from voice_agent.cli.command import CommandContext, LimitOption, command, group, one_of
from voice_agent.cli.output import moment, table

app = group()

_ID_HELP = "An id from `inbox list`, or its first four characters."
Id = Annotated[str, typer.Argument(metavar="ID", help=_ID_HELP)]
Ids = Annotated[list[str], typer.Argument(metavar="ID...", help=_ID_HELP)]
_ME, _NOBODY = "me", "nobody"


@command(app, "list")
async def list_items(
    ctx: CommandContext,
    state: Annotated[list[str] | None, typer.Option(help="Repeatable: new, seen or done.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Those that are done, too.")] = False,
    kind: Annotated[list[str] | None, typer.Option(help=f"Repeatable: {', '.join(Kind)}.")] = None,
    urgent: Annotated[bool, typer.Option("--urgent", help="Only the urgent ones.")] = False,
    assigned: Annotated[str | None, typer.Option(metavar="NAME", help="A member, `me` or `nobody`.")] = None,
    line: Annotated[str | None, typer.Option(metavar="NUMBER", help="Only this line's.")] = None,
    number: Annotated[str | None, typer.Option(help="Only this caller's.")] = None,
    limit: LimitOption = 50,
) -> None:
    """List what is not done: the urgent items first, and then the newest."""
    from telephony import address_book  # noqa: PLC0415

    states = tuple(one_of(State, one, "state") for one in state or ())
    kinds = tuple(one_of(Kind, one, "kind") for one in kind or Kind)
    async with ctx.opened() as (database, account, agent), database.account(account.id) as scope:
        line, number = [one and (await address_book.whole_numbers(scope, [one]))[0] for one in (line, number)]
        whose = await _member(scope, assigned, await members.first_owner(scope)) if assigned else None
        wanted = inbox.Filter(
            states=states or (tuple(State) if everything else inbox.OPEN),
            kinds=kinds,
            line_id=(await lines.find(scope, line)).id if line else None,
            assigned_to=whose and whose.id,
            unassigned=bool(assigned) and not whose,
            urgent=urgent,
            agent_id=agent.id if ctx.agent else None,
            number=number or None,
        )
        found = await inbox.page(scope, wanted, limit=limit + 1)
    rows = [
        (one.short_id, moment(one.at, account.time_zone)[:-3], _state(one), _kind(one), one.caller, one.text)
        for one in found[:limit]
    ]
    if_empty = "Nothing is waiting." if wanted == inbox.Filter() else "No items match."
    more = "\nThere are more: raise --limit, or narrow the list." if found[limit:] else ""
    ctx.show(found[:limit], table(("id", "when", "state", "kind", "caller", "about"), rows, if_empty) + more)


@command(app)
async def show(ctx: CommandContext, which: Id) -> None:
    """Show an item with its notes and who did what. A new one is then seen."""
    async with _working(ctx) as (scope, actor):
        item, zone = (
            await inbox_actions.see(scope, which, actor),
            (await members.visible_account(scope)).time_zone,
        )
    rows = [
        ("Item", f"{item.short_id}: {_kind(item)}, {_state(item)}"),
        ("When", moment(item.at, zone)),
        ("Caller", ", ".join(dict.fromkeys(filter(None, (item.caller, item.number))))),
        ("Call", f"{item.session_id}, on {item.line_number}"),
        ("About", item.text),
        *(
            ("Again", f"{moment(one.at, zone)}, from {one.number or 'a withheld number'}")
            for one in item.repeats
        ),
    ]
    history = table((), [(moment(one.at, zone), one.author or "", _told(one)) for one in item.history])
    ctx.show(item, f"{table((), rows)}\n\n{history}".rstrip())


@command(app)
async def seen(ctx: CommandContext, which: Ids) -> None:
    """Mark items as seen. They stay in the list until they are done."""
    async with _working(ctx) as (scope, actor):
        changed = [await inbox_actions.see(scope, one, actor) for one in which]
    _show_states(ctx, *changed)


@command(app)
async def take(ctx: CommandContext, which: Id) -> None:
    """Make an item yours, unless a colleague has taken it."""
    async with _working(ctx) as (scope, actor):
        item = await inbox_actions.take(scope, which, actor)
    _show_state(ctx, item)


command(app)(inbox_call.call)


@command(app)
async def assign(
    ctx: CommandContext,
    which: Id,
    to: Annotated[str, typer.Argument(metavar="NAME", help="A member, `me` or `nobody`.")],
) -> None:
    """Give an item to someone who works its line, whoever has it now."""
    async with _working(ctx) as (scope, actor):
        member = await _member(scope, to, actor)
        item = await inbox_actions.assign(scope, which, member.id if member else None, actor)
    _show_state(ctx, item)


@command(app)
async def note(ctx: CommandContext, which: Id, text: Annotated[str, typer.Argument(metavar="TEXT")]) -> None:
    """Add a note to an item, for whoever works its line. It is erased with the item's call."""
    async with _working(ctx) as (scope, actor):
        item = await inbox_actions.note(scope, which, text, actor)
    ctx.show(item, f"Noted on {item.short_id}.")


@command(app, "remove-note")
async def remove_note(
    ctx: CommandContext,
    which: Id,
    which_note: Annotated[
        str, typer.Argument(metavar="NOTE", help="Its id from `inbox show`, or the start of that.")
    ],
) -> None:
    """Remove a note from an item. Its history then says who removed one."""
    async with _working(ctx) as (scope, actor):
        item = await inbox_actions.remove_note(scope, which, which_note, actor)
    ctx.show(item, f"Removed the note from {item.short_id}.")


@command(app)
async def mark(
    ctx: CommandContext,
    which: Id,
    urgency: Annotated[str, typer.Argument(metavar="URGENCY", help="urgent or normal.")],
) -> None:
    """Mark an item as urgent, or as normal."""
    async with _working(ctx) as (scope, actor):
        item = await inbox_actions.set_urgency(scope, which, one_of(Urgency, urgency, "urgency"), actor)
    _show_state(ctx, item)


@command(app)
async def done(
    ctx: CommandContext,
    which: Ids,
    text: Annotated[str | None, typer.Option("--note", metavar="TEXT", help="What was done.")] = None,
) -> None:
    """Mark items as done. If one of the ids is wrong, none is changed."""
    async with _working(ctx) as (scope, actor):
        for one in which if text is not None else ():
            await inbox_actions.note(scope, one, text or "", actor)
        changed = [await inbox_actions.finish(scope, one, actor) for one in which]
    _show_states(ctx, *changed)


@command(app)
async def reopen(ctx: CommandContext, which: Ids) -> None:
    """Make items new again."""
    async with _working(ctx) as (scope, actor):
        changed = [await inbox_actions.reopen(scope, one, actor) for one in which]
    _show_states(ctx, *changed)


@asynccontextmanager
async def _working(ctx: CommandContext) -> AsyncIterator[tuple[Scope, Actor]]:
    async with ctx.scope() as (scope, _):
        yield scope, await members.first_owner(scope)


async def _member(scope: Scope, name: str, actor: Actor) -> members.Member | None:
    if not (name := name.strip().lower()):
        raise InvalidInputError("The name is empty.", f"Give a member's name, `{_ME}` or `{_NOBODY}`.")
    return None if name == _NOBODY else await members.find(scope, actor.member_id if name == _ME else name)


def _show_state(ctx: CommandContext, item: Item) -> None:
    ctx.show(item, _standing(item))


def _show_states(ctx: CommandContext, *items: Item) -> None:
    ctx.show(items, "\n".join(map(_standing, items)))


def _standing(item: Item) -> str:
    return f"{item.short_id} ({_kind(item)} from {item.caller}): {_state(item)}."


def _kind(item: Item) -> str:
    return item.kind.replace("_", " ") + (f" x{item.times}" if item.times > 1 else "")


def _state(item: Item) -> str:
    if item.state is State.DONE:
        return f"done by {item.finished_by}" if item.finished_by else "done"
    whose = item.assignee and f"{'taken by' if item.taken_at else 'for'} {item.assignee}"
    return ", ".join(filter(None, ("URGENT" if item.urgency is Urgency.URGENT else "", item.state, whose)))


def _told(entry: Entry) -> str:
    action = entry.action.replace("_", " ")
    if call := entry.call:
        outcome = (call.end_reason or "under way").replace("_", " ")
        return f"{action}: {'answered' if call.answered_at else outcome}. {call.problem or ''}"
    if entry.action is Action.NOTE:
        return f"note: {entry.text} ({str(entry.id)[:8]})"
    joint = " to " if entry.action is Action.ASSIGNED else ": "
    return joint.join(filter(None, (action, entry.text)))
