import asyncio
import uuid

import pytest

from knowledge import audit, sessions
from policy.errors import RefusedError
from tests.rig.fixtures import new_agent


async def invited(database, agent, seconds=300):
    async with database.account(agent.account_id) as scope:
        return await sessions.invite(scope, agent.id, seconds)


async def test_of_many_claims_of_one_ticket_exactly_one_succeeds(database, agent):
    session, ticket = await invited(database, agent)

    claims = [sessions.claim(database, ticket, session.room) for _ in range(6)]
    outcomes = await asyncio.gather(*claims, return_exceptions=True)

    assert outcomes.count(session) == 1
    assert sum("already used" in str(outcome) for outcome in outcomes) == 5
    async with database.account(agent.account_id) as scope:
        assert sorted(one.decision for one in await audit.recent(scope)) == ["allowed", *["refused"] * 5]


async def test_an_expired_ticket_is_refused(database, agent):
    session, ticket = await invited(database, agent, seconds=0)

    with pytest.raises(RefusedError, match="expired"):
        await sessions.claim(database, ticket, session.room)


async def test_another_accounts_ticket_opens_neither_session(database, agent):
    session, ticket = await invited(database, agent)
    other, others_ticket = await invited(database, await new_agent(database))
    relabelled = f"{agent.account_id}.{others_ticket.partition('.')[2]}"

    for attempt, room in [
        (others_ticket, session.room),
        (relabelled, session.room),
        (relabelled, other.room),
    ]:
        with pytest.raises(RefusedError):
            await sessions.claim(database, attempt, room)

    assert await sessions.claim(database, ticket, session.room) == session


@pytest.mark.parametrize(
    "ticket", ["", "{}", ".", "' OR 1=1", f"{uuid.UUID(int=1)}.x", f"{uuid.UUID(int=1)}.\0\ud800"]
)
async def test_an_unreadable_ticket_is_refused(database, ticket):
    with pytest.raises(RefusedError, match="room-token"):
        await sessions.claim(database, ticket, "room")


async def test_the_ticket_itself_is_not_stored(database, agent):
    _, ticket = await invited(database, agent)

    async with database.operator() as scope:
        assert ticket.partition(".")[2] not in await scope.connection.fetchval(
            "SELECT sessions::text FROM sessions"
        )
