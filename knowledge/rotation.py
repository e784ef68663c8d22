"""Everything that is encrypted under the secret key, in all accounts, and moving it to a new one."""

from collections import Counter
from enum import StrEnum
from uuid import UUID

from pydantic import BaseModel, Field

from knowledge.database import Scope
from knowledge.secrets import Vault

GIVE_ITS_KEY = (
    "Set VOICE_AGENT_SECOND_SECRET_KEY to the earlier key and run `voice-agent db reencrypt`, "
    "or set them up again."
)


class Kind(StrEnum):
    """Each is a table with an encrypted column, and has two queries in `sql/rotation.sql`."""

    KEY = "secrets"
    SERVER = "mcp_servers"
    SIGN_IN = "mcp_oauth"
    LINE = "lines"
    DESTINATION = "destinations"
    CALENDAR = "calendar_connections"


class _Sealed(BaseModel, frozen=True):
    # With `name`, the row's primary key.
    id: UUID
    name: str
    described: str
    ciphertext: bytes = Field(repr=False)


class Survey(BaseModel, frozen=True):
    under_first_key: int
    # By table.
    under_second_key: dict[Kind, int]
    unreadable: list[str]


async def survey(scope: Scope, vault: Vault) -> Survey:
    return await _go_through(scope, vault, rewrite=False)


async def reencrypt(scope: Scope, vault: Vault) -> Survey:
    """Returns how things stood before. What no key opens is left as it is, since its key may yet be found."""
    return await _go_through(scope, vault, rewrite=True)


async def _go_through(scope: Scope, vault: Vault, *, rewrite: bool) -> Survey:
    current, unreadable = 0, []
    stale: Counter[Kind] = Counter()
    for kind in Kind:
        for row in await scope.all(_Sealed, f"rotation.{kind}"):
            if vault.is_current(row.ciphertext):
                current += 1
            elif (plain := vault.try_open(row.ciphertext)) is None:
                unreadable.append(row.described)
            elif not rewrite or await _replace(scope, kind, row, vault.seal(plain)):
                stale[kind] += 1
    return Survey(under_first_key=current, under_second_key=stale, unreadable=list(dict.fromkeys(unreadable)))


async def _replace(scope: Scope, kind: Kind, row: _Sealed, sealed: bytes) -> bool:
    """False if someone has just stored another value, which stays."""
    logged = await scope.value("rotation.logged_changes", row.id) if kind is Kind.LINE else None
    replaced = await scope.value(f"rotation.replace_{kind}", row.id, row.name, row.ciphertext, sealed)
    if replaced and kind is Kind.LINE:
        # A trigger takes this for new credentials, for which a restore would take the line's webhook away.
        await scope.run("rotation.unlog_change", row.id, logged)
    return bool(replaced)
