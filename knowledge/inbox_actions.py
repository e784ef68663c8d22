"""Working the inbox. Each change locks its item, so that colleagues who act at once take turns."""

import re
from collections.abc import Sequence
from datetime import datetime
from uuid import UUID, uuid5

from knowledge import inbox, members
from knowledge.database import Scope
from knowledge.inbox import Action, Entry, Item, State, Urgency
from knowledge.members import Actor, Member
from knowledge.text import bounded
from policy.errors import InvalidInputError, NotFoundError, RefusedError

NOTE_CHARACTERS, MOST_NOTES = 4000, 200
_SEE_LIST = "`voice-agent inbox list` shows the items with their ids."

Which = UUID | str


class ItemWithHistory(Item, frozen=True):
    """An item of the inbox, as `inbox show` prints it."""

    history: list[Entry]
    """Its notes and who did what, oldest first."""


async def find(scope: Scope, which: Which, *, lock: bool = False) -> Item:
    """By its id, or the first four or more characters of that."""
    digits = str(which).strip().lower().replace("-", "")
    if not re.fullmatch("[0-9a-f]{4,32}", digits):
        raise NotFoundError("That is not an item's id, or at least four characters of it.", _SEE_LIST)
    found = await inbox.starting_with(scope, digits)
    if len(found) > 1:
        raise InvalidInputError(f"Several items' ids begin with {digits}.", "Give more of the id.")
    if not found:
        raise NotFoundError(f"The inbox has no item {str(which).strip()}.", _SEE_LIST)
    return await inbox.get(scope, found[0], lock=lock)


async def show(scope: Scope, which: Which) -> ItemWithHistory:
    item = await find(scope, which)
    return ItemWithHistory(**dict(item), history=await inbox.history(scope, item.id))


async def see(scope: Scope, which: Which, actor: Actor, *, as_of: datetime | None = None) -> ItemWithHistory:
    """`as_of` is the item's `at` as it was shown. One that has come up again since stays new."""
    item = await find(scope, which)
    await see_all(scope, [item.model_copy(update={"at": as_of or item.at})], actor)
    return await show(scope, item.id)


async def see_all(scope: Scope, shown: Sequence[Item], actor: Actor) -> int:
    """How many of them were new."""
    return await inbox.mark_seen(scope, shown, actor.name)


async def take(scope: Scope, which: Which, actor: Actor) -> ItemWithHistory:
    """Refused if a colleague has taken it. One that was only assigned to them is free."""
    item = await _still_open(scope, which)
    if item.taken_at and item.assigned_to != actor.member_id:
        raise RefusedError(
            f"{item.assignee} has already taken this item.", "To take it over, assign it to yourself."
        )
    return await _give(scope, item, await members.get(scope, actor.member_id), actor)


async def assign(scope: Scope, which: Which, to: UUID | str | None, actor: Actor) -> ItemWithHistory:
    """To a member by name or id, or with None to nobody. Assigning it to oneself takes it, from anyone."""
    item = await _still_open(scope, which)
    if to is None:
        if item.assigned_to:
            await inbox.assign(scope, item.id, None, taken=False)
            await inbox.record(scope, item.id, Action.UNASSIGNED, actor.name)
        return await show(scope, item.id)
    member = await members.find(scope, to)
    if not member.works(item.line_id):
        raise RefusedError(
            f"{member.name} does not work the line {item.line_number}, and would not see the item.",
            "Choose someone else, or have an owner give them the line.",
        )
    return await _give(scope, item, member, actor)


async def assignable(scope: Scope, which: Which) -> list[Member]:
    item = await find(scope, which)
    return [member for member in await members.every(scope) if member.works(item.line_id)]


async def note(
    scope: Scope, which: Which, text: str, actor: Actor, *, key: str | None = None
) -> ItemWithHistory:
    """A member's second note on an item with the same `key` is a repeat, and adds nothing."""
    if not (text := bounded(text, "note", NOTE_CHARACTERS)):
        raise InvalidInputError("The note is empty.", "Write what your colleagues should know.")
    item = await find(scope, which, lock=True)
    note_id = uuid5(item.id, f"{actor.member_id} {key!r}") if key else None
    if note_id and any(one.id == note_id for one in await inbox.history(scope, item.id)):
        return await show(scope, item.id)
    if item.notes >= MOST_NOTES:
        raise RefusedError(f"The item has {MOST_NOTES} notes, which is the limit.")
    await _touch(scope, item)
    await inbox.record(
        scope, item.id, Action.NOTE, actor.name, text, author_id=actor.member_id, entry_id=note_id
    )
    return await show(scope, item.id)


