"""Erasing a person, in one transaction. Each step is in the log of erasures, so a restore repeats it."""

import contextlib
from collections.abc import Collection, Sequence
from functools import partial
from uuid import UUID

from pydantic import BaseModel

from knowledge import accounts, call_lists, calls, contacts, memories, runs, schedules, tables
from knowledge.bookings import Booking
from knowledge.database import Scope
from knowledge.erasures import conversations, log, marks
from knowledge.people import holdings, search
from knowledge.people.holdings import PersonMention, counted_as
from knowledge.people.identity import Person
from knowledge.people.places import SEARCHED, Extent, MentionKind, Place
from knowledge.people.search import Cut, Search
from knowledge.sessions import EndReason
from policy.errors import NotFoundError, RefusedError
from policy.mentions import Span, literally

# A shorter line may stand in a prompt by chance.
_SHORTEST_COPY = 12
_IN_PROMPTS = (MentionKind.MEMORY, MentionKind.NOTE, MentionKind.PLAN, MentionKind.SCHEDULE)
_CONTACT = Place("contacts", ("name", "note"), Extent.COLUMN)


class PersonErased(BaseModel, frozen=True):
    """What `person erase` did."""

    name: str
    numbers: list[str]
    counts: dict[str, int]
    summary: str
    upcoming_bookings: list[Booking]
    """The appointments that were still ahead. The person has not been told."""
    erased_mentions: list[PersonMention]
    kept_mentions: list[PersonMention]
    stays: list[str]
    """What had to stay, and why."""


def chosen(found: Sequence[PersonMention], keep: Collection[str], also: Collection[str]) -> set[str]:
    if unknown := {*keep, *also} - {one.id for one in found}:
        raise NotFoundError(
            f"Nothing that names them has the id {min(unknown)[:40]!r}, and nothing was erased.",
            "`voice-agent person show` lists the ids.",
        )
    return {one.id for one in found if (one.certain or one.id in also) and one.id not in keep}


async def call_off(scope: Scope, person: Person) -> None:
    """Calls out that no worker has taken yet."""
    for row in await scope.records("people.not_taken", person.calls):
        await calls.close_unconnected(scope, row["id"], EndReason.REFUSED, "It was called off.")


async def erase(
    scope: Scope,
    person: Person,
    *,
    keep: Collection[str] = (),
    also: Collection[str] = (),
    asked_in: UUID | None = None,
) -> PersonErased:
    """Hold `calls.lock` from before the person is identified. The session `asked_in` is left able to answer."""
    await tables.lift_limits(scope)
    held = await holdings.of(scope, person)
    if held.on_a_call:
        raise RefusedError("They are on a call, and nothing was erased.", "Try again when it is over.")
    going = chosen(held.mentions, keep, also)
    if asked_in:
        # There, a part of their name is theirs.
        said = (one for one in held.mentions if one.kind not in _IN_PROMPTS)
        going |= {one.id for one in said if {row.session_id for row in one.rows} == {asked_in}}
    erased = [one for one in held.mentions if one.id in going]
    kept = [one for one in held.mentions if one.id not in going]
    ahead = await holdings.upcoming(scope, [*person.bookings, *holdings.booked_by_name(erased)])
    await log.mark_as_erasure(scope)
    account_id = (await accounts.current(scope)).id
    await scope.run("erasures.note_person", marks.of_person(account_id, person.numbers, person.names))
    await _erase_own(scope, person)
    await _erase_mentions(scope, person, erased, asked_in)
    await _erase_copies(scope, person, erased, kept)
    # Erasing their calls has taken what was read out of them, whether it was chosen or not.
    planned = await holdings.scheduled(scope, person)
    left = {one.id for one in await holdings.mentions(scope, await Search.of(scope), person, planned)}
    kept = [one for one in kept if one.id in left]
    stays = [_kept(kept)] if kept else []
    return PersonErased(
        **held.model_dump(include={"name", "numbers", "counts", "summary"}),
        upcoming_bookings=ahead,
        erased_mentions=erased,
        kept_mentions=kept,
        stays=[*stays, *held.stays],
    )


