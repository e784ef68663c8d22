"""Conversations from elsewhere. They are stored as the owner's sessions are, and marked."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from knowledge.agents import Agent
from knowledge.database import Scope
from knowledge.recall import index

_BATCH = 2000
_ROLES = dict.fromkeys(("assistant", "agent", "ai", "bot", "model"), "agent") | dict.fromkeys(
    ("user", "human", "me", "owner"), "user"
)


class Said(NamedTuple):
    conversation: str
    id: str
    speaker: str
    text: str
    at: datetime


class Added(NamedTuple):
    new: int
    # Those whose id is stored already, with other words. What is stored stays.
    differing: list[Said]


async def add(scope: Scope, agent: Agent, turns: Sequence[Said]) -> Added:
    """A turn is known by its conversation and its id. Those of one time keep their order."""
    await scope.run("imported.lock", agent.id)
    by_conversation = defaultdict(list)
    for turn in sorted(turns, key=lambda turn: turn.at):
        by_conversation[turn.conversation].append(turn)
    outlines = [
        {
            "imported_as": name,
            "started_at": said[0].at,
            "ended_at": said[-1].at,
            "speakers": sorted({turn.speaker for turn in said if turn.speaker.lower() not in _ROLES}),
        }
        for name, said in by_conversation.items()
    ]
    sessions = {
        row["imported_as"]: row for row in await scope.records("imported.sessions", agent.id, outlines)
    }
    new, differing = 0, []
    pending: list[UUID] = []
    rows: list[dict[str, object]] = []

    async def flush() -> None:
        for start in range(0, len(rows), _BATCH):
            await scope.run("imported.turns", rows[start : start + _BATCH])
        await index.index_turns(scope, pending)
        rows.clear()
        pending.clear()

    for name, said in by_conversation.items():
        session, stored = sessions[name], {}
        if session["existed"]:
            stored = {row[0]: row[1] for row in await scope.records("imported.texts", session["id"])}
        differing += [turn for turn in said if stored.get(turn.id, turn.text) != turn.text]
        if fresh := [turn for turn in said if turn.id not in stored]:
            rows += [_row(turn, session["id"], len(stored) + place) for place, turn in enumerate(fresh)]
            pending.append(session["id"])
            new += len(fresh)
        if len(rows) >= _BATCH:
            await flush()
    await flush()
    if new:
        await index.after_indexing(scope, agent.id)
    return Added(new, differing)


def _row(turn: Said, session_id: UUID, place: int) -> dict[str, object]:
    role = _ROLES.get(turn.speaker.lower())
    return turn._asdict() | {
        "session_id": session_id,
        "role": role or "user",
        "speaker": None if role else turn.speaker,
        "place": place,
    }
