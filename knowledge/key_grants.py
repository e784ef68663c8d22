"""Other accounts' grants to use the operator's provider keys, and what they have spent on them."""

from datetime import date
from uuid import UUID

from pydantic import BaseModel, Field

from knowledge import notices, tables
from knowledge.database import Database, Scope
from policy import allowance
from policy.allowance import DEFAULT_CAP, Amount
from policy.errors import NotFoundError

NOTICE = "operator_keys"


class Allowance(BaseModel, frozen=True):
    account_id: UUID
    account: str
    is_operator: bool = Field(description="The operator's own account needs no grant, and is not counted.")
    day: date = Field(description="Today, in UTC.")
    cap: Amount | None = Field(description="For a day. Null without a grant.")
    used: Amount
    from_upgrade: bool = Field(
        description="An upgrade made the grant, and the operator has not confirmed it."
    )


class DayOfUse(BaseModel, frozen=True):
    account_id: UUID
    account: str
    day: date
    tokens: int
    speech_minutes: float


async def current(scope: Scope) -> Allowance:
    """Of the scope's account."""
    return await _of(scope, None)


async def every(database: Database) -> list[Allowance]:
    async with database.operator() as scope:
        return await scope.all(Allowance, "key_grants.allowances", None)


async def by_day(database: Database, days: int, account_id: UUID | None = None) -> list[DayOfUse]:
    async with database.operator() as scope:
        return await scope.all(DayOfUse, "key_grants.by_day", days, account_id)


async def grant(
    database: Database, account_id: UUID, tokens: int | None = None, speech_minutes: int | None = None
) -> Allowance:
    """A cap that is not given stays as it is, and in a new grant is the default."""
    defaults = DEFAULT_CAP.tokens, DEFAULT_CAP.speech_minutes
    async with database.operator() as scope:
        await scope.run("key_grants.grant", account_id, tokens, speech_minutes, *defaults)
        return await _warned(scope, account_id)


async def revoke(database: Database, account_id: UUID) -> bool:
    """Whether there was a grant."""
    async with database.operator() as scope:
        if not await scope.value("key_grants.revoke", account_id):
            return False
        text = (
            "The operator has taken back this account's use of their provider keys. "
            "Its agents now need keys of its own, or the local models."
        )
        async with tables.as_account(scope, account_id):
            await notices.withdraw(scope, NOTICE, "revoked")
            await notices.post(scope, NOTICE, "revoked", text)
    return True


async def spend(database: Database, account_id: UUID, amount: Amount) -> Allowance:
    """Adds to today's use, and returns how the account stands then."""
    async with database.operator() as scope:
        if amount == Amount():
            return await _of(scope, account_id)
        await scope.run("key_grants.spend", account_id, amount.tokens, 60 * amount.speech_minutes)
        return await _warned(scope, account_id)


async def _of(scope: Scope, account_id: UUID | None) -> Allowance:
    if found := await scope.first(Allowance, "key_grants.allowances", account_id):
        return found
    raise NotFoundError("The account has been deleted.")


async def _warned(scope: Scope, account_id: UUID) -> Allowance:
    """One notice near each cap and one at it, each day."""
    now = await _of(scope, account_id)
    for measure in allowance.nearly_used(now.cap, now.used):
        assert now.cap
        cap, refusal = now.cap.of(measure), allowance.refusal(now.cap, now.used, [measure])
        near = (
            f"{now.used.of(measure):,.0f} of the {cap:,.0f} {measure} that this account may use on the "
            f"operator's keys on {now.day} (UTC) are used. At the cap, calls and other work that need them end."
        )
        subject = f"{now.day} {measure.name} {cap:.0f} {'reached' if refusal else 'near'}"
        async with tables.as_account(scope, account_id):
            await notices.post(scope, NOTICE, subject, str(refusal or near))
    return now
