"""Telephone lines."""

import signal
import sys
from typing import Annotated

import typer

from knowledge import agents, assigned_numbers, contacts, destinations, lines
from policy.consent import MODES_EXPLAINED, Mode
from policy.errors import InvalidInputError, UnavailableError
from telephony import numbers
from voice_agent.cli import line_output
from voice_agent.cli import line_ways as ways
from voice_agent.cli.command import CommandContext, command, group, one_of
from voice_agent.cli.output import printable, table
from voice_agent.language.phrases import LANGUAGES
from voice_agent.runtime.progress import say

app = group()

Number = Annotated[str, typer.Argument(metavar="NUMBER", help="With its country code.")]
Text = str | None


@command(app, "set")
@command(app)
async def add(
    ctx: CommandContext,
    number: Number,
    name: Annotated[
        Text,
        typer.Option(help="What you call it, such as 'Front desk'; '' for none. Callers are not told it."),
    ] = None,
    consent: Annotated[Text, typer.Option(help="off (the default), ask or notice.")] = None,
    language: Annotated[
        Text,
        typer.Option(
            help=f"One of {', '.join(LANGUAGES)}; en by default. It sets recognition, voice and fixed sentences."
        ),
    ] = None,
    other_language: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CODE", help="Repeatable: a language to change to if the caller does; '' for none."
        ),
    ] = None,
    persona: Annotated[
        Text,
        typer.Option(
            help="What the agent is told on calls, in place of its description and soul: up to 4,000 "
            "characters."
        ),
    ] = None,
    greeting: Annotated[
        Text,
        typer.Option(
            help="The first words of a call in: up to 500 characters. The default says that it is an AI."
        ),
    ] = None,
    owner_name: Annotated[Text, typer.Option(help="For whom it says that it is calling.")] = None,
    country: Annotated[
        list[int] | None,
        typer.Option(
            metavar="CODE",
            help="Repeatable: country codes to dial. Its own country needs none; a shared code such as 1 allows "
            "every country that has it. 0 for none.",
        ),
    ] = None,
    premium: Annotated[
        bool | None,
        typer.Option(help="Let it dial and transfer to premium and service numbers. Off by default."),
    ] = None,
    transfer: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=NUMBER",
            help="Repeatable: a number or sip: address to transfer to; '' for none. The model sees only "
            "the name.",
        ),
    ] = None,
    max_calls: Annotated[
        int | None,
        typer.Option(help="Calls at once; 8 by default. Further callers are turned away unanswered."),
    ] = None,
    retention_days: Annotated[
        int | None, typer.Option(help="Erase calls after this many days; 0, the default, for never.")
    ] = None,
    webhook: Annotated[
        Text, typer.Option(metavar="URL", help="Told of each call's end; '' for none.")
    ] = None,
    new_webhook_secret: Annotated[
        bool, typer.Option("--new-webhook-secret", help="The old one also signs for a day.")
    ] = False,
    trial_model: Annotated[
        bool | None,
        typer.Option(
            help="Let the trial model serve real calls. Without this, such a caller hears an apology."
        ),
    ] = None,
    register: ways.Register = None,
    password_file: ways.PasswordFile = None,
    transport: ways.Transport = None,
    auth_username: ways.AuthUsername = None,
    proxy: ways.Proxy = None,
    authority_file: ways.AuthorityFile = None,
    dial_format: ways.DialFormat = None,
    dial_prefix: ways.DialPrefix = None,
    carrier: ways.Carrier = None,
    carrier_account: ways.CarrierAccount = None,
    public_url: ways.PublicUrl = None,
    trunk_address: ways.TrunkAddress = None,
    trunk_transport: ways.TrunkTransport = None,
    trunk_username: ways.TrunkUsername = None,
    inbound_username: ways.InboundUsername = None,
    allow_address: ways.AllowAddress = None,
    local: ways.Local = False,
) -> None:
    """Tie a number to an agent, or change its line. What you leave out stays as it is.

    Calls come in one way: by --register, by --carrier or through a trunk. A new way replaces the old one. With
    none the line is local, for `call simulate`.

    A password or a carrier's key is read from --password-file, or else asked for. From standard input the command
    reads one on each line, a trunk's for calls out first.
    """
    from voice_agent.services import line_changes, line_status  # noqa: PLC0415
    from voice_agent.services.lines import Change, PhoneLines  # noqa: PLC0415

    number = numbers.e164(number)
    options = {
        "name": name,
        "consent": consent and one_of(Mode, consent, "consent mode"),
        "language": language,
        "other_languages": other_language,
        "persona": persona,
        "greeting": greeting,
        "owner_name": owner_name,
        "countries": country and [code for code in country if code],
        "premium": premium,
        "transfers": transfer,
        "max_calls": max_calls,
        "retention_days": retention_days,
        "trial_model": trial_model,
    }
    change = Change(
        options,
        trunk={
            "address": trunk_address,
            "transport": trunk_transport and trunk_transport.lower(),
            "username": trunk_username,
            "inbound_username": inbound_username,
            "allowed_addresses": allow_address,
        },
        registration={
            "address": register,
            "transport": transport,
            "auth_username": auth_username,
            "proxy": proxy,
            "authority": authority_file and ways.read_authority(authority_file),
            "dial_format": dial_format and dial_format.lower(),
            "dial_prefix": dial_prefix,
        },
        carrier={"name": carrier, "account": carrier_account, "public_url": public_url},
        webhook=webhook,
        move_to_agent=ctx.agent is not None,
        local=local,
        new_webhook_secret=new_webhook_secret,
    )
    passwords = {} if password_file is None else {"password": ways.read_password(password_file)}
    # Naming an account again is how its password is changed.
    named = {"password": register or carrier or trunk_username, "inbound_password": inbound_username}
    async with ctx.opened() as (database, _, agent):
        phone_lines = PhoneLines(database, ctx.settings, agent)
        before = await phone_lines.existing(number)
        old = before.options if before else lines.Options()
        new = line_changes.options_after(number, old, change)
        for one in line_changes.passwords_of(old, new, operator=True):
            if one.field not in passwords and (named[one.field] or not one.kept):
                passwords[one.field] = ways.ask_password(one.label)
        if consent is None and not before:
            options["consent"] = _ask_consent(ctx)
        saved = await phone_lines.save(number, change._replace(passwords=passwords))
        states = await line_status.after_saving(database, ctx.settings, saved.line)
    shown = line_output.as_data(saved.line, states)
    shown |= {
        "webhook_secret": saved.new_webhook_secret,
        "remarks": saved.remarks,
        "warnings": saved.warnings,
    }
    secret = (
        [f"The webhook is signed with {saved.new_webhook_secret}, which is shown this once."]
        if saved.new_webhook_secret
        else []
    )
    problems = line_output.problems([saved.line], states, said=[*saved.remarks, *saved.warnings])
    ctx.show(shown, "\n".join([line_output.listed([saved.line], states), *secret, *saved.remarks, *problems]))
    for warning in saved.warnings:
        say(printable(f"Warning: {warning}"))


