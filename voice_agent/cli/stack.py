"""Running, stopping and checking an installation."""

import asyncio
import contextlib
import os
import shlex
import shutil
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from knowledge import rotation
from policy.errors import UnavailableError, VoiceAgentError
from voice_agent.cli.command import CommandContext, NoStart, command, group
from voice_agent.cli.output import table
from voice_agent.cli.startup import everything_running
from voice_agent.models.selection import local_models, plugin_names
from voice_agent.runtime import app_location, logs, tracing
from voice_agent.runtime.addresses import running_livekit, vault
from voice_agent.runtime.progress import say
from voice_agent.tools import app_registry
from voice_agent.web.links import sign_in_link

if TYPE_CHECKING:
    from voice_agent.services.status import Status

app = group()
db_app = group()


@command(app)
async def dev(
    ctx: CommandContext,
    sip: Annotated[bool, typer.Option("--sip", help="Also start livekit-sip, on loopback.")] = False,
) -> None:
    """Start everything on this machine, and keep it running until Ctrl-C.

    That is Postgres, LiveKit, the model server, a worker, a runner, the console and the gateway. Any that
    dies is started again.
    """
    from voice_agent.services.status import status_of

    with contextlib.suppress(asyncio.CancelledError):
        async with everything_running(ctx, sip=sip) as (running, (database, account, agent)):
            now = await status_of(database, ctx.settings, account, agent)
            link = await sign_in_link(database, ctx.settings, account.id)
            ctx.show(now.model_dump() | {"sign_in_url": link}, f"{_described(now)}\n\n{_where_to_talk(link)}")
            await running.supervise()
    say("Stopped.")


@command(app)
async def stop(ctx: CommandContext) -> None:
    """End whatever this home has running.

    Live sessions are ended and stored. A home that systemd runs stays stopped until the next boot, or until
    `service install`.
    """
    from voice_agent.devstack.stack import stop_everything

    names = await stop_everything(ctx.settings)
    ctx.show({"stopped": names}, f"Stopped {', '.join(names)}." if names else "Nothing was running.")


@command(app)
async def status(ctx: CommandContext) -> None:
    """Show what is running, and which provider serves each stage."""
    from voice_agent.services.status import status_of

    async with ctx.opened() as (database, account, agent):
        now = await status_of(database, ctx.settings, account, agent)
    ctx.show(now, _described(now))


@command(app)
async def doctor(ctx: CommandContext) -> None:
    """Check each part, and name the remedy for what is wrong.

    `todo` is something for you to do, and `failed` makes the exit status non-zero. It sends one small request
    to every model in use, and reports a shutdown date that OpenAI has announced.
    """
    from voice_agent.services import doctor, key_checks

    checks, part = [], "settings"
    try:
        settings = ctx.settings
        part = "home"
        async for check in doctor.of_machine(settings):
            checks.append(check)
        part = "postgres"
        async with ctx.opened() as (database, _, agent):
            checks.append(await doctor.of_secret_key(settings, database))
            checks += await key_checks.of_accounts(settings, database)
            async for check in doctor.of_agent(settings, database, agent):
                checks.append(check)
    except VoiceAgentError as error:
        checks.append(doctor.failed(part, error))
    wrong = [check for check in checks if check.state is doctor.State.FAILED]
    rows = [(check.state, check.part, f"{check.detail} {check.remedy}") for check in checks]
    ctx.show({"ok": not wrong, "checks": checks}, table((), rows))
    if wrong:
        raise UnavailableError(wrong[0].detail, wrong[0].remedy)


@command(app)
async def worker(ctx: CommandContext, no_start: NoStart = False) -> None:
    """Run the worker that joins rooms. On SIGTERM it takes no new session, and lets its own finish.

    SIGINT, or a second SIGTERM, ends its sessions now and stores them. Its `/healthz` answers 200 only while
    it is registered with LiveKit, also when it is full. The body has `state`, `sessions`, `full` (the reason, or null)
    and `turned_away` (a count since its start).
    """
    from voice_agent.devstack import provisions, stack
    from voice_agent.devstack.service_specs import Service
    from voice_agent.services import multilingual_embedder
    from voice_agent.worker.server import Worker

    settings = ctx.settings
    logs.configure(settings.log_level)
    # A wrong variable is reported here, and not by every job.
    tracing.is_configured()
    _serve_app(ctx)
    async with ctx.opened(connections=1) as (database, _, _):
        if not no_start:
            await multilingual_embedder.choose_wherever_needed(database, settings)
        selections = await provisions.every_selection(database, settings)
        if no_start:
            await Worker(settings, database, running_livekit(settings), plugin_names(selections)).run()
            return
        await provisions.install_fallback_voices(settings, selections)
        # One account that lacks a model must not keep the others from being served.
        models = local_models(selections, strict=False)
        async with stack.ensure_running(settings, (Service.LIVEKIT, Service.MODELS), models, supervised=True):
            await Worker(settings, database, running_livekit(settings), plugin_names(selections)).run()


