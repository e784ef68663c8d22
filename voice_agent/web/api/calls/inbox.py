"""The inbox. Staff get the items of their own lines."""

from typing import Literal
from uuid import UUID

from pydantic import AwareDatetime, Field

from knowledge import inbox, inbox_actions
from knowledge.inbox import Counts, Item, Kind, State, Urgency
from knowledge.inbox_actions import ItemWithHistory
from knowledge.members import Member
from voice_agent.web.paging import Page, Paging
from voice_agent.web.repeats import Repeatable
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Inbox")


class InboxQuery(Paging, frozen=True):
    state: Literal["open", "new", "seen", "done", "all"] = Field("open", description="Open is new or seen.")
    kind: Kind | None = None
    line_id: UUID | None = None
    assigned_to: UUID | Literal["me", "nobody"] | None = None
    urgent: bool = Field(False, description="Only the urgent ones.")
    number: str | None = Field(None, max_length=40, description="The caller's, such as +12025550143.")


class InboxItemAsShown(Input, frozen=True):
    as_of: AwareDatetime | None = Field(
        None, description="The item's `at` as you read it, so that nothing which came later is passed over."
    )


class InboxAssignment(Input, frozen=True):
    member_id: UUID | None = Field(description="Null for nobody.")


class InboxNote(Repeatable, frozen=True):
    text: str


class UrgencyChange(Input, frozen=True):
    urgency: Urgency


@routes.get("/inbox", staff=True)
async def list_inbox(ctx: RequestContext, query: InboxQuery) -> Page[Item]:
    """Urgent items that are not done come first, and then the newest."""
    whose = ctx.actor.member_id if query.assigned_to == "me" else query.assigned_to
    wanted = inbox.Filter(
        states={"open": inbox.OPEN, "all": tuple(State)}.get(query.state) or (State(query.state),),
        kinds=(query.kind,) if query.kind else tuple(Kind),
        line_id=query.line_id,
        assigned_to=whose if isinstance(whose, UUID) else None,
        unassigned=whose == "nobody",
        urgent=query.urgent,
        number=query.number,
    )
    after = query.after(tuple[bool, AwareDatetime, UUID])
    async with ctx.scope() as scope:
        found = await inbox.page(scope, wanted, after=after, limit=query.limit + 1)
    return query.page(found, lambda one: one.key)


@routes.get("/inbox-counts", staff=True)
async def count_inbox(ctx: RequestContext) -> Counts:
    """How many items are not done, and how many of those are new, urgent and yours."""
    async with ctx.scope() as scope:
        return await inbox.counts(scope, ctx.actor.member_id)


@routes.get("/inbox/{item_id}", staff=True)
async def get_inbox_item(ctx: RequestContext, item_id: UUID) -> ItemWithHistory:
    """With its notes and history. This does not mark it as seen."""
    async with ctx.scope() as scope:
        return await inbox_actions.show(scope, item_id)


@routes.post("/inbox/{item_id}/seen", staff=True)
async def see_inbox_item(ctx: RequestContext, item_id: UUID, body: InboxItemAsShown) -> ItemWithHistory:
    """Mark a new item as seen, unless it has come up again since `as_of`."""
    async with ctx.scope() as scope:
        return await inbox_actions.see(scope, item_id, ctx.actor, as_of=body.as_of)


@routes.post("/inbox/{item_id}/take", staff=True)
async def take_inbox_item(ctx: RequestContext, item_id: UUID) -> ItemWithHistory:
    """Make it yours. It is refused if a colleague has taken it."""
    async with ctx.scope() as scope:
        return await inbox_actions.take(scope, item_id, ctx.actor)


@routes.get("/inbox/{item_id}/assignees", staff=True)
async def list_inbox_assignees(ctx: RequestContext, item_id: UUID, query: Paging) -> Page[Member]:
    """The members who work the item's line."""
    async with ctx.scope() as scope:
        found = await inbox_actions.assignable(scope, item_id)
    return query.among(found, lambda one: one.name.lower())


@routes.post("/inbox/{item_id}/assign", staff=True)
async def assign_inbox_item(ctx: RequestContext, item_id: UUID, body: InboxAssignment) -> ItemWithHistory:
    """Give it to a member, or to nobody. Giving it to yourself takes it over from a colleague."""
    async with ctx.scope() as scope:
        return await inbox_actions.assign(scope, item_id, body.member_id, ctx.actor)


@routes.post("/inbox/{item_id}/notes", staff=True)
async def note_inbox_item(ctx: RequestContext, item_id: UUID, body: InboxNote) -> ItemWithHistory:
    """Add a note. It is erased with the item's call."""
    async with ctx.scope() as scope:
        return await inbox_actions.note(scope, item_id, body.text, ctx.actor, key=body.key)


@routes.delete("/inbox/{item_id}/notes/{note_id}", staff=True)
async def remove_inbox_note(ctx: RequestContext, item_id: UUID, note_id: UUID) -> None:
    """Remove a note. Staff may remove only their own."""
    async with ctx.scope() as scope:
        item = await inbox_actions.find(scope, item_id)
    async with ctx.account_database.account(ctx.account_id) as scope:
        await inbox_actions.remove_note(scope, item.id, note_id, ctx.actor)


@routes.post("/inbox/{item_id}/urgency", staff=True)
async def set_inbox_urgency(ctx: RequestContext, item_id: UUID, body: UrgencyChange) -> ItemWithHistory:
    """Mark it as urgent, or as normal."""
    async with ctx.scope() as scope:
        return await inbox_actions.set_urgency(scope, item_id, body.urgency, ctx.actor)


@routes.post("/inbox/{item_id}/done", staff=True)
async def finish_inbox_item(ctx: RequestContext, item_id: UUID, body: InboxItemAsShown) -> ItemWithHistory:
    """Mark it as done. It is refused if the item has come up again since `as_of`."""
    async with ctx.scope() as scope:
        return await inbox_actions.finish(scope, item_id, ctx.actor, as_of=body.as_of)


@routes.post("/inbox/{item_id}/reopen", staff=True)
async def reopen_inbox_item(ctx: RequestContext, item_id: UUID) -> ItemWithHistory:
    """Make it new again."""
    async with ctx.scope() as scope:
        return await inbox_actions.reopen(scope, item_id, ctx.actor)
