"""What a caller was told of messages and bookings, beside what the owner then has.

The owner's side is read where the owner reads it: the tables, the CalDAV server's files and the mail that arrived.
Each check yields one sentence for each thing that is wrong with one call.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

_NUMBER = re.compile(r"\+1\d{10}")
_BOOKING_MAIL = {"confirmed": ("New booking", "Booking moved"), "cancelled": ("Booking cancelled",)}


@dataclass
class Owed:
    """Each list has the states that would be right. There are two if a fault came between a yes and its answer."""

    messages: list[tuple[str, ...]] = field(default_factory=lambda: [()])
    starts: list[tuple[datetime, ...]] = field(default_factory=lambda: [()])
    # After a send whose fate the product could not know, it is right to send again.
    mail_may_repeat: bool = False
    has_caldav: bool = True


class Booking(NamedTuple):
    status: str
    start: datetime
    reference: str


@dataclass
class Kept:
    messages: list[str] = field(default_factory=list)
    unconfirmed_messages: int = 0
    bookings: list[Booking] = field(default_factory=list)
    events: list[datetime] = field(default_factory=list)
    # Their kinds.
    items: list[str] = field(default_factory=list)
    # Each one's subject and body.
    mails: list[tuple[str, str]] = field(default_factory=list)
    # How each attempt to put the caller through ended.
    transfers: list[str | None] = field(default_factory=list)


async def kept_by_caller(scope, events, mails):
    kept, fetch = defaultdict(Kept), scope.connection.fetch
    of_calls = "JOIN calls USING (session_id)"
    for number, text, confirmed in await fetch(
        f"SELECT number, text, confirmed FROM call_messages {of_calls} ORDER BY at"
    ):
        kept[number].messages += [text] * confirmed
        kept[number].unconfirmed_messages += not confirmed
    for number, *booking in await fetch("SELECT number, status, start, reference FROM bookings"):
        kept[number].bookings.append(Booking(*booking))
    for number, kind in await fetch(f"SELECT number, kind FROM inbox_items {of_calls}"):
        kept[number].items.append(kind)
    for number, outcome in await fetch(f"SELECT number, outcome FROM call_transfers {of_calls}"):
        kept[number].transfers.append(outcome)
    for event in events:
        kept[_NUMBER.search(event.description.value)[0]].events.append(event.dtstart.value)
    for mail in mails:
        body = mail.get_body(("plain",)).get_content()
        if about := _NUMBER.search(body):
            kept[about[0]].mails.append((mail["Subject"], body))
    return kept


def wrong_messages(owed, kept):
    if tuple(kept.messages) not in owed.messages:
        yield f"has the messages {kept.messages}, and not {' or '.join(str([*one]) for one in owed.messages)}"


def wrong_bookings(owed, kept):
    starts = sorted(one.start for one in kept.bookings if one.status == "confirmed")
    if tuple(starts) not in owed.starts:
        yield f"has bookings at {_times(starts)}, and not at {' or '.join(map(_times, owed.starts))}"
    if owed.has_caldav and sorted(kept.events) != starts:
        yield f"has events in the calendar at {_times(kept.events)} for bookings at {_times(starts)}"
    if any(one.status == "pending" for one in kept.bookings):
        yield "still holds a slot"


def wrong_notifications(owed, kept):
    due = [(("Message from",), text) for text in kept.messages]
    due += [(_BOOKING_MAIL[one.status], one.reference) for one in kept.bookings if one.status != "pending"]
    for titles, words in due:
        if not any(subject.startswith(titles) and words in body for subject, body in kept.mails):
            yield f"has no mail {titles[0]!r} with {words!r}"
    if len(set(kept.mails)) < len(kept.mails) and not owed.mail_may_repeat:
        yield f"has a mail twice, among {[subject for subject, _ in kept.mails]}"


def wrong_inbox_items(owed, kept):
    due = {
        "message": int(bool(kept.messages or kept.unconfirmed_messages)),
        "booking": sum(one.status != "pending" for one in kept.bookings),
    }
    for kind, count in due.items():
        if kept.items.count(kind) != count:
            yield f"has {kept.items.count(kind)} inbox items of the kind {kind}, and not {count}"


ALL = (wrong_messages, wrong_bookings, wrong_notifications, wrong_inbox_items)


def _times(starts):
    return str([f"{one:%F %R}" for one in starts])
