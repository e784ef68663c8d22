"""Decides by each line's rules which items are urgent, and has those sent until someone takes them."""

from collections.abc import Iterator
from uuid import UUID
from zoneinfo import ZoneInfo

from knowledge import accounts, calls, contacts, destinations, inbox, lines, urgency
from knowledge.database import Database, Scope
from knowledge.destinations import Destination
from knowledge.inbox import Item, Kind, State, Urgency
from knowledge.lines import Options
from knowledge.notifications import Delivery, Event
from policy import intake
from policy import urgency as rules
from policy.urgency import Facts, Ground
from voice_agent.language import urgent_words
from voice_agent.notifications.texts import Text

EVENTS = (Event.URGENT, Event.STILL_URGENT)
_IN_OWN_WORDS = (intake.Kind.REASON, intake.Kind.TEXT)
_NAMES = {
    Kind.MESSAGE: "message",
    Kind.MISSED_CALL: "missed call",
    Kind.FAILED_TRANSFER: "unanswered transfer",
    Kind.BOOKING: "booking",
    Kind.QUESTION: "question",
}
_MOST_LISTED = 10
_LISTED_CHARACTERS = 200


async def look(database: Database) -> None:
    async with database.operator() as scope:
        busy = await urgency.accounts_with_work(scope)
    for account_id in busy:
        await settle(database, account_id)


async def settle(database: Database, account_id: UUID) -> None:
    """Any number of processes may do this at once."""
    async with database.account(account_id) as scope:
        await urgency.lock(scope)
        options = {line.id: line.options for line in await lines.every(scope)}
        unjudged = {one.id: one for one in await urgency.to_judge(scope)}
        for item in await inbox.among(scope, list(unjudged)) if unjudged else ():
            await _judge(scope, item, unjudged[item.id], options.get(item.line_id, Options()))
        for line_id in {one.line_id for one in await urgency.waiting(scope) if one.is_due}:
            await _send_due(scope, line_id, options.get(line_id, Options()).urgency)


def has_urgent_word(options: Options, text: str) -> bool:
    usual = urgent_words.usual(options.languages) if options.urgency.usual_words else []
    return urgent_words.is_said([*options.urgency.words, *usual], text, options.languages)


async def text_of(
    scope: Scope, delivery: Delivery, destination: Destination, console_url: str | None
) -> Text | None:
    """None if it has been taken, finished or erased since."""
    subject, is_first = UUID(delivery.subject), delivery.event is Event.URGENT
    waiting = [one.id for one in await urgency.waiting(scope) if subject in (one.id, one.line_id)]
    found = sorted(await inbox.among(scope, waiting), key=lambda item: waiting.index(item.id))
    if not (items := [item for item in found if urgency.is_told(destination, item.line_id, item.kind)]):
        return None
    zone, first = ZoneInfo((await accounts.current(scope)).time_zone), items[0]
    page = "inbox" if items[1:] else f"inbox/{first.id}"
    link = f"{console_url}/{page}" if console_url else None
    # Before the caller's words, of which a long text loses the end.
    how = f"Take {'them' if items[1:] else 'it'} to stop the repeats: "
    how += link or f"`voice-agent inbox take {first.short_id}`"
    if items[1:]:
        rows = [f"{_about(one, zone)} {one.text[:_LISTED_CHARACTERS]}" for one in items[:_MOST_LISTED]]
        return Text(f"Still urgent: {len(items)} items", "\n- ".join([how, *rows]), urgent=True, link=link)
    # The name that a caller gave is their own words, which a title never has.
    party = first.contact or first.number or "a withheld number"
    title = f"{'Urgent' if is_first else 'Still urgent'}: {_NAMES[first.kind]} from {party}"
    return Text(title, "\n\n".join([how, _about(first, zone), first.text]), urgent=True, link=link)


async def _judge(scope: Scope, item: Item, stored: urgency.Unjudged, options: Options) -> None:
    if item.state is State.DONE:
        return
    known = await contacts.all_with_number(scope, item.number) if options.urgency.contacts else []
    # A shared number is urgent if any who has it is.
    contact = next((one for one in known if one.id in options.urgency.contacts), None)
    answers = [(one.name, one.value) for one in (*item.intake, *item.unconfirmed_intake) if one.value]
    has_word = has_urgent_word(options, "\n".join(_callers_words(item)))
    kinds = [item.kind]
    if item.kind is Kind.MESSAGE and (await calls.get(scope, item.session_id)).not_put_through:
        kinds.append(Kind.FAILED_TRANSFER)
    facts = Facts(kinds, contact.id if contact else None, answers, has_word)
    if ground := rules.ground(options.urgency, facts):
        await urgency.raise_by_rule(scope, stored.listed_as, ground)
    elif item.kind is Kind.MESSAGE and stored.urgent_by in (Ground.WORD, Ground.ANSWER):
        # The caller has corrected it.
        await inbox.set_urgency(scope, item.id, Urgency.NORMAL)


def _callers_words(item: Item) -> Iterator[str]:
    """Only what the item shows, and so only what they confirmed or consented to."""
    yield from (one.text for one in item.messages)
    yield from item.questions
    for one in (*item.intake, *item.unconfirmed_intake):
        if one.value and one.kind in _IN_OWN_WORDS:
            yield one.value


async def _send_due(scope: Scope, line_id: UUID, line_rules: rules.UrgencyRules) -> None:
    """Each item is sent once by itself. A repeat is for all of the line's, so more calls bring no more repeats."""
    every, waiting = await destinations.every(scope), await urgency.waiting(scope, line_id)
    items = {item.id: item for item in await inbox.among(scope, [one.id for one in waiting])}
    repeats = any(one.is_due and one.alerts for one in waiting)
    for one in (one for one in waiting if one.id in items and (repeats or one.is_due)):
        item = items[one.id]
        is_first = not one.alerts and rules.may_send_at_once(
            *await urgency.sent_at_once(scope, line_id, item.number)
        )
        for destination in (told for told in every if urgency.is_told(told, line_id, item.kind)):
            if is_first:
                await urgency.send(scope, destination, Event.URGENT, item.id, item.session_id)
            elif repeats:
                await urgency.send(scope, destination, Event.STILL_URGENT, line_id)
        await urgency.advance(scope, item.id, rules.wait_after(one.alerts + 1, line_rules))


def _about(item: Item, zone: ZoneInfo) -> str:
    caller = " ".join(dict.fromkeys(filter(None, (item.caller, item.number))))
    assigned = f" Assigned to {item.assignee}." if item.assignee else ""
    return f"From {caller} to {item.line_number}, {item.at.astimezone(zone):%a %d %b %H:%M}.{assigned}"
