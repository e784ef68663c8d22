"""How often callers may have someone's telephone rung.

These dials have limits of their own. The limit for one number would cut the owner off after three callers, and under
the account's limit strangers could use up the owner's dials. Quiet hours do not apply: they keep the agent from
disturbing people of its own accord, and here a caller rings those whom the owner listed for that.
"""

from typing import NamedTuple

TRIES_A_CALL = 3
PEOPLE_A_LIST = 8
LISTENERS_A_CALL = 3


class Dials(NamedTuple):
    """In a day."""

    for_account: int
    for_caller: int


def why_not_ring(used: Dials, limits: Dials) -> str | None:
    if used.for_account >= limits.for_account:
        return (
            f"Today's {limits.for_account} dials for transfers are used (VOICE_AGENT_DAILY_TRANSFER_DIALS)."
        )
    if used.for_caller >= limits.for_caller:
        return (
            f"A caller has had their {limits.for_caller} dials for transfers today "
            "(VOICE_AGENT_DAILY_TRANSFER_DIALS_PER_CALLER)."
        )
    return None