@command(app)
async def runner(ctx: CommandContext) -> None:
    """Run background work from the queue.

    That is chats, runs, schedules, roles, embedding, trunks and webhooks. For local models it needs a worker
    or `dev` in the same home. On SIGTERM it finishes the runs in hand. An upkeep job that fails is tried
    eight times over about 20 minutes, and then kept in the table `pgqueuer`.
    """
    from voice_agent.runs.runner import CONNECTIONS, run

    logs.configure(ctx.settings.log_level)
    tracing.is_configured()
    _serve_app(ctx)
    async with ctx.opened(CONNECTIONS) as (database, _, _):
        await run(database, ctx.settings)
    await tracing.finish()


@command(app)
async def gateway(ctx: CommandContext) -> None:
    """Connect the lines that have a registration or a carrier, and put their calls in rooms.

    It follows the lines as they are added, changed and removed. Its port serves Twilio's and Telnyx's routes
    and nothing else. Of several gateways one registers each line, and another takes over within about ten
    seconds if it dies. On SIGTERM it lets its calls finish and hands its lines over. SIGINT, or a second
    SIGTERM, hangs up on them.
    """
    from voice_agent.services.gateway import serve

    logs.configure(ctx.settings.log_level)
    async with ctx.opened() as (database, _, _):
        await serve(database, ctx.settings)


@command(db_app)
async def url(ctx: CommandContext) -> None:
    """Print an address, with its password, that can read every table."""
    async with ctx.opened() as (database, _, _):
        ctx.show({"url": database.url}, database.url)


@command(db_app)
async def reencrypt(ctx: CommandContext) -> None:
    """Move what is encrypted under the second secret key to the first, for all accounts, in one transaction.

    It can be repeated. What no key opens is named and left alone, and makes the exit status non-zero.
    """
    async with ctx.opened() as (database, _, _), database.operator() as scope:
        before = await rotation.reencrypt(scope, vault(ctx.settings))
    moved = {kind.value: count for kind, count in before.under_second_key.items()}
    told = ", ".join(f"{name.replace('_', ' ')} {count}" for name, count in moved.items()) or "nothing"
    ctx.show(
        {"reencrypted": moved, "unchanged": before.under_first_key, "unreadable": before.unreadable},
        f"Encrypted again: {told}. Already under the first key: {before.under_first_key}.",
    )
    if before.unreadable:
        raise UnavailableError(f"No key here opens {', '.join(before.unreadable)}.", rotation.GIVE_ITS_KEY)


def _serve_app(ctx: CommandContext) -> None:
    app_registry.active()
    logs.guard_handlers()
    if ctx.settings.app:
        app_location.announce(ctx.settings.home, ctx.settings.app)


def _described(now: "Status") -> str:
    rows: list[tuple[str, str]] = [
        ("Home", str(now.home)),
        ("Agent", f"{now.agent}, in the account {now.account}"),
        ("Postgres", now.database),
        ("LiveKit", now.livekit_url or "not running"),
        ("Console", now.console_url or "not running"),
        ("Gateway", f"{now.gateway_url}, for a carrier's calls" if now.gateway_url else "not running"),
        ("Running", ", ".join(now.running) or "nothing; start `voice-agent dev`"),
    ]
    rows += [(stage, shown.described) for stage, shown in now.models.items()]
    if now.sip_address:
        rows.append(("SIP", now.sip_address))
    if now.unread_notices:
        rows.append(("Notices", f"{now.unread_notices} unread; see `voice-agent notice list`"))
    return table((), rows)


def _where_to_talk(link: str) -> str:
    # An App's file cannot be run by itself.
    started_as = [sys.executable, sys.argv[0]] if sys.argv[0].endswith(".py") else sys.argv[:1]
    program = "voice-agent" if shutil.which("voice-agent") else shlex.join(map(os.path.relpath, started_as))
    ways = [
        (f"{program} init", "to set up a receptionist"),
        (f"{program} talk", "with your microphone"),
        (f'{program} talk --say "Hello"', "with a synthesised voice"),
        (f"{program} console", "for another link, since each works once"),
    ]
    return (
        f"Ready. Open this link to set up your agent and talk to it:\n\n  {link}\n\n"
        f"Or in another terminal:\n{table((), ways)}\nCtrl-C stops everything."
    )
