"""Tries at a booking's reference, which are limited so that none can be guessed."""

from uuid import UUID

from knowledge.database import Scope

# Wrong ones. The last two are for any 24 hours. Caller id can be forged, so the account's is the one that protects.
TRIES_A_CALL, TRIES_A_NUMBER, TRIES_AN_ACCOUNT = 3, 6, 50


async def spend_try(scope: Scope, session_id: UUID) -> bool:
    """False if none is left. It is counted before the reference is compared, so calls at once get no more."""
    await scope.run("booking_references.lock")
    limits = (TRIES_A_CALL, TRIES_A_NUMBER, TRIES_AN_ACCOUNT)
    return bool(await scope.value("booking_references.spend_try", session_id, *limits))


async def refund_try(scope: Scope, session_id: UUID) -> None:
    await scope.run("booking_references.refund_try", session_id)
