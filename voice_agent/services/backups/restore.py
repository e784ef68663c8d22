"""Makes a home what a backup holds, less what was erased or revoked since. It is all or nothing."""

import asyncio
import io
import json
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal, NamedTuple

import asyncpg
from pydantic import BaseModel

from knowledge import accounts, jobs, pauses, rotation, schema, sessions, tables
from knowledge.database import Database, Scope
from knowledge.erasures import log, server_keys
from knowledge.erasures.replay import Replayed, erase_expired_calls, replay, stored_erasures
from knowledge.fleet import environment
from knowledge.journal.recovery import recover
from knowledge.migrate import apply, migrations
from knowledge.secrets import Vault
from knowledge.snapshots import table_dump
from policy.errors import InvalidInputError, RefusedError, UnavailableError
from voice_agent.devstack import locks, stack
from voice_agent.devstack.database import opened
from voice_agent.devstack.service_specs import Service
from voice_agent.runtime import addresses, processes
from voice_agent.runtime.progress import say
from voice_agent.runtime.settings import Settings
from voice_agent.runtime.text_files import read_text
from voice_agent.services.backups import archive, secret_key, variables
from voice_agent.services.backups.archive import Manifest, Reader
from voice_agent.services.backups.backup import SKILLS
from voice_agent.services.backups.file_swap import Staging, staged

_MAY_BE_BACK = "Whatever was erased or revoked after the backup may be back."
_KEY_BYTES = 64 * 1024
_MANY_ROWS = 100_000
_OLD_LOG = timedelta(hours=1)
# `reencrypted`: the home keeps a key that is not the backup's.
Fate = Literal["restored", "same", "reencrypted", "missing"]


class Restored(pauses.Halted, frozen=True):
    made_at: datetime
    accounts: list[str]
    migrated: list[str]
    # How many rows were erased or narrowed again, by table.
    erased_again: dict[str, int]
    # How many rows that were deleted after the backup are back, by table.
    brought_back: dict[str, int]
    # The date of the newest erasure log. Null if it has none, or the replaced database knew better.
    erasures_known_until: datetime | None
    key: Fate
    set_aside: list[Path]
    warnings: list[str]


class _Key(BaseModel, frozen=True):
    value: str
    fate: Fate
    # Those that the backup's rows may be under instead.
    others: list[str]


class _Logs(NamedTuple):
    entries: list[log.Erasure]
    expected: Path
    found: bool
    given: bool
    damaged: list[Path]
    at: datetime | None


async def restore(
    settings: Settings,
    path: Path,
    *,
    replace: bool = False,
    erasure_logs: Sequence[Path] = (),
    key_file: Path | None = None,
) -> Restored:
    """Cancelled before its commit, it changes nothing. From then on it finishes, so that files and rows agree."""
    committing = asyncio.Event()
    work = asyncio.create_task(_run(settings, path, replace, erasure_logs, key_file, committing))
    try:
        return await asyncio.shield(work)
    except asyncio.CancelledError:
        if not committing.is_set():
            work.cancel()
        await asyncio.wait([work])
        if work.cancelled():
            say("The restore was stopped, and nothing was changed.")
            raise
    restored = work.result()
    say("It was too late to stop the restore, which is complete.")
    return restored


async def _run(
    settings: Settings,
    path: Path,
    replace: bool,
    erasure_logs: Sequence[Path],
    key_file: Path | None,
    committing: asyncio.Event,
) -> Restored:
    home = settings.home
    with archive.reading(path) as backup:
        key = _key_for(backup, settings, key_file)
        logs = _read_logs(backup.manifest, settings, erasure_logs)
        # With this lock, nothing starts meanwhile.
        async with locks.held(home.run / "stack.lock", "another command that is starting services"):
            _refuse_if_running(settings)
            async with opened(settings) as database:
                with staged(home.root) as staging:
                    restored = await _restore(
                        database, settings, backup, staging, key, logs, replace, committing
                    )
                # A withdrawal that never reached the lost database is still in its spool.
                await recover(database, home.spool, settings.lost_seconds)
    return restored


