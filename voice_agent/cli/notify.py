"""Where the owner is told of messages, bookings and missed calls."""

import shlex
from typing import Annotated, Any

import typer
from pydantic import ValidationError

from knowledge import destinations, lines, notifications
from knowledge.destinations import Destination, EventKind
from policy.caller_sms import SmsMode
from policy.errors import InvalidInputError
from voice_agent.cli.command import CommandContext, LimitOption, ask_secret, command, group, one_of
from voice_agent.cli.output import moment, table
from voice_agent.notifications.forms import FORM

app = group()
add_app = group("Add a destination. A password, token or key is asked for, or read from standard input.")
app.add_typer(add_app, name="add")

Which = Annotated[str, typer.Argument(metavar="NAME", help="A destination.")]
Name = Annotated[str | None, typer.Option(help="What you call it. By default its service, such as email.")]
Events = Annotated[
    list[str] | None,
    typer.Option(
        "--event",
        metavar="KIND",
        help=f"Repeatable: {', '.join(EventKind)}, all or none. By default all but notice.",
    ),
]
Lines = Annotated[
    list[str] | None,
    typer.Option(
        "--line", metavar="NUMBER", help="Repeatable: only this line's calls. `all` for every line."
    ),
]
Digest = Annotated[
    str | None, typer.Option(metavar="HH:MM", help="Send a daily digest at this time, or `off`.")
]


@command(add_app)
async def email(
    ctx: CommandContext,
    to: Annotated[str, typer.Argument(metavar="ADDRESS", help="Where the mail goes.")],
    server: Annotated[
        str, typer.Option(metavar="HOST[:PORT]", help="The mail server. Gmail and the like need none.")
    ] = "",
    login: Annotated[str, typer.Option(metavar="USER", help="Sign in as this user, with a password.")] = "",
    sender: Annotated[
        str, typer.Option("--from", metavar="ADDRESS", help="Else the login, or the recipient.")
    ] = "",
    tls: Annotated[
        bool | None, typer.Option("--tls/--no-tls", help="By default it is required, except on loopback.")
    ] = None,
    name: Name = None,
    event: Events = None,
    line: Lines = None,
    digest: Digest = None,
) -> None:
    """Be told by email."""
    password = _secret("Password") if login else ""
    form = {"to": to, "server": server, "user": login, "password": password, "sender": sender, "tls": tls}
    await _add(ctx, {"kind": "email", **form}, name, event, line, digest)


@command(add_app)
async def sms(
    ctx: CommandContext,
    to: Annotated[str, typer.Argument(metavar="NUMBER", help="Your mobile.")],
    sender: Annotated[
        str, typer.Option("--from", metavar="NUMBER", help="Else your first line at Twilio or Telnyx.")
    ] = "",
    twilio: Annotated[
        str, typer.Option(metavar="SID", help="Use this Twilio account, and not a line's.")
    ] = "",
    telnyx: Annotated[bool, typer.Option("--telnyx", help="Use a Telnyx API key, and not a line's.")] = False,
    name: Name = None,
    event: Events = None,
    line: Lines = None,
    digest: Digest = None,
) -> None:
    """Be told by SMS."""
    if twilio and telnyx:
        raise InvalidInputError("An SMS goes through one carrier.", "Give --twilio or --telnyx.")
    key = _secret("Auth token" if twilio else "API key") if twilio or telnyx else ""
    form = {"kind": "sms", "to": to, "sender": sender, "account": twilio, "key": key}
    await _add(ctx, form, name, event, line, digest)


@command(add_app)
async def ntfy(
    ctx: CommandContext,
    topic: Annotated[
        str, typer.Argument(metavar="TOPIC", help="On ntfy.sh, whoever guesses it can read it.")
    ],
    server: Annotated[str, typer.Option(metavar="URL", help="Your own ntfy server.")] = "https://ntfy.sh",
    token: Annotated[bool, typer.Option("--token", help="Ask for an access token.")] = False,
    name: Name = None,
    event: Events = None,
    line: Lines = None,
    digest: Digest = None,
) -> None:
    """Be told by ntfy's push notifications."""
    form = {
        "kind": "ntfy",
        "topic": topic,
        "server": server,
        "token": _secret("Access token") if token else "",
    }
    await _add(ctx, form, name, event, line, digest)


