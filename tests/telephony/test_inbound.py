"""Which calls in are taken, with no worker."""

import secrets

import pytest

from knowledge import calls, transfers
from knowledge.calls import Direction
from knowledge.transfers import Way
from telephony import inbound
from telephony.leg import PHONE_NUMBER
from telephony.trunks import LINE_PREFIX
from tests.rig.phone import ANN, phone_of

MOBILE = "+12025550111"


async def is_taken(phone, line, caller):
    ringing = inbound.Ringing(f"{LINE_PREFIX}{line.id}", secrets.token_hex(8), "sip", {PHONE_NUMBER: caller})
    return await inbound.begin(phone.database, ringing, phone.settings.call_limits) is not None


async def ring_from(phone, line, target, direction):
    async with phone.scope() as scope:
        session, _ = await calls.begin(
            scope, line, direction, ANN if direction is Direction.INBOUND else target
        )
        await scope.connection.execute("UPDATE sessions SET status = 'active' WHERE id = $1", session.id)
        if direction is Direction.INBOUND:
            await transfers.add(scope, session.id, Way.PHONE, target)


@pytest.mark.parametrize("direction", Direction)
async def test_a_transfer_or_a_call_out_that_is_forwarded_back_is_refused(home, direction):
    async with phone_of(home) as phone:
        first, second = phone.line, await phone.add_line()
        assert await is_taken(phone, first, first.number)

        await ring_from(phone, first, second.number, direction)
        assert await is_taken(phone, second, first.number)

        await ring_from(phone, first, MOBILE, direction)
        assert [await is_taken(phone, line, first.number) for line in (first, second)] == [False, False]
        assert await is_taken(phone, first, MOBILE)
