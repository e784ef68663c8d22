"""Colleagues: inviting them, what they may do, and removing them."""

from collections.abc import Sequence
from typing import Annotated
from uuid import UUID

import typer

from knowledge import audit, members
from knowledge.database import Scope
from knowledge.members import Member, MemberRole
from policy.errors import InvalidInputError, NotFoundError
from voice_agent.cli.command import CommandContext, command, group, one_of
from voice_agent.cli.output import moment, table
from voice_agent.services import members as service
from voice_agent.web.links import running_console

app = group()

Who = Annotated[str, typer.Argument(metavar="NAME", help="A member's name or id.")]
RoleOption = Annotated[str | None, typer.Option("--role", metavar="ROLE", help="staff or owner.")]
Lines = Annotated[
    list[str] | None,
    typer.Option("--line", metavar="NUMBER", help="A line that staff work. Repeat it, or say `all`."),
]


@command(app)
async def invite(
    ctx: CommandContext,
    name: Annotated[str, typer.Argument(metavar="NAME", help="As colleagues and the audit log will see it.")],
    role: RoleOption = None,
    line: Lines = None,
    days: Annotated[
        int, typer.Option(min=1, max=service.MOST_INVITATION_DAYS, help="How long the link works.")
    ] = service.INVITATION_DAYS,
) -> None:
    """Add a colleague, and print the link that signs them in. With a member's name, print a new link for them.

    They are staff unless you say otherwise, and work the account's only line unless you name theirs.
    The link works once.
    """
    url, wanted = running_console(ctx.settings), role_named(role)
    async with ctx.opened() as (database, account, _), database.account(account.id) as scope:
        line_ids, same = await lines_named(scope, line), " ".join(name.lower().split())
        member = next((one for one in await members.every(scope) if one.name.lower() == same), None)
        if member is None:
            member = await service.add(scope, name, wanted or MemberRole.STAFF, line_ids)
        elif wanted not in (None, member.role) or (
            line_ids and set(line_ids) != {one.id for one in member.lines}
        ):
            raise InvalidInputError(
                f"{member.name} is a member already, {_as(member)}.",
                "Change that with `voice-agent member set`, or give the name alone for a new link.",
            )
        made = await service.invite(scope, account.id, member, url, days, None)
        await audited(scope, f"invite member: {service.described(member)}")
    until = moment(made.expires_at, account.time_zone)[:-3]
    told = f"Send {member.name} this link. It signs them in {_as(member)}, and works once until {until}."
    ctx.show(made, "\n".join([told, made.url, *made.remarks]))


@command(app, "list")
async def list_members(ctx: CommandContext) -> None:
    """List the members, their lines, and whether they have joined."""
    async with ctx.opened() as (database, account, _), database.account(account.id) as scope:
        found = await service.listed(scope)
    rows = [
        (
            str(one.id)[:8],
            one.name,
            one.role,
            one.access,
            moment(one.used_at, account.time_zone) if one.used_at else "",
            "all" if one.role is MemberRole.OWNER else _numbers(one) or "none",
        )
        for one in found
    ]
    ctx.show(found, table(("id", "name", "role", "access", "last seen", "lines"), rows))


@command(app, "set")
async def change(
    ctx: CommandContext,
    who: Who,
    name: Annotated[str | None, typer.Option(metavar="TEXT", help="Their new name.")] = None,
    role: RoleOption = None,
    line: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NUMBER", help="In place of all their lines. Repeat it, or say `all` or `none`."
        ),
    ] = None,
    add_line: Annotated[list[str] | None, typer.Option(metavar="NUMBER", help="Give them this too.")] = None,
    remove_line: Annotated[list[str] | None, typer.Option(metavar="NUMBER", help="Take this away.")] = None,
) -> None:
    """Change a member's name, role or lines. It holds at once."""
    if name is None and not (role or line or add_line or remove_line):
        raise InvalidInputError("There is nothing to change.", "Give --name, --role or a line.")
    async with ctx.opened() as (database, account, _):
        async with database.account(account.id) as scope:
            member, line_ids = await members.find(scope, who), await lines_named(scope, line)
            added, taken = (
                await lines_named(scope, add_line) or [],
                await lines_named(scope, remove_line) or [],
            )
        if taken and (role_named(role) or member.role) is MemberRole.OWNER:
            raise InvalidInputError("An owner has every line.", "Make them staff with --role staff.")
        if added or taken:
            start = [one.id for one in member.lines] if line_ids is None else line_ids
            line_ids = [one for one in (*start, *added) if one not in taken]
        changed = await service.change(
            database, ctx.settings, account.id, member.id, name=name, role=role_named(role), line_ids=line_ids
        )
        async with database.account(account.id) as scope:
            await audited(scope, f"change member: {service.described(changed.member)}")
    ctx.show(changed, "\n".join([f"{changed.member.name} works {_as(changed.member)}.", *changed.remarks]))


@command(app)
async def remove(ctx: CommandContext, who: Who) -> None:
    """End a member's access at once, and free what was assigned to them.

    Their browsers, tokens and conversations end, as do the tokens and links that they made for others.
    """
    async with ctx.opened() as (database, account, _):
        removed = await service.remove(database, ctx.settings, account.id, who)
        async with database.account(account.id) as scope:
            await audited(scope, f"remove member: {service.described(removed.member)}")
    told = f"Removed {removed.member.name}. Their browsers are signed out, and their tokens and links no longer work."
    ctx.show(removed, "\n".join([told, *removed.remarks]))


def role_named(given: str | None) -> MemberRole | None:
    return None if given is None else one_of(MemberRole, given, "role")


async def lines_named(scope: Scope, given: Sequence[str] | None) -> list[UUID] | None:
    from telephony import numbers  # noqa: PLC0415

    if not given:
        return None
    every = {line.number: line.id for line in await members.visible_lines(scope)}
    if list(given) in (["all"], ["none"]):
        return list(every.values()) if "all" in given else []
    wanted = [numbers.e164(part) for one in given for part in one.split(",")]
    if unknown := [number for number in wanted if number not in every]:
        raise NotFoundError(f"This account has no line {unknown[0]}.", "`voice-agent line list` shows them.")
    return [every[number] for number in wanted]


async def audited(scope: Scope, what: str) -> None:
    await audit.append(scope, audit.change(await members.first_owner(scope), f"{what}, on the command line"))


def _numbers(member: Member) -> str:
    return ", ".join(line.number for line in member.lines)


def _as(member: Member) -> str:
    return (
        "as an owner" if member.role is MemberRole.OWNER else f"as staff on {_numbers(member) or 'no line'}"
    )