async def _restore(
    database: Database,
    settings: Settings,
    backup: Reader,
    staging: Staging,
    key: _Key,
    logs: _Logs,
    replace: bool,
    committing: asyncio.Event,
) -> Restored:
    manifest, vault = backup.manifest, Vault(key.value, *key.others)
    async with database.operator() as scope:
        occupied = await _refuse_if_in_use(scope, settings, replace)
    if occupied:
        # The backup may be another installation's, and this one's backups still need its log.
        await log.copy(database, settings.home.erasures)
    if (rows := sum(table.rows for table in manifest.tables.values())) > _MANY_ROWS:
        say(f"Loading {rows:,} rows and building their indexes. This can take minutes.")
    warnings = _stage_files(staging, backup, settings, key)
    queued = [jobs.Job.model_validate_json(line) for line in backup.text(archive.JOBS).splitlines()]
    try:
        async with database.operator() as scope:
            await tables.lift_limits(scope)
            await table_dump.lock(scope)
            await _refuse_if_in_use(scope, settings, replace)
            # The database that is being replaced knows best, if it is the one that was backed up.
            same = await schema.installation_id(scope) == manifest.installation
            own = await stored_erasures(scope) if same else []
            entries = [*logs.entries, *own]
            migrated = await _rebuild(scope, backup)
            async with table_dump.keys_checked_last(scope):
                replayed = await replay(scope, entries, vault)
            if not (logs.found or same):
                await log.note_gap(scope)
            await erase_expired_calls(scope)
            unreadable = (await rotation.reencrypt(scope, vault)).unreadable
            halted = await pauses.halt(scope, queued, vault)
            names = await accounts.names(scope)
            committing.set()
            staging.swap()
    except asyncpg.PostgresError as error:
        raise UnavailableError(
            f"Postgres refused the backup, and nothing was changed: {error.args[0]}.",
            "Restore into a database that its user owns and that no other program uses, or use another backup.",
        ) from error
    if unreadable and key.fate != "missing":
        warnings.append(f"No key here opens {', '.join(unreadable)}. {rotation.GIVE_ITS_KEY}")
    if halted.schedules_paused:
        warnings.append(
            f"Schedules paused: {halted.schedules_paused}. None fires until you run "
            "`voice-agent schedule resume --restored`, in each account."
        )
    if halted.call_lists_paused:
        warnings.append(
            f"Lists of calls paused: {halted.call_lists_paused}. `voice-agent call-list resume` goes on with one. "
            "It leaves out those whom the erasure log shows as rung since the backup."
        )
    return Restored(
        **dict(halted),
        made_at=manifest.made_at,
        accounts=names,
        migrated=migrated,
        erased_again=replayed.changed,
        brought_back=replayed.undone.counts,
        erasures_known_until=None if same else logs.at,
        key=key.fate,
        set_aside=staging.set_aside,
        warnings=[*_about_erasures(logs, replayed, same), *warnings],
    )


async def _rebuild(scope: Scope, backup: Reader) -> list[str]:
    """The rows go into the schema that they came from, which is then migrated like any other."""
    known, manifest = migrations(), backup.manifest
    later = [migration for migration in known if migration.version > manifest.schema_version]
    await table_dump.clear(scope, known)
    await jobs.discard(scope)
    await apply(scope, [migration for migration in known if migration not in later], known)
    await table_dump.load(
        scope, {name: table.columns for name, table in manifest.tables.items()}, backup.rows_of
    )
    await apply(scope, later, known)
    return [migration.name for migration in later]


def _refuse_if_running(settings: Settings) -> None:
    for service in (stack.DEV, stack.HOST, Service.WORKER, Service.RUNNER, Service.GATEWAY):
        if found := processes.find(settings.home, service):
            raise RefusedError(
                f"This home is running (process {found.pid}), and nothing was changed.",
                "Run `voice-agent stop` first.",
            )


async def _refuse_if_in_use(scope: Scope, settings: Settings, replace: bool) -> bool:
    """Returns whether the database has data."""
    if await sessions.any_live(scope, settings.lost_seconds):
        raise RefusedError(
            "A conversation is live in this database, and nothing was changed.",
            f"Stop every worker and runner that uses it, and allow {settings.lost_seconds:g} seconds.",
        )
    if (occupied := await table_dump.holds_data(scope)) and not replace:
        raise RefusedError(
            "This home has data, which a restore would overwrite.",
            "Restore into another VOICE_AGENT_HOME, or keep it with `voice-agent backup` and say --replace.",
        )
    return occupied


def _key_for(backup: Reader, settings: Settings, key_file: Path | None) -> _Key:
    def fits(key: str) -> bool:
        return secret_key.check_of(key, backup.manifest.installation) == backup.manifest.key_check

    offered = backup.text(archive.SECRET_KEY) if backup.manifest.has_key else None
    if key_file and not fits(offered := read_text(key_file, _KEY_BYTES).strip()):
        raise InvalidInputError(
            f"{key_file} does not hold this backup's key.", "Give the file secrets/secret-key of its home."
        )
    others = addresses.second_secret_keys(settings)
    if archive.SECOND_SECRET_KEY in backup.manifest.digests:
        others.append(backup.text(archive.SECOND_SECRET_KEY))
    has_one = settings.secret_key or secret_key.path_in(settings).exists()
    if has_one and fits(own := addresses.secret_key(settings)):
        return _Key(value=own, fate="same", others=others)
    if offered is not None and not (settings.secret_key or any(map(fits, others))):
        return _Key(value=offered, fate="restored", others=others)
    others += [offered] if offered else []
    fate: Fate = "reencrypted" if any(map(fits, others)) else "missing"
    return _Key(value=addresses.secret_key(settings), fate=fate, others=others)