@command(add_app)
async def telegram(
    ctx: CommandContext,
    chat: Annotated[str, typer.Option(metavar="ID", help="The chat that your bot writes to.")],
    name: Name = None,
    event: Events = None,
    line: Lines = None,
    digest: Digest = None,
) -> None:
    """Be told by a Telegram bot. It asks for the bot's token."""
    await _add(
        ctx, {"kind": "telegram", "chat": chat, "token": _secret("Bot token")}, name, event, line, digest
    )


@command(add_app)
async def slack(
    ctx: CommandContext, name: Name = None, event: Events = None, line: Lines = None, digest: Digest = None
) -> None:
    """Be told in Slack. It asks for the URL of an incoming webhook."""
    await _add(ctx, {"kind": "slack", "webhook": _secret("Webhook URL")}, name, event, line, digest)


@command(add_app)
async def url(
    ctx: CommandContext,
    given: Annotated[
        str | None, typer.Argument(metavar="[URL]", help="Leave it out to be asked, if it has a password.")
    ] = None,
    name: Name = None,
    event: Events = None,
    line: Lines = None,
    digest: Digest = None,
) -> None:
    """Be told at an Apprise URL: mailto, mailtos, ntfy, ntfys, tgram, slack, twilio or telnyx."""
    await _add(ctx, {"kind": "url", "url": given or _secret("URL")}, name, event, line, digest)


@command(app, "list")
async def list_destinations(ctx: CommandContext) -> None:
    """List the destinations, with what each is told of and whether it works."""
    async with ctx.scope() as (scope, _):
        found = await destinations.every(scope)
        numbers = {line.id: line.number for line in await lines.every(scope)}
    rows = [
        (
            one.name,
            one.shown,
            _told_of(one),
            ", ".join(numbers.get(line, "a removed line") for line in one.lines) or "all",
            " ".join(filter(None, (one.problem, f"Not sent: {one.failed}." if one.failed else None))),
        )
        for one in found
    ]
    empty = "No destinations. Add one with `voice-agent notify add`."
    ctx.show(found, table(("name", "to", "events", "lines", "problem"), rows, empty))


@command(app, "set")
async def change(
    ctx: CommandContext,
    which: Which,
    name: Annotated[str | None, typer.Option(help="Rename it.")] = None,
    event: Events = None,
    line: Lines = None,
    digest: Digest = None,
) -> None:
    """Change what a destination is told of. For another address or password, add a new one."""
    from voice_agent.services import destinations as service

    if (name, event or None, line or None, digest) == (None,) * 4:
        raise InvalidInputError("There is nothing to change.", "See `voice-agent notify set --help`.")
    async with ctx.scope() as (scope, _):
        changed = await service.change(
            scope, which, service.Choices(name, _events(event), _lines(line), digest)
        )
    ctx.show(changed, f"{changed.name} gets: {_told_of(changed)}.")


@command(app, "test")
async def send_test(ctx: CommandContext, which: Which) -> None:
    """Send a test now, and say why if it is not accepted."""
    from voice_agent.services import destinations as service

    async with ctx.opened() as (database, account, _):
        tested = await service.send_test(database, ctx.settings, account.id, which)
    ctx.show(tested, f"Sent a test to {tested.shown}.")


@command(app)
async def remove(ctx: CommandContext, which: Which) -> None:
    """Remove a destination, with whatever still waits for it."""
    from voice_agent.services import destinations as service

    async with ctx.scope() as (scope, _):
        removed = await service.remove(scope, which)
    ctx.show({"removed": removed.name}, f"Removed {removed.name}.")


@command(app)
async def log(
    ctx: CommandContext,
    failed: Annotated[bool, typer.Option("--failed", help="Only those that have a problem.")] = False,
    limit: LimitOption = 50,
) -> None:
    """List what was sent, what waits and what failed, newest first."""
    async with ctx.opened() as (database, account, _), database.account(account.id) as scope:
        found = await notifications.recent(scope, troubled=failed, limit=limit)
    rows = [
        (
            moment(one.created_at, account.time_zone),
            one.event.replace("_", " "),
            one.destination or "the caller",
            one.status,
            one.attempts,
            one.problem or "",
        )
        for one in found
    ]
    ctx.show(found, table(("when", "event", "to", "status", "attempts", "problem"), rows, "Nothing."))


