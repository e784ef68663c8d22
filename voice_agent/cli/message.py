"""The messages that callers left. The inbox holds them with everything else that is to be done."""

from typing import Annotated

import typer

from knowledge import calls, inbox_actions, members
from knowledge.inbox import SHORT_ID, Kind
from policy.errors import InvalidInputError
from voice_agent.cli.command import CommandContext, command, group
from voice_agent.cli.output import moment, table

app = group()


@command(app, "list")
async def list_messages(
    ctx: CommandContext,
    everything: Annotated[bool, typer.Option("--all", help="Those that were read, too.")] = False,
) -> None:
    """List new messages. The id is that of their item in the inbox, which the messages of one call share."""
    async with ctx.opened() as (database, account, agent), database.account(account.id) as scope:
        found = await calls.messages(
            scope, agent_id=agent.id if ctx.agent else None, unread_only=not everything
        )
    rows = [
        (
            str(m.item_id)[:SHORT_ID],
            moment(m.at, account.time_zone),
            m.contact or "",
            m.number or "withheld",
            m.marked,
        )
        for m in found
    ]
    ctx.show([{"id": m.item_id, **dict(m)} for m in found], table((), rows, "No messages."))


@command(app)
async def read(
    ctx: CommandContext,
    which: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="An id from `message list`, or its start.")
    ] = None,
) -> None:
    """Mark messages as read: those with these ids, or all. They stay in the inbox until they are done."""
    async with ctx.scope() as (scope, agent):
        unread = await calls.messages(scope, agent_id=agent.id if ctx.agent else None)
        if which:
            items = [await inbox_actions.find(scope, one) for one in which]
            if other := next((one for one in items if one.kind is not Kind.MESSAGE), None):
                raise InvalidInputError(
                    f"The item {other.short_id} is not a message.", "Use `voice-agent inbox seen`."
                )
            unread = [m for m in unread if any(m.item_id == one.id for one in items)]
        await calls.mark_read(scope, unread, (await members.first_owner(scope)).name)
    ctx.show({"read": len(unread)}, f"Marked {len(unread)} as read.")
