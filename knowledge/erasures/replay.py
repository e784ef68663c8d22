"""Does to a restored database what was erased and revoked after its backup."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple
from uuid import UUID

from knowledge import memories, tables
from knowledge.database import Scope
from knowledge.erasures import server_keys, undoing
from knowledge.erasures.log import DELETED, GAP, PERSON_ERASED, Erasure, merged
from knowledge.lines import Credentials, Line
from knowledge.queries import queries_in, query
from knowledge.secrets import Vault
from knowledge.tables import Table, patiently, quoted
from policy.errors import RefusedError

_CREDENTIALS = "credentials_changed"
_HTTP_SECRET = "http_secret_revoked"
_SERVER_KEY = "server_key_revoked"


class Replayed(NamedTuple):
    # How many rows it changed, by table.
    changed: dict[str, int]
    undone: undoing.Undone
    # The numbers of lines whose passwords or webhook are out of date.
    outdated_lines: list[str]
    # The names of HTTP services whose secret was taken away.
    outdated_services: list[str]
    # The names of stored keys that were taken away, and of MCP servers with where their key was.
    outdated_keys: list[str]
    outdated_servers: list[tuple[str, server_keys.Place]]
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
    changes = [entry for entry in since if entry.kind not in (GAP, PERSON_ERASED)]
    _must_be_known(changes, known)
    final = await undoing.not_to_undo(scope, since, known)
    due = [entry for entry in changes if not entry.is_undoable or entry.id in final]
    server_places: set[tuple[UUID, str, str, str]] = set()
    changed: dict[str, set[tuple[UUID, Any]]] = defaultdict(set)
    outdated: dict[str, set[UUID]] = {_CREDENTIALS: set(), _HTTP_SECRET: set()}
    for kind, target, entries in _batches([entry for entry in due if entry.kind != DELETED]):
        rows = await _run(scope, query(f"revocations.{kind}"), entries)
        if kind == _SERVER_KEY:
            server_places |= {place for _, place in rows}
            continue
        changed[target] |= rows
        if kind in outdated:
            outdated[kind] |= {row_id for _, row_id in rows}
    deletions = [entry for entry in due if entry.kind == DELETED]
    # Archived first, so that the turns which repeat a memory leave recall with it.
    doomed = [entry for entry in deletions if entry.target == "memories"]
    changed["memories"] |= await _run(scope, query("erasures.archive_memories"), doomed)
    await _reindex(scope, changed["memories"])
    for _, target, entries in _batches(deletions):
        changed[target] |= await _run(scope, _deletion(known[target]), entries)
    numbers = [entry for entry in deletions if entry.target == "contact_numbers"]
    changed["contact_numbers"] |= await _run(scope, query("erasures.remove_numbers"), numbers)
    every_line = await scope.all(Line, "lines.of_all_accounts", None)
    lines = [line for line in every_line if line.id in outdated[_CREDENTIALS]]
    for line in lines:
        await _drop_webhook(scope, line, vault)
    services = await scope.records("erasures.servers", list(outdated[_HTTP_SECRET]))
    for service in services:
        await _drop_secret(scope, service["id"], service["connection"], vault)
    for _, (server_id, tool) in changed["mcp_tools"]:
        await _drop_request(scope, server_id, tool, vault)
    servers = []
    for server_id, name, part, part_name in sorted(server_places, key=itemgetter(1, 2, 3)):
        place = server_keys.Place.model_validate({"part": part, "name": part_name})
        if await server_keys.drop(scope, vault, server_id, place):
            servers.append((name, place))
    undone = await undoing.finish(scope, [entry for entry in changes if entry.is_undoable], known)
    # The triggers have just logged all of it again. The first entries are the ones that other backups know.
    await patiently(scope, query("erasures.keep_only"), list(had))
    await patiently(scope, query("erasures.add"), logged)
    gone = {entry.account for entry in logged if entry.target == "accounts"}
    unlogged = had.keys() - {entry.id for entry in logged}
    return Replayed(
        changed={target: len(rows) for target, rows in changed.items() if rows},
        undone=undone,
        outdated_keys=sorted(name for _, (_, name) in changed["secrets"]),
        outdated_servers=servers,
        outdated_lines=[line.number for line in lines],
        outdated_services=[service["name"] for service in services],
        log_is_older=any(had[entry_id] not in gone for entry_id in unlogged),
        after_gap=any(entry.kind == GAP for entry in since),
    )


async def stored_erasures(scope: Scope) -> list[Erasure]:
    """All that this database has logged, however long that takes to read."""
    records = await patiently(scope, query("erasures.without"), [])
    return [Erasure.model_validate(dict(record)) for record in records]


async def erase_expired_calls(scope: Scope) -> None:
    """Those past their retention, which in an old backup may be many."""
    await patiently(scope, query("calls.expire"))


def _must_be_known(entries: Sequence[Erasure], known: Mapping[str, Table]) -> None:
    for entry in entries:
        if entry.target not in known or entry.kind not in (DELETED, *queries_in("revocations")):
            raise RefusedError(
                f"The erasure log has an entry that this release does not know ({entry.kind} in {entry.target}).",
                "Upgrade voice-agent: a newer release has written it.",
            )


def _batches(entries: Sequence[Erasure]) -> Iterator[tuple[str, str, list[Erasure]]]:
    """A statement changes a row once, so a row's second entry is in a later batch."""
    batches: dict[tuple[int, str, str], list[Erasure]] = defaultdict(list)
    seen: Counter[tuple[str, str, str]] = Counter()
    for entry in entries:
        seen[row := (entry.kind, entry.target, entry.key)] += 1
        batches[seen[row], entry.kind, entry.target].append(entry)
    for (_, kind, target), batch in sorted(batches.items()):
        yield kind, target, batch


