"""What staff can reach: each route and each table, including those that are added later."""

import re
from datetime import UTC, datetime, timedelta
from uuid import UUID

import asyncpg
import pytest

from knowledge import contacts, costs, lines, tables
from policy import hours_text
from policy.errors import RefusedError
from policy.hours import Hours
from policy.slots import BookingRules, Service
from tests.rig.fixtures import new_agent
from tests.rig.members import joined, line_with_message
from tests.web.test_every_route import _offline, populated, request, rows_of  # noqa: F401
from voice_agent.calendars import remote
from voice_agent.calendars.caldav import CalendarAwayError
from voice_agent.web.api import ROUTES

# Apart from the inbox's.
STAFF_ROUTES = {
    *("me", "sign_out", "create_sign_in_link", "follow_changes", "list_members"),
    *("list_services", "list_free_slots", "list_bookings", "get_booking"),
    *("add_booking", "move_booking", "rename_booking", "cancel_booking"),
}
OF_THE_ACCOUNT = {"accounts", "members"}
OF_THEIR_LINES = {
    *("lines", "member_lines", "bookings", "inbox_items", "inbox_notes"),
    *("calls", "sessions", "call_messages", "call_intake", "contacts", "contact_numbers"),
}
CLOSED_COLUMNS = {
    *("accounts.phone_number", "lines.options", "lines.credentials", "calls.brief"),
    *("contacts.pin_hash", "contacts.note", "sessions.ticket_hash"),
}
BOOKABLE = lines.Options(
    hours=Hours(weekly=hours_text.weekly("Mon-Sun 9-17")),
    booking=BookingRules(services=(Service(name="Check-up", minutes=30),)),
)
_ID = r"[0-9a-f]{8}-[0-9a-f-]{27}"


def at(hour):
    return f"{datetime.now(UTC) + timedelta(days=3):%F}T{hour}:00"


async def readable(database, account_id, member_id):
    """Of each table or view that this member can read, the columns that they can, and those as text."""
    async with database.operator() as scope:
        columns = await scope.connection.fetch(
            "SELECT table_name, array_agg(column_name::text) FROM information_schema.columns"
            " WHERE table_schema = current_schema() GROUP BY table_name"
        )
    found = {}
    async with database.for_staff(member_id).account(account_id) as scope:
        for table, names in columns:
            for name in names:
                await scope.connection.execute("SAVEPOINT tried")
                try:
                    rows = await scope.connection.fetch(f"SELECT {tables.quoted(name)}::text FROM {table}")
                    found.setdefault(table, {})[name] = [value for (value,) in rows]
                except asyncpg.InsufficientPrivilegeError:
                    await scope.connection.execute("ROLLBACK TO tried")
    return found


def test_the_routes_for_staff_are_the_inboxs_the_bookings_and_their_own():
    others = [route for route in ROUTES if route.staff and not route.path.startswith("/api/inbox")]

    assert {route.function.__name__ for route in others} == STAFF_ROUTES


async def test_no_other_route_answers_staff_and_none_shows_or_changes_anything_of_another_line(console):
    values = await populated(console)
    before = await rows_of(console)
    ids = set(re.findall(_ID, str(before))) - set(re.findall(_ID, str(before["members"])))
    dana = await joined(console, "Dana", (await line_with_message(console, caller="+12025550199"))[0])
    before, wrong = await rows_of(console), []

    for route in ROUTES:
        if route.public or route.function.__name__ == "sign_out" or (route.streams and route.staff):
            continue
        response = await request(dana, route, values)
        text = await response.text("utf-8", "replace")
        # Each id in a path is of a line that is not hers.
        expected = (403,) if not route.staff else (404,) if route.in_path else (200, 201)
        given = {str(console.agent.id), *(values[name] for name in route.in_path)}
        if response.status not in expected or ids & set(re.findall(_ID, text)) - given:
            wrong.append((route.method, route.path, response.status, text[:200]))

    assert not wrong, "\n".join(map(str, wrong))
    after = await rows_of(console)
    assert {name for name in after if after[name] != before[name]} == {"credentials", "audit_log"}