@command(app, "list")
async def list_lines(ctx: CommandContext) -> None:
    """List the account's lines, each with its way in and its state."""
    from voice_agent.services import line_status  # noqa: PLC0415

    async with ctx.scope() as (scope, _):
        found = await lines.every(scope)
        states = await line_status.of(scope, ctx.settings, found)
    ctx.show(
        [line_output.as_data(line, states) for line in found],
        "\n".join([line_output.listed(found, states), *line_output.problems(found, states)]),
    )


@command(app)
async def show(
    ctx: CommandContext,
    number: Annotated[str | None, typer.Argument(metavar="[NUMBER]", help="If you have several.")] = None,
) -> None:
    """Show all of a line's settings, and whether it can take calls now.

    Passwords are left out, and a webhook or a start hook shows only its host.
    """
    from voice_agent.cli import line_settings  # noqa: PLC0415
    from voice_agent.runtime.addresses import vault  # noqa: PLC0415
    from voice_agent.services import hours, line_options, line_status  # noqa: PLC0415

    async with ctx.opened() as (database, account, _):
        async with database.account(account.id) as scope:
            line = await line_options.line_named(scope, number)
            agent = await agents.find(scope, line.agent_id)
            states = await line_status.of(scope, ctx.settings, [line])
            names = {one.id: one.name for one in await contacts.every(scope)}
            names |= {one.id: one.name for one in await destinations.every(scope)}
        open_hours = await hours.shown(database, line)
    hooks = line_settings.hooks(line, vault(ctx.settings))
    parts = [
        line_output.described(line, states.get(line.id), agent.name, account.time_zone, hooks["webhook"])
    ]
    for setter, facts in line_settings.by_command(
        line.options, open_hours, hooks["start_hook"], names
    ).items():
        parts.append(f"Set with `voice-agent {setter}`:\n{line_output.settings_table(facts)}")
    ctx.show(line_output.as_data(line, states) | hooks, "\n\n".join(parts))


