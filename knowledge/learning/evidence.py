"""The records that a proposal may cite, each with whose it really is."""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple
from uuid import UUID

import asyncpg

from knowledge import ids
from knowledge.database import Scope
from knowledge.history_records import Category, Record
from policy import text_checks
from policy.channels import OWNER_CHANNELS
from policy.errors import RefusedError
from policy.improvements import Claim, Evidence, Voice

CHARACTERS = 2000
_CITATION = re.compile(r"[a-z]+:([0-9a-f]{8}):[0-9a-f]{8}")


class SourceErasedError(RefusedError):
    def __init__(self) -> None:
        super().__init__("What it was drawn from has been erased.")


class Learned(NamedTuple):
    """Knowledge that applied itself."""

    proposal_id: UUID
    text: str
    sources: list[UUID]


async def resolved(
    scope: Scope, claims: Iterable[Claim], seen: Sequence[Evidence] = ()
) -> list[tuple[Claim, Evidence | None]]:
    return [(claim, await _resolved(scope, claim, seen)) for claim in claims]


async def of_conversations(scope: Scope, conversation_ids: Collection[UUID], most: int) -> list[Evidence]:
    """Their latest records, oldest first."""
    return [as_evidence(row) for row in await scope.records("evidence.latest", list(conversation_ids), most)][
        ::-1
    ]


async def conversation_of(scope: Scope, session_id: UUID) -> UUID:
    conversation_id: UUID | None = await scope.value("evidence.conversation_of", session_id)
    if conversation_id is None:
        raise SourceErasedError
    return conversation_id


async def hold(scope: Scope, sources: Collection[UUID]) -> None:
    """Until this transaction ends, an erasure of these sessions waits, and then sees what was made of them."""
    wanted = list(set(sources))
    for lock in ("evidence.lock_chats", "evidence.lock_sessions", "evidence.lock_calls"):
        await scope.run(lock, wanted)
    if await scope.value("evidence.count_standing", wanted) != len(wanted):
        raise SourceErasedError


async def learned(scope: Scope, agent_id: UUID) -> list[Learned]:
    return [Learned(*row) for row in await scope.records("proposals.learned", agent_id)]


def repeated(text: str, said: Iterable[Evidence], known: Iterable[Learned]) -> set[UUID]:
    """The sources of the knowledge that a model's text repeats, and that it does not have from these records."""
    every, unexplained = text_checks.content(text), text_checks.beyond(text, (one.text for one in said))
    return {
        source
        for one in known
        if (own := text_checks.content(one.text)) <= every and own & unexplained
        for source in one.sources
    }


def line(one: Evidence) -> str:
    """For a model. The text is quoted, so that nobody's words can pass for a record or an instruction."""
    who = "someone else" if one.voice is Voice.OTHER else one.voice
    return f"[{one.citation}] {who}: {json.dumps(one.text, ensure_ascii=False)}"


def as_evidence(row: asyncpg.Record) -> Evidence:
    record = Record.of(dict(row), CHARACTERS)
    with_owner = record.channel in OWNER_CHANNELS
    if record.category is Category.TRANSCRIPT:
        speaker = Voice.OWNER if with_owner else Voice.OTHER
        voice, text = Voice.AGENT if record.subject == "agent" else speaker, record.text
    elif record.category is Category.MESSAGE:
        voice, text = Voice.OTHER, record.text
    elif record.category is Category.TOOL:
        voice, text = Voice.TOOL, f"{record.subject}: {record.status}"
    else:
        voice, text = Voice.SYSTEM, f"{record.subject}: {record.status or ''} {record.text}".strip()
    return Evidence(
        **record.model_dump(include={"citation", "session_id", "id", "status"}),
        conversation_id=row["conversation_id"],
        voice=voice,
        with_owner=with_owner,
        text=text,
        truncated=record.truncated or record.status == "interrupted",
    )


async def _resolved(scope: Scope, claim: Claim, seen: Sequence[Evidence]) -> Evidence | None:
    if not (cited := claim.citation.strip().strip("[]").lower()):
        owners = (one for one in reversed(seen) if one.voice is Voice.OWNER)
        return next((one for one in owners if text_checks.quotes(claim.quote, one.text)), None)
    if not (parts := _CITATION.fullmatch(cited)):
        return None
    rows = await scope.records("evidence.cited", *ids.starting_with(parts[1]), cited)
    return as_evidence(rows[0]) if len(rows) == 1 else None
