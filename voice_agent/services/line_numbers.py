"""Who may have a line with a number.

The bridge sends a number's calls to its one trunk, and shows that number on calls out, so a trunk needs the operator's
word. A registration or a carrier's account brings only the calls that its own credentials get. Such a line therefore
keeps nobody else from the number, and what an account is told never depends on other accounts' numbers.
"""

from enum import Enum, auto
from uuid import UUID

from knowledge import assigned_numbers
from knowledge.database import Database, Scope
from knowledge.documents import StaleError
from knowledge.lines import Line, Options
from policy.errors import InvalidInputError, RefusedError


class Right(Enum):
    """Why an account may have the line."""

    # It has the line already, and the change asks for no more.
    KEPT = auto()
    ASSIGNED = auto()
    # The number is nobody's, and it is the operator or the operator's own account that asks.
    FREE = auto()
    # Only if the registrar or the carrier accepts its credentials.
    CREDENTIALS = auto()


async def right_to(
    database: Database,
    account_id: UUID,
    number: str,
    before: Line | None,
    new: Options,
    *,
    operator: bool,
    own_account: bool,
) -> Right:
    holder = await assigned_numbers.holder(database, number)
    if holder == account_id:
        return Right.ASSIGNED
    if before and _asks_no_more(before.options, new):
        return Right.KEPT
    if holder is None and (operator or own_account):
        return Right.FREE
    if operator:
        raise _of_another_account(number)
    if new.through_gateway:
        return Right.CREDENTIALS
    raise RefusedError(
        f"{number} is not assigned to this account.",
        f"Ask the operator to run `voice-agent line assign {number}` for it, or connect the number with the "
        "credentials of your SIP provider, Twilio or Telnyx.",
    )


async def settle(scope: Scope, line: Line, right: Right) -> None:
    """In the transaction that stores the line."""
    if right is Right.FREE:
        await assigned_numbers.assign_with(scope, line)
    if right in (Right.FREE, Right.ASSIGNED) and not await assigned_numbers.hold(scope, line.number):
        raise StaleError(f"{line.number} has just been assigned anew, so nothing was saved.", "Try again.")


async def assign(database: Database, account_id: UUID, number: str) -> None:
    async with database.account(account_id) as scope:
        if not await assigned_numbers.assign(scope, number):
            raise _of_another_account(number)


def _asks_no_more(old: Options, new: Options) -> bool:
    if new.trunk:
        return bool(old.trunk)
    return new.is_local or (old.registration, old.carrier) == (new.registration, new.carrier)


def _of_another_account(number: str) -> InvalidInputError:
    return InvalidInputError(
        f"{number} belongs to another account.",
        f"`voice-agent line numbers` shows which, and `voice-agent line unassign {number}` takes it back.",
    )