def _read_logs(manifest: Manifest, settings: Settings, given: Sequence[Path]) -> _Logs:
    expected = log.path_in(settings.home.erasures, manifest.installation)
    named = [log.path_in(path, manifest.installation) if path.is_dir() else path for path in given]
    paths = [*([expected] if expected.exists() else []), *named]
    entries, damaged, dates = [], [], []
    for path in paths:
        try:
            found = log.read(path)
        except OSError as error:
            raise InvalidInputError(
                f"The erasure log {path} cannot be read: {error.strerror}.",
                f"Give the file {expected.name} from the folder erasures of the old home.",
            ) from None
        nothing_in_it = found.installation is None and not found.entries
        if path in named and (nothing_in_it or found.installation not in (None, manifest.installation)):
            raise InvalidInputError(
                f"{path} is not the erasure log of this backup's home.", f"Give the file {expected.name}."
            )
        entries += found.entries
        damaged += [] if found.whole else [path]
        dates += [found.at] if found.at else []
    return _Logs(entries, expected, bool(paths), bool(given), damaged, max(dates, default=None))


def _about_erasures(logs: _Logs, replayed: Replayed, same_database: bool) -> list[str]:
    warnings = [
        f"The passwords, webhook or hook of {number} changed after the backup. Set them again with "
        "`voice-agent line set`."
        for number in replayed.outdated_lines
    ]
    warnings += [
        f"The secret of the HTTP service {name} was replaced or removed after the backup. If it needs one, "
        f"give it with `voice-agent tool secret {name}`."
        for name in replayed.outdated_services
    ]
    warnings += map(_about_key, replayed.outdated_keys)
    warnings += [_about_server_key(name, place) for name, place in replayed.outdated_servers]
    warnings += [
        f"The line {number} was removed after the backup, and is back with the passwords and webhook that it had "
        f"then. Run `voice-agent line check {number}`."
        for number in replayed.undone.line_numbers
    ]
    if names := replayed.undone.contacts_without_pin:
        warnings.append(
            f"These contacts were removed after the backup, and are back without a PIN: {', '.join(names)}."
        )
    if replayed.after_gap and not logs.given:
        warnings.append(f"An earlier restore had no erasure log, so this one's is incomplete. {_MAY_BE_BACK}")
    if same_database:
        if not logs.found or logs.damaged:
            warnings.append(
                f"The erasure log {logs.expected} was missing or damaged. The replaced database stood in for it."
            )
    elif not logs.found:
        warnings.append(
            f"The erasure log {logs.expected} is missing. {_MAY_BE_BACK} "
            "If you have the old home's, restore again with --replace --erasures FILE."
        )
    elif logs.damaged:
        warnings.append(
            f"The erasure log {logs.damaged[0]} is damaged, and only part applied. {_MAY_BE_BACK}"
        )
    elif replayed.log_is_older:
        warnings.append(f"The erasure log is older than the backup. {_MAY_BE_BACK}")
    elif logs.at is None or datetime.now(UTC) - logs.at > _OLD_LOG:
        dated = (
            f"is of {logs.at.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
            if logs.at
            else "does not say when it was copied"
        )
        warnings.append(
            f"The erasure log {dated}. If the old home was used later, what was erased or revoked then is back. "
            "If you have a newer copy, restore again with --replace --erasures FILE."
        )
    return warnings


def _about_key(name: str) -> str:
    if name.startswith(environment.PREFIX):
        return (
            f"{name.rpartition('/')[2]} in an agent's .env was replaced or removed after the backup. "
            "Run `voice-agent agent apply` on its folder."
        )
    return (
        f"The key {name} was replaced or removed after the backup. If it is needed, give it with "
        f"`voice-agent key set {name}`."
    )


def _about_server_key(name: str, place: server_keys.Place) -> str:
    command = {
        "headers": f"key {name} --header {place.name}",
        "env": f"key {name} --env {place.name}",
        "client": f"login {name} --client-id ID",
    }[place.part]
    return (
        f"A key of the MCP server {name} was replaced or removed after the backup. If it needs one, give it with "
        f"`voice-agent mcp {command}`."
    )


def _stage_files(staging: Staging, backup: Reader, settings: Settings, key: _Key) -> list[str]:
    home, warnings = settings.home, []
    for stored in backup.manifest.skill_files:
        with backup.open(stored.member) as content:
            path = staging.draft_of(home.root / SKILLS) / stored.relative
            staging.write(path, content, executable=stored.executable)
    env = variables.merged(home, json.loads(backup.text(archive.VARIABLES)))
    if env.text is not None:
        staging.write(staging.draft_of(variables.path_in(home)), io.BytesIO(env.text.encode()))
    if key.fate == "restored":
        staging.write(staging.draft_of(secret_key.path_in(settings)), io.BytesIO(key.value.encode()))
    if key.fate == "missing":
        warnings.append(
            f"The backup has no encryption key, and this home's is another, so {secret_key.UNLOCKS} cannot be used. "
            + rotation.GIVE_ITS_KEY
        )
    if env.differing:
        warnings.append(f"The home's .env keeps its own values for {', '.join(env.differing)}.")
    if absent := variables.missing(home, backup.manifest.variables_left_out):
        warnings.append(f"The backup left these out of .env, so set them again: {', '.join(absent)}.")
    return warnings
