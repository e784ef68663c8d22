"""Putting callers through: a line's lists, calls that ring in the console, and listening in."""

import asyncio
from collections import Counter
from collections.abc import AsyncGenerator
from typing import Annotated
from uuid import UUID

from pydantic import BaseModel, Field

from knowledge import lines
from policy.errors import InvalidInputError
from voice_agent.client.browser import Entrance
from voice_agent.services import console_calls, transfers
from voice_agent.web.api.live import MOST_STREAMS
from voice_agent.web.problems import ErrorCode, Rejection
from voice_agent.web.routing import Input, RequestContext, Routes

routes = Routes("Transfers")

_LOOK_SECONDS = 0.5
_streams: Counter[UUID] = Counter()


class GivenTransferList(Input, frozen=True):
    name: str = Field(max_length=80, description="What a caller asks for.")
    people: list[Annotated[str, Field(max_length=200)]] = Field(
        max_length=50, description="Tried in order. Each is a number, a `sip:` address or `console`."
    )


class TransfersChange(Input, frozen=True):
    lists: list[GivenTransferList] | None = Field(
        None, max_length=50, description="In place of all the line's."
    )
    listen_in: bool | None = Field(None, description="Whether callers are asked to let you listen in.")


class RingingCalls(BaseModel, frozen=True):
    calls: list[console_calls.RingingCall]


@routes.get("/lines/{line_id}/transfers")
async def get_line_transfers(ctx: RequestContext, line_id: UUID) -> transfers.LineTransfers:
    """The line's lists of people for warm transfers."""
    async with ctx.scope() as scope:
        return transfers.LineTransfers.of(await lines.get(scope, line_id))


@routes.patch("/lines/{line_id}/transfers")
async def change_line_transfers(
    ctx: RequestContext, line_id: UUID, body: TransfersChange
) -> transfers.LineTransfers:
    """Change the lists, or whether you may listen in. It holds from the next call on."""
    async with ctx.scope() as scope:
        line = await lines.get(scope, line_id)
    lists = None if body.lists is None else {one.name: one.people for one in body.lists}
    if len(lists or ()) < len(body.lists or ()):
        raise InvalidInputError("Two lists have the same name.", "Give each a name of its own.")
    return await transfers.save(ctx.database, ctx.settings, line, lists, body.listen_in, operator=False)


@routes.get("/transfers/ringing")
async def follow_ringing(ctx: RequestContext) -> AsyncGenerator[RingingCalls]:
    """Server-sent events with the calls that ring in the console. While none is open, the console is not rung."""
    if _streams[ctx.account_id] >= MOST_STREAMS:
        raise Rejection(ErrorCode.TOO_MANY, f"This account has {MOST_STREAMS} consoles open.", "Close one.")
    _streams[ctx.account_id] += 1
    try:
        before = None
        while before is None or ctx.request.transport:
            async with ctx.scope() as scope:
                now = await console_calls.ringing(scope)
            if now != before:
                yield RingingCalls(calls=now)
            before = now
            await asyncio.sleep(_LOOK_SECONDS)
    finally:
        _streams[ctx.account_id] -= 1


@routes.post("/transfers/{transfer_id}/join", 201)
async def join_ringing_call(ctx: RequestContext, transfer_id: UUID) -> Entrance:
    """A LiveKit token for the room in which a ringing call is announced, and then accepted or declined."""
    return await console_calls.join(ctx.database, ctx.settings, ctx.account_id, transfer_id)


@routes.post("/calls/{session_id}/listen", 201)
async def listen_to_call(ctx: RequestContext, session_id: UUID) -> Entrance:
    """A LiveKit token for a room in which both sides of a live call are heard, if its consent covers that."""
    return await console_calls.listen(ctx.database, ctx.settings, ctx.account_id, session_id)