async def remove_note(scope: Scope, which: Which, which_note: Which, actor: Actor) -> ItemWithHistory:
    """By its id, or the start of that. Staff remove only their own. The history says who removed one."""
    item, start = await find(scope, which, lock=True), str(which_note).strip().lower()
    notes = [one for one in await inbox.history(scope, item.id) if one.action is Action.NOTE]
    if len(found := [one for one in notes if start and str(one.id).startswith(start)]) != 1:
        cause = "Several of the item's notes have such an id." if found else "The item has no such note."
        raise NotFoundError(cause, f"`voice-agent inbox show {item.short_id}` shows its notes.")
    if actor.is_staff and found[0].author_id != actor.member_id:
        raise RefusedError("Only its author or an owner may remove a note.", "Ask one of them.")
    await inbox.remove_note(scope, found[0].id)
    await inbox.record(scope, item.id, Action.NOTE_REMOVED, actor.name)
    return await show(scope, item.id)


async def called_back(scope: Scope, which: Which, session_id: UUID, actor: Actor) -> ItemWithHistory:
    """Notes the call out in the item's history. Whoever rings takes an open item that nobody has taken."""
    item = await find(scope, which, lock=True)
    if item.state is not State.DONE and not item.taken_at:
        await take(scope, item.id, actor)
    await inbox.record(scope, item.id, Action.CALLED_BACK, actor.name, call_id=session_id)
    return await show(scope, item.id)


async def finish(
    scope: Scope, which: Which, actor: Actor, *, as_of: datetime | None = None
) -> ItemWithHistory:
    """Marks it done. With `as_of`, the item's `at` as it was shown, that is refused if it has come up again since."""
    item = await find(scope, which, lock=True)
    if item.state is not State.DONE:
        if as_of and item.at > as_of:
            raise RefusedError("The item has come up again since you opened it.", "Read it again first.")
        await inbox.set_state(scope, item.id, State.DONE, actor.member_id)
        await inbox.record(scope, item.id, Action.DONE, actor.name)
    return await show(scope, item.id)


async def reopen(scope: Scope, which: Which, actor: Actor) -> ItemWithHistory:
    """It is new again. One that was done is then nobody's."""
    item = await find(scope, which, lock=True)
    if item.state is not State.NEW:
        await inbox.set_state(scope, item.id, State.NEW)
        await inbox.record(scope, item.id, Action.REOPENED, actor.name)
    return await show(scope, item.id)


async def set_urgency(scope: Scope, which: Which, urgency: Urgency, actor: Actor) -> ItemWithHistory:
    item = await find(scope, which, lock=True)
    await inbox.set_urgency(scope, item.id, urgency, actor.name)
    return await show(scope, item.id)


async def _still_open(scope: Scope, which: Which) -> Item:
    item = await find(scope, which, lock=True)
    if item.state is State.DONE:
        by_whom = f" by {item.finished_by}" if item.finished_by else ""
        raise RefusedError(f"The item has been marked as done{by_whom}.", "Reopen it first.")
    return item


async def _give(scope: Scope, item: Item, member: Member, actor: Actor) -> ItemWithHistory:
    if member.id == actor.member_id:
        if item.assigned_to != member.id or not item.taken_at:
            await inbox.assign(scope, item.id, member.id, taken=True)
            await inbox.record(scope, item.id, Action.TAKEN, actor.name)
        await _touch(scope, item)
    elif item.assigned_to != member.id:
        await inbox.assign(scope, item.id, member.id, taken=False)
        await inbox.record(scope, item.id, Action.ASSIGNED, actor.name, member.name)
    return await show(scope, item.id)


async def _touch(scope: Scope, item: Item) -> None:
    """Whoever works on an item has seen it, which needs no entry of its own."""
    if item.state is State.NEW:
        await inbox.set_state(scope, item.id, State.SEEN)