async def _erase_own(scope: Scope, person: Person) -> None:
    planned = await holdings.scheduled(scope, person)
    for schedule_id in planned.schedules:
        await schedules.remove(scope, await schedules.get(scope, schedule_id))
    for run_id in planned.runs:
        await conversations.redact(scope, await runs.get(scope, run_id))
    await scope.run("people.delete_runs", planned.runs)
    # A booking for someone else on the same telephone outlives the call that made it.
    await scope.run("people.detach_bookings", person.bookings_of_sharers, person.calls)
    await scope.run("people.delete_bookings", person.bookings)
    await scope.run("people.forget", person.remembered)
    # Triggers follow this to what was read out or learned. Only then does the record of who called go too.
    for session_id in person.calls:
        await calls.erase(scope, session_id=session_id)
    # Not sooner: a list's objective follows its calls by way of these rows.
    await call_lists.erase(scope, person.numbers)
    await scope.run("people.delete_calls", person.calls)
    if not (contact := person.contact):
        return
    if not contact.blocked:
        await contacts.remove(scope, contact)
        return
    await contacts.set_pin(scope, contact, None)
    [row] = await (await Search.of(scope)).rows(_CONTACT, "", [str(contact.id)])
    await search.cut(scope, [Cut(row, _everything)])


async def _erase_mentions(
    scope: Scope, person: Person, erased: Sequence[PersonMention], asked_in: UUID | None
) -> None:
    def spans(text: str, *, mention: PersonMention) -> list[Span]:
        return person.finder.spans(text, certain=mention.certain)

    cuts = []
    for one in erased:
        if one.kind is MentionKind.MEMORY:
            for memory in await scope.all(memories.Memory, "memories.with_id", UUID(one.subject)):
                await memories.delete(scope, memory)
            continue
        if one.kind is MentionKind.SCHEDULE:
            await scope.run("schedules.call_off", UUID(one.subject))
        if one.kind is MentionKind.CHAT and all(
            row.session_id != asked_in or not asked_in for row in one.rows
        ):
            # A run that was about one of their calls has gone with it.
            with contextlib.suppress(NotFoundError):
                await conversations.redact(scope, await runs.get(scope, UUID(one.subject)))
        cuts += [Cut(row, partial(spans, mention=one)) for row in one.rows]
    await search.cut(scope, cuts)


async def _erase_copies(
    scope: Scope, person: Person, erased: Sequence[PersonMention], kept: Sequence[PersonMention]
) -> None:
    """Of the name and the number, and of the owner's words that have just gone, in prompts and tool results."""
    finder, found = person.finder, await Search.of(scope)
    lines = {
        line.strip()
        for one in erased
        if one.kind in _IN_PROMPTS
        for line in holdings.words_of(one)
        if len(line.strip()) >= _SHORTEST_COPY
    }
    untouched = {*person.calls_of_sharers}
    untouched |= {row.session_id for one in kept if one.certain for row in one.rows if row.session_id}
    by_any_name = {row.session_id for one in erased if not one.certain for row in one.rows if row.session_id}

    def spans(text: str, *, certain: bool) -> list[Span]:
        copied = [(at, at + len(line)) for line in lines if (at := text.find(line)) >= 0]
        return finder.spans(text, certain=certain) or copied[:1]

    names = finder.possible_pattern if by_any_name else finder.certain_pattern
    pattern = "|".join(filter(None, [names, *(literally(line[:60]) for line in lines)]))
    cuts = [
        Cut(row, partial(spans, certain=row.session_id not in by_any_name))
        for place in SEARCHED
        if place.kind is None
        for row in await found.rows(place, pattern)
        if row.session_id not in untouched
    ]
    emptied = [
        UUID(row.subject)
        for row, within in cuts
        if row.place.table == "proposals" and any(within(piece.text) for piece in row.pieces)
    ]
    await scope.run("people.reject_proposals", emptied)
    await search.cut(scope, cuts)


def _everything(text: str) -> list[Span]:
    return [(0, len(text))]


def _kept(kept: Sequence[PersonMention]) -> str:
    return f"{counted_as(len(kept), 'mention')} stayed, by your choice or because it may be another person's name."
