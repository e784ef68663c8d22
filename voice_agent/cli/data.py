"""Your data: backing it up, restoring it, and taking it away."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from knowledge import pauses
from voice_agent.cli.command import CommandContext, command, group
from voice_agent.cli.output import moment, printable, table
from voice_agent.devstack.database import left_by_earlier_release, local_time_zone
from voice_agent.runtime.progress import say
from voice_agent.services.backups import secret_key
from voice_agent.services.backups.backup import back_up, destination
from voice_agent.services.export import destination as export_destination
from voice_agent.services.export import export_account

if TYPE_CHECKING:
    from voice_agent.services.backups.restore import Restored

app = group()
webhook_app = group()


@command(app)
async def backup(
    ctx: CommandContext,
    to: Annotated[
        str | None,
        typer.Argument(
            metavar="[FOLDER|FILE.zip]",
            help="In a folder, it gets a dated name. A missing one is made. By default, this one.",
        ),
    ] = None,
    with_keys: Annotated[
        bool, typer.Option("--with-keys", help="Include the encryption key, and the keys in the home's .env.")
    ] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")] = False,
) -> None:
    """Write the whole home, with all its accounts, to one file. It may be running.

    The zip file has the database as of one moment, the home's `skills/` folder and its `.env`. Stored keys
    and passwords are in it, encrypted under the secret key. Logs, the spool, kept audio, the cache and links
    are not.

    Of `.env` it leaves out keys, LIVEKIT_* and other programs' variables, unless you say --with-keys. It
    always leaves out DATABASE_URL, VOICE_AGENT_HOME and VOICE_AGENT_CACHE.

    It does not migrate the database of an earlier release, so that release can restore the file.
    """
    path = destination(to, overwrite=overwrite)
    async with left_by_earlier_release(ctx.settings) as earlier:
        made = await back_up(earlier, ctx.settings, path, with_keys=with_keys) if earlier else None
    if made is None:
        async with ctx.opened() as (database, _, _):
            made = await back_up(database, ctx.settings, path, with_keys=with_keys)
    lines = [
        f"Backed up {', '.join(made.accounts)} to {made.path} ({made.rows:,} rows, {made.bytes / 1000:,.0f} kB)."
    ]
    if made.key_included:
        lines.append(f"The encryption key is in it: whoever has the file can use your {secret_key.UNLOCKS}.")
    else:
        lines.append(
            f"The encryption key is not in it. Keep {made.key} safe, or say --with-keys: "
            f"{secret_key.UNLOCKS} need it."
        )
    if ctx.settings.second_secret_key and not made.key_included:
        lines.append("Keep VOICE_AGENT_SECOND_SECRET_KEY too: some of them may still be under it.")
    if made.variables_left_out:
        lines.append(f"Left out of .env: {', '.join(made.variables_left_out)}.")
    if made.files_left_out:
        lines.append(f"Left out, as they are links or no plain files: {', '.join(made.files_left_out)}.")
    lines.append(
        f"A restore learns of later erasures from {made.erasure_log}; keep a current copy of that too."
    )
    ctx.show(made, "\n".join(lines))


@command(app)
async def restore(
    ctx: CommandContext,
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Overwrite the data that this home has.")
    ] = False,
    erasures: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="Repeatable: the old home's erasure log, or its folder."),
    ] = None,
    key_file: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The old home's secrets/secret-key.")
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Only check the file, and say what it holds.")
    ] = False,
) -> None:
    """Make this home what a backup holds, less what was erased or revoked since.

    What you only deleted since, such as a memory or a contact, comes back.

    The whole file is checked first, and the restore is one transaction. A home that is running is refused, as
    is a database with a live session. If the embedded Postgres no longer starts, move the home's `postgres/`
    folder away first.

    The backup's secret key becomes the home's. If VOICE_AGENT_SECRET_KEY is set, or the backup's key is the
    home's second one, everything is encrypted again under the home's key instead. Without the backup's key,
    all else is restored with a warning; later, set it as the second key and run `db reencrypt`.

    The home's `.env` gains the variables that it lacks. Whatever is replaced in the home is kept as
    NAME.before-TIME.
    """
    from voice_agent.services.backups import archive, restore  # noqa: PLC0415

    if check:
        with archive.reading(file) as backup:
            held = backup.manifest
        ctx.show(
            held.model_dump(include={"made_at", "release", "schema_version", "accounts"})
            | {"key_included": held.has_key},
            f"The backup is whole. It has {', '.join(held.accounts)} as of {moment(held.made_at, local_time_zone())}, "
            f"{'with' if held.has_key else 'without'} the encryption key.",
        )
        return
    restored = await restore.restore(
        ctx.settings, file, replace=replace, erasure_logs=erasures or (), key_file=key_file
    )
    ctx.show(restored, "\n".join(_account_of(restored, local_time_zone())))
    for warning in restored.warnings:
        say(printable(f"Warning: {warning}"))


@command(app)
async def export(
    ctx: CommandContext,
    to: Annotated[
        Path | None,
        typer.Argument(
            metavar="[FOLDER]",
            help="If it has files, a dated folder is made in it, or beside it if they are an earlier export. "
            "By default, a dated one in this one.",
        ),
    ] = None,
) -> None:
    """Write an account, with all its agents, as JSON and Markdown files. Keys and passwords are left out.

    An export is for reading and for other programs, and cannot be restored. Its README.md lists the contents.
    The columns in `data/TABLE.json` may change with the schema.
    """
    folder = export_destination(to)
    async with ctx.opened() as (database, account, _):
        written = await export_account(database, account, folder)
    ctx.show(written, f"Exported {account.name} to {written.path}. Its README.md says what is where.")


@command(webhook_app, "list")
async def list_webhooks(ctx: CommandContext) -> None:
    """List the calls whose webhook is paused."""
    async with ctx.opened() as (database, account, _), database.account(account.id) as scope:
        paused = await pauses.webhooks(scope)
    rows = [(one.session_id, moment(one.started_at, account.time_zone), one.line_number) for one in paused]
    ctx.show(paused, table(("call", "began", "line"), rows, "No webhook is paused."))


@command(webhook_app)
async def resume(ctx: CommandContext) -> None:
    """Send the paused webhooks. Each has the id that it had before, so a receiver can tell a repeat."""
    async with ctx.opened() as (database, account, _):
        resumed = await pauses.resume_webhooks(database, account.id)
    ctx.show({"resumed": len(resumed)}, f"Webhooks queued for the runner: {len(resumed)}.")


def _account_of(restored: "Restored", time_zone: str) -> list[str]:
    back, again = (
        ", ".join(f"{name.replace('_', ' ')} {count:,}" for name, count in counts.items())
        for counts in (restored.brought_back, restored.erased_again)
    )
    until = restored.erasures_known_until
    said = {
        f"Restored {', '.join(restored.accounts) or 'no account'} as of {moment(restored.made_at, time_zone)}.": True,
        "It was from an earlier release, and is now up to date.": restored.migrated,
        "This home now has the backup's encryption key.": restored.key == "restored",
        "This home already had the backup's encryption key.": restored.key == "same",
        "What the backup had encrypted is now under this home's key.": restored.key == "reencrypted",
        f"Deleted since, and brought back: {back}.": back,
        f"Erased or revoked since, and kept so: {again}.": again,
        f"The erasure log tells of all up to {until and moment(until, time_zone)}, and of nothing later.": until,
        f"Calls that were waiting, and were not dialled: {restored.dials_closed}.": restored.dials_closed,
        f"Sessions that were live, and are closed: {restored.sessions_closed}.": restored.sessions_closed,
        f"Webhooks paused: {restored.webhooks_paused}. Send them with `voice-agent webhook resume`, in each account.": (
            restored.webhooks_paused
        ),
        f"What was in the way is kept as {', '.join(map(str, restored.set_aside))}.": restored.set_aside,
    }
    return [line for line, applies in said.items() if applies]