@command(app)
async def check(ctx: CommandContext, number: Number) -> None:
    """Test what can be tested of the path to the registrar or the carrier, and explain the rest."""
    from voice_agent.services.lines import PhoneLines  # noqa: PLC0415

    async with ctx.opened() as (database, _, agent):
        checks = await PhoneLines(database, ctx.settings, agent).check(numbers.e164(number))
    wrong = [one for one in checks if one.state == "failed"]
    ctx.show(
        {"ok": not wrong, "checks": checks},
        table((), [(c.state, c.part, f"{c.detail} {c.remedy}") for c in checks]),
    )
    if wrong:
        raise UnavailableError(wrong[0].detail, wrong[0].remedy)


@command(app)
async def remove(ctx: CommandContext, number: Number) -> None:
    """Remove a line, undo its way in and forget its passwords. Its calls are kept."""
    from voice_agent.services.lines import PhoneLines  # noqa: PLC0415

    number = numbers.e164(number)
    async with ctx.opened() as (database, _, agent):
        remarks = await PhoneLines(database, ctx.settings, agent).remove(number)
    ctx.show({"number": number}, "\n".join([f"Removed {number}.", *remarks]))


@command(app)
async def assign(ctx: CommandContext, number: Number) -> None:
    """Give a number to the account that --user names, which can then add its line in the console."""
    from voice_agent.services import line_numbers  # noqa: PLC0415

    number = numbers.e164(number)
    async with ctx.opened() as (database, account, _):
        await line_numbers.assign(database, account.id, number)
    ctx.show({"number": number, "account_id": account.id}, f"{number} is assigned to {account.name}.")


@command(app)
async def unassign(
    ctx: CommandContext,
    number: Number,
    yes: Annotated[bool, typer.Option("--yes", help="Needed if the account has a line with it.")] = False,
) -> None:
    """Take a number back from the account that it is assigned to, and remove that account's line."""
    from voice_agent.services.lines import take_back  # noqa: PLC0415

    number = numbers.e164(number)
    async with ctx.opened() as (database, _, _):
        remarks = await take_back(database, ctx.settings, number, with_line=yes)
    ctx.show({"number": number}, "\n".join([f"{number} is no longer assigned.", *remarks]))


@command(app, "numbers")
async def list_numbers(ctx: CommandContext) -> None:
    """List the numbers of all accounts, and how each account came by its own."""
    async with ctx.opened() as (database, _, _):
        found = await assigned_numbers.every(database)
    rows = [
        (
            one.number,
            one.account,
            "assigned" if one.assigned else "credentials",
            "yes" if one.has_line else "no",
        )
        for one in found
    ]
    ctx.show(found, table(("number", "account", "by", "line"), rows, "No numbers yet."))


def _ask_consent(ctx: CommandContext) -> str:
    say(
        f"What is stored of a caller's words depends on the line's consent mode:\n{table((), MODES_EXPLAINED.items())}"
    )
    if ctx.as_json or not sys.stdin.isatty():
        say("This line's is off. Choose another with --consent.")
        return Mode.OFF
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return one_of(Mode, input("Consent mode [off]: ") or Mode.OFF, "consent mode")
    except EOFError:
        raise InvalidInputError("No consent mode was chosen.", "Give --consent.") from None