async def _run(scope: Scope, statement: str, entries: Sequence[Erasure]) -> set[tuple[UUID, Any]]:
    """Each row that it changed, with its account."""
    return {(row[0], row[1]) for row in await patiently(scope, statement, entries)}


async def _reindex(scope: Scope, changed: Iterable[tuple[UUID, UUID]]) -> None:
    for account_id, of_account in groupby(sorted(changed), itemgetter(0)):
        async with tables.as_account(scope, account_id):
            for _, memory_id in of_account:
                await memories.reindex(scope, memory_id)


def _deletion(table: Table) -> str:
    columns = ", ".join(f"held.{quoted(column)}" for column in table.key)
    return (
        f"DELETE FROM {quoted(table.name)} AS held USING jsonb_to_recordset($1) AS entry (key text)"
        f" WHERE entry.key = {undoing.logged_key(table)} RETURNING held.{table.account_column}, ({columns})"
    )


async def _drop_webhook(scope: Scope, line: Line, vault: Vault) -> None:
    """The log cannot say what changed, and calls must not go to an address that the owner took away."""
    if (plain := vault.try_open(line.credentials)) is not None:
        kept = Credentials.model_validate_json(plain).without_webhook()
        await scope.run("erasures.set_credentials", line.id, vault.seal(kept.model_dump_json()))


async def _drop_secret(scope: Scope, server_id: UUID, sealed: bytes, vault: Vault) -> None:
    if (plain := vault.try_open(sealed)) is not None:
        service = json.loads(plain) | {"secret": ""}
        await scope.run("erasures.set_connection", server_id, vault.seal(json.dumps(service)))


async def _drop_request(scope: Scope, server_id: UUID, tool: str, vault: Vault) -> None:
    """Of an HTTP tool that was removed, or the service's next change would list it again."""
    sealed = await scope.value("erasures.connection", server_id)
    if sealed and (plain := vault.try_open(sealed)) is not None:
        service = json.loads(plain)
        for key in service.keys() & {"operations", "replaced"}:
            service[key] = [one for one in service[key] if one["name"] != tool]
        await scope.run("erasures.set_connection", server_id, vault.seal(json.dumps(service)))
