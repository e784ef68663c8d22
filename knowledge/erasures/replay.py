"""Does to a restored database what was erased and revoked after its backup."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple
from uuid import UUID

from knowledge.database import Scope
from knowledge.erasures.log import DELETED, GAP, Erasure, merged
from knowledge.lines import Credentials, Line
from knowledge.queries import queries_in, query
from knowledge.secrets import Vault
from knowledge.snapshots import tables
from knowledge.snapshots.tables import Table, patiently, quoted
from policy.errors import RefusedError

_CREDENTIALS = "credentials_changed"


class Replayed(NamedTuple):
    # How many rows it changed, by table.
    changed: dict[str, int]
    # The numbers of lines whose passwords or webhook are out of date.
    outdated_lines: list[str]
    # The backup has an entry that the log lacks.
    log_is_older: bool
    # Since the backup, there was a restore without a log.
    after_gap: bool


async def replay(scope: Scope, logged: Sequence[Erasure], vault: Vault) -> Replayed:
    """The backup has the entries up to its own moment, so no clock decides which came after it."""
    had = {row["id"]: row["account"] for row in await patiently(scope, query("erasures.ids"))}
    logged = merged(logged)
    since = [entry for entry in logged if entry.id not in had]
    known = {table.name: table for table in await tables.every(scope)}
    changed: dict[str, set[tuple[UUID, Any]]] = defaultdict(set)
    outdated = []
    for kind, target, entries in _batches([entry for entry in since if entry.kind != GAP]):
        if target not in known or (kind != DELETED and kind not in queries_in("revocations")):
            raise RefusedError(
                f"The erasure log has an entry that this release does not know ({kind} in {target}).",
                "Upgrade voice-agent: a newer release has written it.",
            )
        statement = _deletion(known[target]) if kind == DELETED else query(f"revocations.{kind}")
        rows = {(row[0], row[1]) for row in await patiently(scope, statement, entries)}
        changed[target] |= rows
        if kind == _CREDENTIALS:
            outdated += [line_id for _, line_id in rows]
    numbers = [await _drop_webhook(scope, line_id, vault) for line_id in set(outdated)]
    # The triggers have just logged all of it again. The first entries are the ones that other backups know.
    await patiently(scope, query("erasures.keep_only"), list(had))
    await patiently(scope, query("erasures.add"), logged)
    gone = {entry.account for entry in logged if entry.target == "accounts"}
    unlogged = had.keys() - {entry.id for entry in logged}
    return Replayed(
        changed={target: len(rows) for target, rows in changed.items() if rows},
        outdated_lines=sorted(numbers),
        log_is_older=any(had[entry_id] not in gone for entry_id in unlogged),
        after_gap=any(entry.kind == GAP for entry in since),
    )


def _batches(entries: Sequence[Erasure]) -> Iterator[tuple[str, str, list[Erasure]]]:
    """Deletions come first. A statement changes a row once, so a row's second entry is in a later batch."""
    batches: dict[tuple[bool, int, str, str], list[Erasure]] = defaultdict(list)
    seen: Counter[tuple[str, str, str]] = Counter()
    for entry in entries:
        seen[row := (entry.kind, entry.target, entry.key)] += 1
        batches[entry.kind != DELETED, seen[row], entry.kind, entry.target].append(entry)
    for (*_, kind, target), batch in sorted(batches.items()):
        yield kind, target, batch


def _deletion(table: Table) -> str:
    # Each part as the trigger wrote it, which is JSON's way.
    key = ", ".join(f"to_jsonb(doomed.{quoted(column)}) #>> '{{}}'" for column in table.key)
    return (
        f"DELETE FROM {quoted(table.name)} AS doomed USING jsonb_to_recordset($1) AS entry (key text)"
        f" WHERE entry.key = key_digest({key}) RETURNING doomed.{table.account_column}, entry.key"
    )


async def _drop_webhook(scope: Scope, line_id: UUID, vault: Vault) -> str:
    """The log cannot say what changed, and calls must not go to an address that the owner took away."""
    line = await scope.one(Line, "lines.of_all_accounts", line_id)
    if (plain := vault.try_open(line.credentials)) is not None:
        kept = Credentials.model_validate_json(plain).model_copy(
            update={"webhook_url": "", "webhook_secret": ""}
        )
        await scope.run("erasures.set_credentials", line_id, vault.seal(kept.model_dump_json()))
    return line.number
