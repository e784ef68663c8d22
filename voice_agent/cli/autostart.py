"""The commands of the `service` group that keep an installation running."""

import asyncio
import contextlib
import re
import signal
from datetime import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from policy.errors import InvalidInputError, UnavailableError
from voice_agent.cli.command import CommandContext, command, group
from voice_agent.cli.output import moment, printable, table
from voice_agent.runtime import user_paths
from voice_agent.runtime.progress import say

if TYPE_CHECKING:
    from voice_agent.services.autostart.installation import Choices

app = group()


@command(app)
async def install(
    ctx: CommandContext,
    backups: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="For the daily backups. At first ~/backups.")
    ] = None,
    keep: Annotated[
        int | None, typer.Option(min=1, metavar="DAYS", help="How many days' backups stay. At first 14.")
    ] = None,
    at: Annotated[
        str | None, typer.Option(metavar="HH:MM", help="When, by the machine's clock. At first 03:30.")
    ] = None,
    sip: Annotated[bool | None, typer.Option(help="Also start livekit-sip, as `dev --sip` does.")] = None,
    write_to: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Put the units here, and enable and start nothing.")
    ] = None,
) -> None:
    """Have systemd keep this home running, and back it up daily.

    It starts now, after a reboot and after a crash. Root gets system units, and anyone else user units with
    lingering. Settings that only this shell or this folder's `.env` has are added to the home's `.env`.

    Run it again to change an option or to restart. What you leave out stays as it is, and live calls finish first.
    """
    from voice_agent.services.autostart import installation, systemd

    chosen = installation.choices(
        ctx.settings.home, backups=_absolute(backups), keep=keep, at=_time(at), sip=sip
    )
    if folder := _absolute(write_to):
        done = installation.write(ctx.settings, chosen, folder, user=systemd.is_for_user())
        lines = [f"Wrote {', '.join(unit.name for unit in done.units)} to {folder}. None is enabled."]
    else:
        done = installation.install(ctx.settings, chosen, systemd.manager())
        lines = [f"{done.units[0].name} is running. `voice-agent console` prints a link to sign in."]
    if done.variables_saved:
        lines.append(f"Added to {ctx.settings.home.root / '.env'}: {', '.join(done.variables_saved)}.")
    lines.append(f"Backups: {_backups(chosen)}. They lack the secret key, so keep a copy of that elsewhere.")
    ctx.show(done, "\n".join(lines))
    for warning in done.warnings:
        say(printable(f"Warning: {warning}"))


@command(app)
async def uninstall(ctx: CommandContext) -> None:
    """Stop this home and remove its systemd units. Data and backups stay.

    Live calls finish first.
    """
    from voice_agent.services.autostart import installation, systemd

    removed = installation.uninstall(ctx.settings.home, systemd.manager())
    said = f"Removed {', '.join(unit.name for unit in removed)}. Your data and backups stay."
    ctx.show({"removed": removed}, said if removed else "No service was installed for this home.")


@command(app)
async def status(ctx: CommandContext) -> None:
    """Show the state of the systemd units and the last backup.

    The exit status is non-zero if anything is wrong.
    """
    from voice_agent.devstack.database import local_time_zone
    from voice_agent.services.autostart import installation, systemd

    now = installation.state(ctx.settings.home, systemd.manager())
    last = now.last_backup
    rows = [
        ("Unit", now.unit),
        ("State", now.state),
        ("Restarts", now.restarts),
        ("Backups", f"{_backups(now.choices)}; {now.backups_kept} so far"),
        ("Last backup", f"{moment(last.at, local_time_zone())}, {last.path or 'failed'}" if last else "none"),
        ("Next backup", now.next_backup or "none"),
        ("Logs", f"{now.logs}, and {ctx.settings.home.root / 'logs'}"),
    ]
    ctx.show(now, table((), rows))
    if now.problems:
        raise UnavailableError(" ".join(now.problems))


@command(app)
async def run(ctx: CommandContext) -> None:
    """Run everything, for systemd or another supervisor.

    It prints no sign-in link, since its output is a log. On SIGTERM it lets live calls finish. SIGINT, which
    `voice-agent stop` sends, ends them now.
    """
    from voice_agent.cli.startup import everything_running
    from voice_agent.devstack import stack
    from voice_agent.services.autostart import installation, systemd

    sip, terminated = installation.choices(ctx.settings.home).sip, asyncio.Event()
    with contextlib.suppress(asyncio.CancelledError):
        await stack.start_postgres_between_backups(ctx.settings)
        async with everything_running(ctx, sip=sip) as (running, _):
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, terminated.set)
            systemd.report_ready()
            say("Ready.")
            await running.supervise_then_drain(terminated)
    say("Stopped.")


@command(app)
async def backup(ctx: CommandContext) -> None:
    """Make the daily backup now, and delete the oldest.

    If it fails, nothing is deleted and the operator's account gets a notice.
    """
    from voice_agent.services.autostart import installation
    from voice_agent.services.backups import daily

    installation.require_used(ctx.settings.home)
    chosen = installation.choices(ctx.settings.home)
    made = await daily.make(ctx.settings, chosen.backups, chosen.keep)
    ctx.show(made, f"Backed up to {made.path}. Earlier ones deleted: {len(made.removed)}.")


def _backups(chosen: "Choices") -> str:
    return f"daily at {chosen.at:%H:%M} in {chosen.backups}, and the last {chosen.keep} stay"


def _absolute(path: Path | None) -> Path | None:
    return path and user_paths.expanded(path).absolute()


def _time(written: str | None) -> time | None:
    if written is None:
        return None
    if not (found := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)", written.strip())):
        raise InvalidInputError(f"{written!r} is not a time of day.", "Write it like 03:30.")
    return time(int(found[1]), int(found[2]))
