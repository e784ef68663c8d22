"""Whether each line with a registration or a carrier can take calls, and which gateway has it."""

import hashlib
from collections.abc import Collection, Sequence
from datetime import datetime
from enum import StrEnum
from uuid import UUID

from pydantic import BaseModel

from knowledge import lines
from knowledge.database import Scope
from knowledge.lines import Line


class Status(StrEnum):
    READY = "ready"
    # Not yet tried since the line was changed, or the gateway started.
    CONNECTING = "connecting"
    FAILED = "failed"
    NO_GATEWAY = "no_gateway"


class Problem(BaseModel, frozen=True):
    # Such as `password`, `unreachable`, `one_way_audio` or `no_gateway`.
    kind: str
    cause: str
    remedy: str


class LineState(BaseModel, frozen=True):
    status: Status
    # One or two sentences for the line's owner, without the remedy.
    detail: str
    # A line that is ready has one if its last call's audio went one way only.
    problem: Problem | None = None
    # When the problem began, if that is known.
    since: datetime | None = None


class _Row(BaseModel, frozen=True):
    line_id: UUID
    held: bool
    held_until: datetime
    version: bytes | None
    ready: bool
    trouble: Problem | None
    troubled_since: datetime | None
    audio_trouble: Problem | None
    audio_troubled_since: datetime | None


NO_GATEWAY = Problem(
    kind="no_gateway",
    cause="No gateway is running, so this line takes and places no calls.",
    remedy="Start `voice-agent dev` or `voice-agent gateway`.",
)


async def of_lines(scope: Scope, wanted: Sequence[Line] | None = None) -> dict[UUID, LineState]:
    """Of these lines, or all of the account's. A local line and one with a trunk have no state."""
    every = await lines.every(scope) if wanted is None else wanted
    served = [line for line in every if line.options.through_gateway]
    rows = {row.line_id: row for row in await scope.all(_Row, "line_states.list", [one.id for one in served])}
    return {line.id: _state(line, rows.get(line.id)) for line in served}


async def hold(
    scope: Scope,
    gateway: UUID,
    line_ids: Collection[UUID],
    seconds: float,
    reached: Collection[UUID] = (),
    *,
    take_over: bool = True,
) -> set[UUID]:
    """For the operator, as are the rest. Returns which of these lines are the gateway's for that long.

    With `take_over` it gets those whose lease has run out. `reached` are those whose public URL leads to it, which it
    gets from a gateway that the URL does not lead to.
    """
    held = await scope.records("line_states.hold", gateway, list(line_ids), seconds, take_over, list(reached))
    return {line_id for (line_id,) in held}


async def release(scope: Scope, gateway: UUID, but: Collection[UUID] = ()) -> None:
    await scope.run("line_states.release", gateway, list(but))


async def report(scope: Scope, gateway: UUID, line: Line, *, ready: bool, problem: Problem | None) -> None:
    """With neither, the line is still connecting."""
    await scope.run("line_states.report", gateway, line.id, _version(line), ready, problem)


async def report_audio(scope: Scope, line: Line, problem: Problem | None) -> None:
    await scope.run("line_states.report_audio", line.id, problem)


def _version(line: Line) -> bytes:
    connection = line.options.model_dump_json(include={"registration", "carrier"})
    return hashlib.sha256(connection.encode() + line.credentials).digest()


def _state(line: Line, row: _Row | None) -> LineState:
    if row is None or not row.held:
        return _with_problem(Status.NO_GATEWAY, NO_GATEWAY, row.held_until if row else None)
    if row.version != _version(line) or not (row.ready or row.trouble):
        return LineState(status=Status.CONNECTING, detail="The gateway is connecting it.")
    if row.trouble:
        return _with_problem(Status.FAILED, row.trouble, row.troubled_since)
    if row.audio_trouble:
        return _with_problem(Status.READY, row.audio_trouble, row.audio_troubled_since)
    if registration := line.options.registration:
        return LineState(status=Status.READY, detail=f"Registered at {registration.host}.")
    assert line.options.carrier
    return LineState(status=Status.READY, detail=f"Ready for calls from {line.options.carrier.name.title()}.")


def _with_problem(status: Status, problem: Problem, since: datetime | None) -> LineState:
    return LineState(status=status, detail=problem.cause, problem=problem, since=since)
