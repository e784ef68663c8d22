"""What admits someone to the API: a token, a one-time link, or the browser that used one. Only hashes are stored."""

import re
import secrets
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple
from uuid import UUID

from pydantic import BaseModel, Field

from knowledge import text
from knowledge.database import Database, Scope
from knowledge.members import Actor, MemberRole
from knowledge.sessions import hashed
from policy.errors import NotFoundError, RefusedError

MOST_TOKENS = 100
_SECRET = re.compile(r"va_([0-9a-f]{32})_[0-9a-f]{64}")


class Kind(StrEnum):
    TOKEN = "token"
    LINK = "link"
    BROWSER = "browser"


class Credential(BaseModel, frozen=True):
    id: UUID
    account_id: UUID = Field(exclude=True)
    kind: Kind
    name: str
    created_at: datetime
    expires_at: datetime | None
    used_at: datetime | None
    member_id: UUID
    member: str = Field(description="Whom it acts as. A token with lines of its own acts as itself.")
    role: MemberRole

    @property
    def actor(self) -> Actor:
        return Actor(member_id=self.member_id, name=self.member, role=self.role)

    @property
    def described(self) -> str:
        return f"{self.name}, acting as {self.member} ({self.role})"


class Issued(NamedTuple):
    credential: Credential
    secret: str


async def issue(
    scope: Scope,
    account_id: UUID,
    kind: Kind,
    name: str,
    seconds: float | None = None,
    *,
    member_id: UUID | None = None,
    issued_by: UUID | None = None,
    key: str = "",
) -> Issued:
    """Without a member, it is the first owner's. With a `key`, its secret counts only together with that."""
    if kind is Kind.TOKEN and await scope.value("credentials.count") >= MOST_TOKENS:
        raise RefusedError(f"This account has {MOST_TOKENS} tokens, which is the limit.", "Revoke one.")
    secret = f"va_{account_id.hex}_{secrets.token_hex(32)}"
    stored = await scope.one(
        Credential,
        "credentials.issue",
        kind,
        text.name(name, kind),
        hashed(secret + key),
        seconds,
        member_id,
        issued_by,
    )
    return Issued(stored, secret)


async def check(database: Database, kind: Kind, secret: str, key: str = "") -> Credential | None:
    if not (parts := _SECRET.fullmatch(secret)):
        return None
    async with database.account(UUID(parts[1])) as scope:
        return await scope.first(Credential, "credentials.check", kind, hashed(secret + key))


async def sign_in(
    database: Database, link: str, browser: str, seconds: float, key: str = ""
) -> Issued | None:
    """Use the link up, and admit a browser of this name."""
    if not (parts := _SECRET.fullmatch(link)):
        return None
    async with database.account(account_id := UUID(parts[1])) as scope:
        if not (member_id := await scope.value("credentials.use_link", hashed(link))):
            return None
        return await issue(scope, account_id, Kind.BROWSER, browser, seconds, member_id=member_id, key=key)


async def every(scope: Scope) -> list[Credential]:
    return await scope.all(Credential, "credentials.list")


async def rename(scope: Scope, credential_id: UUID, name: str) -> Credential:
    await scope.run("credentials.rename", credential_id, text.name(name, "token"))
    return await get(scope, credential_id)


async def get(scope: Scope, credential_id: UUID) -> Credential:
    if found := next((one for one in await every(scope) if one.id == credential_id), None):
        return found
    raise NotFoundError("No token has that id.", "It may have been revoked.")


async def revoke(scope: Scope, id_or_name: UUID | str) -> Credential:
    found = await named(scope, id_or_name)
    await scope.run("credentials.revoke", found.id)
    return found


async def named(scope: Scope, id_or_name: UUID | str) -> Credential:
    """A whole id comes first, since another token may have it as its name."""
    wanted = str(id_or_name).strip().lower()
    every_one = await every(scope)
    found = [one for one in every_one if str(one.id) == wanted] or [
        one for one in every_one if wanted == one.name.lower() or (wanted and str(one.id).startswith(wanted))
    ]
    if len(found) != 1:
        how_many = "Several tokens have" if found else "No token has"
        raise NotFoundError(f"{how_many} that id or name.", "`voice-agent token list` shows them.")
    return found[0]


async def revoke_links(scope: Scope, member_id: UUID) -> None:
    await scope.run("credentials.revoke_links", member_id)


async def revoke_issued_by(scope: Scope, member_id: UUID) -> None:
    """The tokens and links that this member made for others."""
    await scope.run("credentials.revoke_issued_by", member_id)


async def renew(scope: Scope, credential_id: UUID, seconds: float) -> None:
    await scope.run("credentials.renew", credential_id, seconds)
