"""Which account a telephone number belongs to, on the operator's word."""

from uuid import UUID

from pydantic import BaseModel

from knowledge.database import Database, Scope
from knowledge.lines import Line


class NumberInUse(BaseModel, frozen=True):
    number: str
    account_id: UUID
    account: str
    # Otherwise the account has shown credentials for it.
    assigned: bool
    has_line: bool


async def every(database: Database) -> list[NumberInUse]:
    """For the operator."""
    async with database.operator() as scope:
        return await scope.all(NumberInUse, "assigned_numbers.in_use")


async def holder(database: Database, number: str) -> UUID | None:
    async with database.operator() as scope:
        account_id: UUID | None = await scope.value("assigned_numbers.holder", number)
    return account_id


async def assign(scope: Scope, number: str) -> bool:
    """Until it is taken back. False if it is another account's."""
    await scope.run("assigned_numbers.add", number, None)
    return bool(await scope.value("assigned_numbers.keep", number))


async def assign_with(scope: Scope, line: Line) -> None:
    """For as long as the line exists, unless the number is assigned already."""
    await scope.run("assigned_numbers.add", line.number, line.id)


async def hold(scope: Scope, number: str) -> bool:
    """Whether it is this account's. If so, nobody takes it back until the transaction ends."""
    return bool(await scope.value("assigned_numbers.hold", number))


async def take_back(scope: Scope, number: str) -> None:
    await scope.run("assigned_numbers.remove", number)