@command(app)
async def retry(
    ctx: CommandContext,
    which: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Only this destination's.")] = None,
) -> None:
    """Have the runner try again now what has failed."""
    async with ctx.scope() as (scope, _):
        count = await notifications.retry(
            scope, (await destinations.find(scope, which)).id if which else None
        )
    ctx.show({"retried": count}, f"Queued again: {count}.")


@command(app)
async def callers(
    ctx: CommandContext,
    which: Annotated[
        str | None, typer.Argument(metavar="[LINE]", help="Its number, if you have several.")
    ] = None,
    mode: Annotated[
        str | None, typer.Option("--sms", metavar="|".join(SmsMode), help="Whether callers get one.")
    ] = None,
    through: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="An SMS destination to send with. Empty for the line's carrier."),
    ] = None,
    per_number: Annotated[
        int | None, typer.Option(min=1, max=10, metavar="N", help="The most for one number in 24 hours.")
    ] = None,
    per_day: Annotated[
        int | None, typer.Option(min=1, max=1000, metavar="N", help="The most for the line in 24 hours.")
    ] = None,
) -> None:
    """Show or change whether a line confirms bookings and messages to its callers by SMS."""
    from voice_agent.services import caller_sms
    from voice_agent.services.line_options import line_named

    given = caller_sms.SmsChange(
        None if mode is None else one_of(SmsMode, mode, "choice"), through, per_number, per_day
    )
    async with ctx.opened() as (database, account, _):
        async with database.account(account.id) as scope:
            line = await line_named(scope, which)
            names = {one.id: one.name for one in await destinations.every(scope)}
        rules = line.options.caller_sms
        if given != caller_sms.SmsChange():
            rules = await caller_sms.change(database, ctx.settings, line, given, operator=True)
    rows = [
        ("SMS to callers", f"{rules.mode}, on {line.number}"),
        (
            "Sent through",
            names.get(rules.through, "a removed destination") if rules.through else "the line's carrier",
        ),
        ("In 24 hours", f"at most {rules.per_number} to a number, and {rules.per_day} in all"),
    ]
    ctx.show(rules, table((), rows))


async def _add(
    ctx: CommandContext,
    given: dict[str, Any],
    name: str | None,
    events: list[str] | None,
    numbers: list[str] | None,
    digest: str | None,
) -> None:
    from voice_agent.services import destinations as service

    try:
        form = FORM.validate_python(given)
    except ValidationError as error:
        raise InvalidInputError(
            f"The {error.errors()[0]['loc'][-1]} is too long or unreadable.", "Check it."
        ) from None
    choices = service.Choices(name, _events(events), _lines(numbers), digest)
    async with ctx.opened() as (database, account, _):
        added = await service.add(database, ctx.settings, account.id, form, choices, operator=True)
    ctx.show(
        added,
        f"Added {added.name}: {added.shown}. It gets: {_told_of(added)}.\n"
        f"Try it with `voice-agent notify test {shlex.quote(added.name)}`.",
    )


def _secret(what: str) -> str:
    if not (given := ask_secret(what).rstrip("\r\n")):
        raise InvalidInputError(f"Nothing was given for: {what}.", "Type it, or send it on standard input.")
    return given


def _events(given: list[str] | None) -> list[EventKind] | None:
    if not given:
        return None
    words = [word.strip().lower() for one in given for word in one.split(",")]
    chosen = [one_of(EventKind, word, "kind of event") for word in words if word not in ("all", "none")]
    return list(EventKind) if "all" in words else chosen


def _lines(given: list[str] | None) -> list[str] | None:
    return None if not given else [] if "all" in given else given


def _told_of(destination: Destination) -> str:
    digest = [f"a digest at {destination.digest_at:%H:%M}"] if destination.digest_at is not None else []
    return ", ".join([*destination.events, *digest]) or "nothing"
