"""Setting a line up in one sitting."""

import shlex
import sys
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from knowledge import accounts, destinations
from knowledge.lines import Line
from policy import hours_text, zones
from policy.channels import Audience
from policy.errors import InvalidInputError, VoiceAgentError
from voice_agent.cli.command import CommandContext, Opened, TimeZone, ask, ask_secret, command, group
from voice_agent.cli.output import printable, table
from voice_agent.cli.talk import live_printer
from voice_agent.runtime import user_paths
from voice_agent.runtime.progress import say

if TYPE_CHECKING:
    from voice_agent.notifications.forms import Form
    from voice_agent.services.setup import Answers

app = group()

Text = str | None
_NONE = "none"
_TEST_CALLER = "+12025550143"


@command(app)
async def init(
    ctx: CommandContext,
    template: Annotated[Text, typer.Option(help="front-desk, call-screener or after-hours.")] = None,
    name: Annotated[Text, typer.Option(help="Of the business or the person, as callers hear it.")] = None,
    hours: Annotated[Text, typer.Option(help="Like 'Mon-Fri 9-17; Sat 9-13', or none.")] = None,
    time_zone: TimeZone = None,
    service: Annotated[Text, typer.Option(help="What callers can book, or none.")] = None,
    minutes: Annotated[
        int | None, typer.Option(min=5, max=480, help="How long that takes; 30 by default.")
    ] = None,
    document: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH|URL", help="Repeatable: any caller may be told what it says."),
    ] = None,
    send_to: Annotated[
        Text, typer.Option(metavar="ADDRESS", help="Where messages go: an email address, or an Apprise URL.")
    ] = None,
    mail_server: Annotated[
        Text, typer.Option(metavar="HOST[:PORT]", help="For that email. Gmail and the like need none.")
    ] = None,
    mail_login: Annotated[Text, typer.Option(metavar="USER", help="Its password is asked for.")] = None,
    number: Annotated[
        Text, typer.Option(help="By default your only line, or a made-up one for trying.")
    ] = None,
    language: Annotated[Text, typer.Option(help="The line's, such as de. By default English.")] = None,
    test_call: Annotated[
        bool | None, typer.Option(help="Ring the line at the end, with a simulated caller.")
    ] = None,
) -> None:
    """Set up a receptionist: its name, hours, documents and where messages go.

    At a terminal it asks for what you leave out. Anywhere else it needs --name, and takes the rest from the template.
    You can run it again: documents are replaced, and a line keeps its way in and a persona that you wrote.
    """
    from voice_agent.devstack import stack
    from voice_agent.services import setup

    async with stack.postgres_left_as_found(ctx.settings), ctx.opened() as opened:
        given = setup.Answers(
            template or "", name or "", number, language, hours, time_zone, service, minutes
        )
        answers = await _completed(ctx, opened, given)
        line = await setup.set_up(opened.database, ctx.settings, opened.agent, answers, operator=True)
        added = await _documents(ctx, opened, document)
        sent_to = await _destination(ctx, opened, send_to, mail_server, mail_login)
        rows = [
            ("Line", f"{line.number}, for {line.options.owner_name}"),
            ("Hours", hours_text.written(weekly) if (weekly := line.options.hours.weekly) else "none"),
            ("Booking", ", ".join(one.name for one in line.options.booking.services) or "none"),
            ("Documents added", ", ".join(added) or "none"),
            ("Messages go to", ", ".join(["the console", *sent_to])),
        ]
        shown = {"number": line.number, "documents": added, "destinations": sent_to}
        ctx.show(shown, f"\n{table((), rows)}\n\n{_next_steps(line)}")
        if test_call is None:
            test_call = _asks(ctx) and ask("\nHear a test call now? [Y/n]").lower() in ("", "y", "yes")
        if test_call:
            await _ring(ctx, opened, line)


def _asks(ctx: CommandContext) -> bool:
    return sys.stdin.isatty() and not ctx.as_json


def _answer(
    ctx: CommandContext, given: Text, question: str, usual: str, check: Callable[[str], object]
) -> str:
    """What was given is checked where it is used. What is typed is asked for until it is right."""
    while given is None and _asks(ctx):
        typed = ask(f"{question} [{usual}]" if usual else question) or usual
        try:
            check(typed)
        except InvalidInputError as error:
            if not typed:
                raise
            say(printable(str(error)))
        else:
            return typed
    return usual if given is None else given


async def _completed(ctx: CommandContext, opened: Opened, given: "Answers") -> "Answers":
    """What an earlier run set up is the usual answer, so that Enter changes nothing."""
    from voice_agent.services import setup

    before = await setup.line_of(opened.database, opened.agent, given.number)
    if not (given.name or before or _asks(ctx)):
        raise InvalidInputError("There is no terminal to ask questions at.", "Give --name, and see --help.")
    if not given.template and _asks(ctx):
        say(table((), [(one.name.replace("_", "-"), one.about) for one in setup.templates().values()]))
    usual = setup.usual_answers(before, opened.account.time_zone)
    chosen = _answer(
        ctx, given.template or None, "Template", usual.template.replace("_", "-"), setup.template_named
    )
    template = setup.template_named(chosen)
    usual = setup.usual_answers(before, opened.account.time_zone, template)
    name = _answer(ctx, given.name or None, "The name that callers hear", usual.name, setup.checked_name)
    hours, zone, service, minutes = given.hours, given.time_zone, given.service, given.minutes
    if template.hours:
        hours = _answer(ctx, hours, "Opening hours, or none", usual.hours or _NONE, _check_hours)
    if hours := _unless_none(hours):
        zone = _answer(ctx, zone, "Time zone", zones.shown(usual.time_zone or ""), accounts.time_zone_named)
        if template.service:
            service = _answer(ctx, service, "What callers can book, or none", usual.service or _NONE, str)
    if service := _unless_none(service):
        minutes = minutes or _minutes(
            _answer(ctx, None, "How many minutes that takes", str(usual.minutes), _minutes)
        )
    return given._replace(
        template=chosen, name=name, hours=hours, time_zone=zone, service=service, minutes=minutes
    )


