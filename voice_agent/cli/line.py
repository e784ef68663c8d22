"""Telephone lines."""

import signal
import sys
from typing import Annotated

import typer

from knowledge import lines
from knowledge.lines import Line
from policy.consent import MODES_EXPLAINED, Mode
from policy.errors import InvalidInputError, UnavailableError
from telephony import numbers
from voice_agent.cli.command import CommandContext, ask_secret, command, group, one_of
from voice_agent.cli.output import table
from voice_agent.runtime.progress import say

app = group()

Number = Annotated[str, typer.Argument(metavar="NUMBER", help="With its country code.")]
Text = str | None


@command(app, "set")
@command(app)
async def add(
    ctx: CommandContext,
    number: Number,
    consent: Annotated[Text, typer.Option(help="off (the default), ask or notice.")] = None,
    language: Annotated[
        Text,
        typer.Option(help="en (the default) or de. It sets recognition, the voice and the fixed sentences."),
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
            help="Repeatable: country codes to dial beside its own. 1 includes Canada and much of the "
            "Caribbean.",
        ),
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
            help="Let the trial model serve a real trunk. Without this, such a caller hears an apology."
        ),
    ] = None,
    trunk_address: Annotated[Text, typer.Option(metavar="HOST[:PORT]", help="Where calls out go.")] = None,
    trunk_transport: Annotated[
        Text,
        typer.Option(help="udp, tcp or tls. With tls, calls in and out must have encrypted audio (SRTP)."),
    ] = None,
    trunk_username: Annotated[Text, typer.Option(help="For calls out. Its password is asked for.")] = None,
    inbound_username: Annotated[Text, typer.Option(help="For calls in. Its password is asked for.")] = None,
    allow_address: Annotated[
        list[str] | None, typer.Option(metavar="CIDR", help="Repeatable: who may send calls.")
    ] = None,
) -> None:
    """Tie a number to an agent, or change its line. Without trunk options it is local, for `call simulate`.

    What you leave out stays as it is. Each username makes the command ask for its password. From standard
    input it reads one on each line, the one for calls out first.
    """
    from voice_agent.services.lines import Change, PhoneLines  # noqa: PLC0415

    number = numbers.e164(number)
    options = {
        "consent": consent and one_of(Mode, consent, "consent mode"),
        "language": language,
        "persona": persona,
        "greeting": greeting,
        "owner_name": owner_name,
        "countries": country,
        "transfers": transfer,
        "max_calls": max_calls,
        "retention_days": retention_days,
        "trial_model": trial_model,
    }
    trunk = {
        "address": trunk_address,
        "transport": trunk_transport and trunk_transport.lower(),
        "username": trunk_username,
        "inbound_username": inbound_username,
        "allowed_addresses": allow_address,
    }
    passwords = {
        field: ask_secret(f"Password of {user}").strip()
        for field, user in (("password", trunk_username), ("inbound_password", inbound_username))
        if user
    }
    async with ctx.opened() as (database, _, agent):
        phone_lines = PhoneLines(database, ctx.settings, agent)
        if consent is None and not await phone_lines.existing(number):
            options["consent"] = _ask_consent(ctx)
        saved = await phone_lines.save(
            number,
            Change(
                options,
                trunk,
                passwords,
                webhook,
                ctx.agent is not None,
                new_webhook_secret=new_webhook_secret,
            ),
        )
    shown = {**saved.line.model_dump(), "webhook_secret": saved.new_webhook_secret}
    secret = (
        [f"The webhook is signed with {saved.new_webhook_secret}, which is shown this once."]
        if saved.new_webhook_secret
        else []
    )
    ctx.show(shown, "\n".join([_lines([saved.line]), *secret, *saved.remarks]))


@command(app, "list")
async def list_lines(ctx: CommandContext) -> None:
    """List the account's lines."""
    async with ctx.scope() as (scope, _):
        found = await lines.every(scope)
    ctx.show(found, _lines(found))


@command(app)
async def check(ctx: CommandContext, number: Number) -> None:
    """Test what can be tested of the path to the carrier, and explain the rest."""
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
    """Remove a line, with its trunks and its dispatch rule. Its calls are kept."""
    from voice_agent.services.lines import PhoneLines  # noqa: PLC0415

    number = numbers.e164(number)
    async with ctx.opened() as (database, _, agent):
        remarks = await PhoneLines(database, ctx.settings, agent).remove(number)
    ctx.show({"number": number}, "\n".join([f"Removed {number}.", *remarks]))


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


def _lines(found: list[Line]) -> str:
    rows = [
        (
            line.number,
            o.consent,
            o.language,
            "local" if o.trunk is None else o.trunk.address or "calls in only",
        )
        for line in found
        for o in [line.options]
    ]
    return table(("number", "consent", "language", "trunk"), rows, "No lines yet.")
