from datetime import timedelta
from uuid import uuid4

from knowledge import calls, inbox, inbox_actions, members
from knowledge.database import Database
from knowledge.migrate import migrate
from tests.rig.first_release import as_the_first_release_left_it
from tests.rig.past import ago


async def earlier_call(scope, number, days, *, read=(), notice=None):
    """With a message for each of `read`, and a notice that is read or not."""
    session_id, at, run = uuid4(), ago(days=days), scope.connection.execute
    await run(
        "INSERT INTO sessions (id, account_id, agent_id, channel, status, started_at, ended_at, end_reason)"
        " SELECT $1, account_id, agent_id, 'phone', 'ended', $2, $2, 'hung_up' FROM lines",
        *(session_id, at),
    )
    await run(
        "INSERT INTO calls (session_id, account_id, line_id, line_number, direction, number, consent_mode,"
        " consent_status, message_begun, wrapped_up)"
        " SELECT $1, account_id, id, number, 'inbound', $2, 'off', 'off', $3, true FROM lines",
        *(session_id, number, notice is not None),
    )
    for place, was_read in enumerate(read):
        await run(
            "INSERT INTO call_messages (account_id, session_id, id, at, text, read_at)"
            " SELECT account_id, $1, $2, $3, 'Ring me.', $4 FROM lines",
            *(session_id, str(place), at, at if was_read else None),
        )
    if notice:
        await run(
            "INSERT INTO notices (account_id, session_id, kind, subject, text, read_at)"
            " SELECT account_id, $1, 'call_back', $2, 'A message was begun.', $3 FROM lines",
            *(session_id, str(session_id), at if notice == "read" else None),
        )


async def test_the_first_releases_unread_messages_are_new_and_what_is_old_or_read_does_not_come_up(cluster):
    async with Database(await cluster.create("template0")) as database:
        await as_the_first_release_left_it(database)
        async with database.operator() as scope:
            account_id = await scope.connection.fetchval("SELECT account_id FROM lines")
            await earlier_call(scope, "unread for long", 300, read=[False])
            await earlier_call(scope, "partly read", 200, read=[True, False])
            await earlier_call(scope, "read long ago", 100, read=[True])
            await earlier_call(scope, "read yesterday", 1, read=[True], notice="unread")
            await earlier_call(scope, "missed long ago", 30, notice="unread")
            await earlier_call(scope, "missed and noticed", 2, notice="read")
            for days in (2, 3, 4):
                await earlier_call(scope, "missed this week", days, notice="unread")

        await migrate(database)

        async with database.account(account_id) as scope:
            items = await inbox.page(scope, inbox.Filter(states=tuple(inbox.State)))
            messages = await calls.messages(scope, unread_only=False)
            [read] = [one for one in items if one.caller == "read long ago"]
            await inbox_actions.reopen(scope, read.id, await members.first_owner(scope))
            unread = [one.number for one in await calls.messages(scope)]
    assert sorted((one.caller, one.state) for one in items) == [
        ("Ann", "new"),
        ("missed this week", "new"),
        ("partly read", "new"),
        ("read long ago", "done"),
        ("read yesterday", "seen"),
        ("unread for long", "new"),
    ]
    assert [(one.number, one.read_at - one.at) for one in messages if one.read_at] == [
        (number, timedelta(0)) for number in ("partly read", "read long ago", "read yesterday")
    ]
    assert unread[:3] == ["unread for long", "partly read", "read long ago"]