def _unless_none(given: Text) -> Text:
    return None if not given or given.strip().lower() == _NONE else given


def _check_hours(given: str) -> None:
    if _unless_none(given):
        hours_text.weekly(given)


def _minutes(given: str) -> int:
    if not (given.isdecimal() and 5 <= int(given) <= 480):
        raise InvalidInputError("That is not a number of minutes.", "Give one from 5 to 480.")
    return int(given)


async def _until_done(question: str, step: Callable[[str], Awaitable[object]], *, once: bool = False) -> None:
    """Enter ends it. A failure is told, and the question asked again."""
    while typed := ask(question):
        try:
            await step(typed)
        except VoiceAgentError as error:
            say(printable(str(error)))
        else:
            if once:
                return


async def _documents(ctx: CommandContext, opened: Opened, given: list[str] | None) -> list[str]:
    from voice_agent.services import recall, reference_documents

    titles = []

    async def add(source: str) -> None:
        for one in reference_documents.sources_in([source]):
            added = await reference_documents.add(
                opened.database, ctx.settings, opened.agent, one, audience=Audience.ANYONE
            )
            titles.append(added.title)
            say(printable("\n".join([f"Added {added.title}.", *added.warnings])))

    try:
        for source in given or ():
            await add(source)
        if given is None and _asks(ctx):
            say("Add documents to answer from, such as a price list. Any caller may be told what they say.")
            await _until_done("A file, folder or URL, or Enter to go on", lambda typed: add(_as_path(typed)))
    finally:
        if titles:
            await recall.after_import(opened.database, ctx.settings, opened.agent, embed=True)
    return titles


def _as_path(typed: str) -> str:
    """No shell reads an answer, and a file that is dragged to a terminal comes quoted."""
    if "://" in typed:
        return typed
    unquoted = typed[1:-1] if typed[0] == typed[-1] and typed[0] in "'\"" else typed.replace("\\ ", " ")
    return str(user_paths.expanded(unquoted))


async def _destination(ctx: CommandContext, opened: Opened, to: Text, server: Text, login: Text) -> list[str]:
    from voice_agent.services import setup

    add = partial(setup.send_messages_to, opened.database, ctx.settings, opened.account.id)

    async def ask_the_rest(address: str) -> None:
        server = login = ""
        if "://" not in address:
            server = ask("Its mail server as HOST[:PORT], or Enter for Gmail and the like")
            login = ask("The user to sign in as, or Enter for none")
        await add(_form(address, server, login))
        say("A test message has been sent there.")

    async def stored() -> list[str]:
        async with opened.database.account(opened.account.id) as scope:
            return [one.shown for one in await destinations.every(scope)]

    if to:
        await add(_form(to, server or "", login or ""))
    elif _asks(ctx) and not await stored():
        await _until_done(
            "An email address for messages, or Enter for the console alone", ask_the_rest, once=True
        )
    return await stored()


def _form(address: str, server: str, login: str) -> "Form":
    from voice_agent.notifications.forms import AppriseUrl, Email

    if max(map(len, (server, login))) > 254 or len(address) > (2000 if "://" in address else 254):
        raise InvalidInputError("The address, the mail server or the user is too long.", "Check it.")
    if "://" in address:
        return AppriseUrl(url=address)
    password = ask_secret(f"Password of {login}").rstrip("\r\n")[:2000] if login else ""
    return Email(to=address, server=server, user=login, password=password)


def _next_steps(line: Line) -> str:
    ring = f"voice-agent call simulate --from {_TEST_CALLER} --to {line.number} --press 1"
    steps = [(f"{ring} --say {shlex.quote('Can I leave a message?')}", "to try it")]
    if line.options.is_local:
        steps.append(("voice-agent docs show home-router", "to connect a real number"))
    return f"Next:\n{table((), steps)}"


async def _ring(ctx: CommandContext, opened: Opened, line: Line) -> None:
    from voice_agent.client import steps, transfer_target
    from voice_agent.client.telephone import FarEnd
    from voice_agent.services import calls

    script = [steps.read("press", "1", ctx.settings)]
    # In another language the greeting is heard, and no English is spoken at it.
    if line.options.language == "en" and line.options.hours.weekly:
        script.append(steps.read("say", "When are you open?", ctx.settings))
    trial = calls.Simulation(
        _TEST_CALLER, line.number, script, FarEnd.ANSWERED, transfer_target.read(()), 0, None
    )
    await calls.simulate(opened.database, ctx.settings, opened.agent, trial, live_printer(ctx, "Agent"))