async def test_staff_read_only_the_opened_tables_and_only_for_their_lines(console):
    await populated(console)
    neighbour = await console.of(await new_agent(console.database))
    foreign, _ = await line_with_message(neighbour)
    async with console.scope() as scope:
        await contacts.create(scope, "Her caller", ["+12025550199"])
    line, item = await line_with_message(console, BOOKABLE, "+12025550199")
    dana, idle = await joined(console, "Dana", line), await joined(console, "Idle")
    await dana.ask("POST", f"/lines/{line.id}/bookings", {"start": at(10), "name": "Ann"})
    await dana.ask("POST", f"/inbox/{item.id}/notes", {"text": "Rang once."})
    account_id = console.agent.account_id

    hers = await readable(console.database, account_id, UUID(dana.id))

    assert set(hers) == OF_THE_ACCOUNT | OF_THEIR_LINES
    assert not CLOSED_COLUMNS & {f"{table}.{name}" for table in hers for name in hers[table]}
    counts = {table: len(next(iter(hers[table].values()))) for table in OF_THEIR_LINES}
    assert counts == dict.fromkeys(OF_THEIR_LINES, 1) | {"call_intake": 0}
    assert {one for columns in hers.values() for one in columns.get("line_id", ())} == {str(line.id)}
    # Without a line, and as if she belonged to another account.
    for account, member in ((account_id, idle), (foreign.account_id, dana)):
        seen = await readable(console.database, account, UUID(member.id))
        assert {table for table in seen if any(seen[table].values())} == OF_THE_ACCOUNT


async def test_staff_can_write_only_to_the_inbox_and_cannot_be_the_operator(console):
    dana = await joined(console, "Dana")
    async with console.database.operator() as scope:
        written = await scope.connection.fetch(
            "SELECT relname FROM pg_class WHERE relnamespace = current_schema()::regnamespace AND relkind IN ('r', 'v')"
            " AND (has_any_column_privilege('voice_agent_staff', oid, 'INSERT, UPDATE')"
            " OR has_table_privilege('voice_agent_staff', oid, 'DELETE, TRUNCATE'))"
        )

    assert {name for (name,) in written} == {"inbox_items", "inbox_notes"}
    with pytest.raises(RefusedError):
        console.database.for_staff(UUID(dana.id)).operator()


async def test_staff_book_move_and_cancel_around_another_lines_booking_without_seeing_it(console):
    (hers, _), (other, _) = [await line_with_message(console, BOOKABLE) for _ in range(2)]
    dana, wanted = await joined(console, "Dana", hers), {"start": at(10), "name": "Private"}
    await console.ask("POST", f"/lines/{other.id}/bookings", wanted)

    free = await dana.ask("GET", f"/lines/{hers.id}/slots")
    taken = await dana.fails("POST", f"/lines/{hers.id}/bookings", wanted | {"name": "Ann"})
    same = await dana.fails("POST", f"/lines/{hers.id}/bookings", wanted)
    booked = await dana.ask("POST", f"/lines/{hers.id}/bookings", {"start": at(11), "name": "Ann"})
    moved = await dana.ask("POST", f"/bookings/{booked['id']}/move", {"start": at(12)})

    assert [any(one.startswith(at(hour)) for one in free["starts"]) for hour in (10, 11)] == [False, True]
    assert (taken["message"], same["code"]) == ("That time is taken.", "not_found")
    assert moved["start"] != booked["start"]
    assert [one["name"] for one in (await dana.ask("GET", "/bookings"))["items"]] == ["Ann"]
    assert (await dana.ask("POST", f"/bookings/{booked['id']}/cancel"))["status"] == "cancelled"


async def test_staff_are_not_told_which_private_event_or_server_keeps_the_calendar_away(console, monkeypatch):
    def opened(*_):
        raise CalendarAwayError("An event cannot be read.", "Correct or delete divorce-lawyer.ics there.")

    line, _ = await line_with_message(console, BOOKABLE)
    dana = await joined(console, "Dana", line)
    monkeypatch.setattr(remote, "opened", opened)

    told = [str(await one.fails("GET", f"/lines/{line.id}/slots")) for one in (console, dana)]

    assert ["divorce" in one for one in told] == [True, False]


async def test_staff_whose_call_back_meets_the_spending_cap_are_told_no_amount(console, monkeypatch):
    async def refusal(_):
        return "$51.00 of this month's cap of $50.00 is spent."

    line, item = await line_with_message(console)
    dana = await joined(console, "Dana", line)
    monkeypatch.setattr(costs, "refusal", refusal)

    refused = await dana.fails("POST", f"/inbox/{item.id}/call")

    assert refused["message"] == "The account has reached its spending cap."
