"""What an agent knows of its owner."""

import asyncio
import hashlib
import unicodedata
from collections.abc import Mapping, Sequence
from datetime import datetime
from enum import StrEnum
from typing import Any, Self
from uuid import UUID, uuid4

import asyncpg
from pydantic import BaseModel

from knowledge import search_patterns
from knowledge.agents import Agent
from knowledge.database import Scope
from knowledge.recall import index, partitions
from knowledge.text import bounded, name
from policy import duplicates, words
from policy.channels import Audience, Channel, audiences, tells_sensitive
from policy.errors import InvalidInputError, NotFoundError, RefusedError

CHARACTERS = 4000
_KEY_CHARACTERS = 200
_BATCH = 2000


class Kind(StrEnum):
    FACT = "fact"
    PREFERENCE = "preference"
    INSTRUCTION = "instruction"
    RELATIONSHIP = "relationship"
    PROJECT = "project"
    TASK = "task"


class Status(StrEnum):
    """Only an active memory reaches a model."""

    ACTIVE = "active"
    PROPOSED = "proposed"
    ARCHIVED = "archived"
    SUPERSEDED = "superseded"
    REJECTED = "rejected"
    HIDDEN = "hidden"


class Sensitivity(StrEnum):
    NORMAL = "normal"
    SENSITIVE = "sensitive"


class Source(StrEnum):
    """Where a memory came from."""

    OWNER = "owner"
    """The owner added it."""
    CONVERSATION = "conversation"
    """The owner said it in a conversation, and approved the read-back."""
    IMPORT = "import"
    """It came from `memory import`."""
    APPROVED = "approved"
    """The owner approved an improvement."""
    LEARNED = "learned"
    """An improvement applied itself, and the owner has neither changed nor approved it."""
    ERASED = "erased"
    """It was learned from a conversation that has been erased."""


class Draft(BaseModel, frozen=True):
    """All of a memory that whoever makes it decides."""

    text: str
    kind: Kind = Kind.FACT
    status: Status = Status.ACTIVE
    """Only an active memory reaches a model."""
    sensitivity: Sensitivity = Sensitivity.NORMAL
    """A sensitive memory can have no audience but `owner`."""
    audience: Audience = Audience.OWNER
    contacts: tuple[UUID, ...] = ()
    """Narrows the audience `verified` to these contacts. Removing a contact does not widen it again."""
    category: str | None = None
    """Makes it a maxim."""
    shared: bool = False
    """The account's other agents recall it too; by keywords alone if they use another embedding model."""
    source: Source = Source.OWNER
    confidence: float = 1.0
    """From 0 to 1."""
    supersedes: UUID | None = None
    """The memory that it corrected."""
    chain: UUID | None = None
    """The same for a memory and all its corrections. At most one of them is active."""
    evidence_session_id: UUID | None = None
    evidence_turn_id: str | None = None
    evidence_reflection_id: UUID | None = None

    def checked(self, limit: int) -> Self:
        if not (text := bounded(self.text, "memory", limit)):
            raise InvalidInputError("The memory is empty.", "Give the sentence to remember.")
        if self.sensitivity is Sensitivity.SENSITIVE and self.audience is not Audience.OWNER:
            raise InvalidInputError(
                "A sensitive memory is for the owner alone.", "Give it the audience owner."
            )
        if self.contacts and self.audience is not Audience.VERIFIED:
            raise InvalidInputError("Only a memory for `verified` names contacts.", "Give it that audience.")
        if not 0 <= self.confidence <= 1:
            raise InvalidInputError(f"A confidence is between 0 and 1, and this is {self.confidence:g}.")
        category = name(self.category, "category").lower() if self.category else None
        return self.model_copy(update={"text": text, "category": category})


class Memory(Draft, frozen=True):
    """A memory, as `memory show` prints it."""

    id: UUID
    agent_id: UUID
    key: str
    """The text without case, spacing or its full stop. No two active memories of an agent have the same."""
    created_at: datetime
    updated_at: datetime
    confirmed_at: datetime | None


class FromFile(Draft, frozen=True):
    """Its `supersedes` is the `file_id` of another in that file."""

    file_id: UUID | None = None


class Filter(BaseModel, frozen=True):
    """Each word of `search` has to be in the text, if only as part of a word."""

    statuses: Sequence[Status] = tuple(Status)
    kind: Kind | None = None
    audience: Audience | None = None
    source: Source | None = None
    category: str | None = None
    search: str = ""


async def add(scope: Scope, agent: Agent, text: str, *, limit: int = CHARACTERS, **details: Any) -> Memory:
    """`details` are a Draft's. The same text again is the same memory, with the details that are given.

    That is refused unless it is for the same listeners, counting a detail that is left out as its default.
    """
    draft = Draft(text=text, **details).checked(limit)
    known = await with_text(scope, agent.id, draft.text) if draft.status is Status.ACTIVE else None
    # Another agent's shared one would go on being told to this agent's callers.
    if known and known.agent_id != agent.id and known.audience is not Audience.OWNER:
        _check_listeners(known, draft.model_copy(update={"shared": True}))
    if added := await scope.all(Memory, "memories.add", agent.id, [_row(draft)]):
        await _reindex(scope, agent.account_id, added)
        return added[0]
    if draft.source is Source.LEARNED:
        # The other may be the owner's, and would then be pruned and erased.
        raise RefusedError("The agent has this memory already.")
    same = await scope.one(Memory, "memories.with_key", agent.id, key(draft.text), False)
    _check_listeners(same, draft)
    return await edit(scope, same, text=text, limit=limit, **details)


async def add_new(scope: Scope, agent: Agent, drafts: Sequence[Draft]) -> list[Memory]:
    """Of checked drafts, those whose text the agent does not have in any status: what was forgotten stays so."""
    given = [one if isinstance(one, FromFile) else FromFile(**dict(one)) for one in drafts]
    keys = [key(one.text) for one in given]
    known = {row["key"]: row for row in await scope.records("memories.keys", agent.id, keys)}
    # A chain may come back to an earlier text, so its superseded memories are told apart by their ids.
    once = {
        (same, one.status, one.chain and one.status is Status.SUPERSEDED and one.file_id): one
        for same, one in zip(keys, given, strict=True)
    }
    new = {uuid4(): one for one in await _in_stored_chains(scope, agent, list(once.values()), known)}
    rows = [_row(one) | {"id": str(new_id), "supersedes": None} for new_id, one in new.items()]
    added: dict[UUID, Memory] = {}
    for start in range(0, len(rows), _BATCH):
        batch = await scope.all(Memory, "memories.add", agent.id, rows[start : start + _BATCH])
        added |= {one.id: one for one in batch}
    ids = {one.file_id: known[same]["id"] for same, one in zip(keys, given, strict=True) if same in known}
    ids |= {new[new_id].file_id: new_id for new_id in added}
    links = {one: ids[earlier] for one in added if (earlier := new[one].supersedes) and earlier in ids}
    added |= {one.id: one for one in await scope.all(Memory, "memories.link", [*links], [*links.values()])}
    await _reindex(scope, agent.account_id, [*added.values()])
    return [*added.values()]


async def of_agent(scope: Scope, agent_id: UUID, statuses: Sequence[Status] = tuple(Status)) -> list[Memory]:
    """With what the account's other agents share."""
    return await scope.all(Memory, "memories.list", agent_id, list(statuses))


async def own(scope: Scope, agent_id: UUID) -> list[Memory]:
    """In every status, oldest first. There may be too many to validate on the event loop."""
    records = await scope.records("memories.own", agent_id)
    return await asyncio.to_thread(lambda: [Memory.model_validate(dict(record)) for record in records])


async def page(
    scope: Scope, agent_id: UUID, wanted: Filter, after: tuple[datetime, UUID] | None, limit: int
) -> list[Memory]:
    """Newest first, with what is shared. `after` is the `created_at` and the id of the last one seen."""
    patterns = search_patterns.of_words(wanted.search)
    narrowed = wanted.kind, wanted.audience, wanted.source, wanted.category, patterns
    return await scope.all(
        Memory, "memories.page", agent_id, list(wanted.statuses), *narrowed, *(after or (None, None)), limit
    )


async def counts(scope: Scope, agent_id: UUID) -> dict[Status, int]:
    found = {row[0]: row[1] for row in await scope.records("memories.counts", agent_id)}
    return {status: found.get(status, 0) for status in Status}


async def newest(scope: Scope, agent_id: UUID, kind: Kind | None, limit: int, skip: int) -> list[Memory]:
    return await scope.all(Memory, "memories.newest", agent_id, kind, limit, skip)


async def said_in(scope: Scope, session_id: UUID, text: str) -> dict[str, Any]:
    """The details of a memory that the owner has just asked for, with the turn in which they most likely did."""
    wanted = set(words.terms(text))
    latest = await scope.records("memories.latest_words", session_id)
    shared = {turn["id"]: len(wanted.intersection(words.terms(turn["text"]))) for turn in latest}
    turn_id = max(shared, key=lambda one: shared[one]) if any(shared.values()) else None
    return {"source": Source.CONVERSATION, "evidence_session_id": session_id, "evidence_turn_id": turn_id}


async def find(scope: Scope, agent_id: UUID, id_or_prefix: UUID | str) -> Memory:
    wanted = str(id_or_prefix).strip().lower()
    if isinstance(id_or_prefix, UUID):
        # No index serves the start of an id's text.
        found = await scope.all(Memory, "memories.with_id", id_or_prefix)
        found = [one for one in found if one.agent_id == agent_id or one.shared]
    else:
        found = await scope.all(Memory, "memories.starting_with", agent_id, wanted) if wanted else []
    if len(found) != 1:
        how_many = "Several memories have" if found else "No memory has"
        raise NotFoundError(
            f"{how_many} an id that starts with {wanted!r}.", "`voice-agent memory list --all` shows the ids."
        )
    return found[0]


async def with_text(scope: Scope, agent_id: UUID, text: str) -> Memory | None:
    """The active one, the agent's own or shared."""
    return await scope.first(Memory, "memories.with_key", agent_id, key(text), True)


async def maxims(
    scope: Scope, agent: Agent, channel: Channel, contact_id: UUID | None, *, for_a_call: bool = False
) -> list[str]:
    """In the agent's order of categories, and the newest of each first."""
    found = await scope.records(
        "memories.maxims",
        agent.id,
        list(audiences(channel)),
        contact_id,
        tells_sensitive(channel) and not for_a_call,
    )
    return [row[0] for row in found]


async def edit(scope: Scope, memory: Memory, *, limit: int = CHARACTERS, **changes: Any) -> Memory:
    """In place. A change of status is made through the functions below."""
    given = list(changes)
    if changes.get("audience", Audience.VERIFIED) != Audience.VERIFIED:
        changes.setdefault("contacts", ())
    if memory.source is Source.ERASED and changes.get("status") not in (Status.ARCHIVED, Status.HIDDEN):
        raise RefusedError("This memory was erased with its source.", "Add a new one.")
    if memory.source is Source.LEARNED and set(given) - {"chain"} != {"status"}:
        changes.setdefault("source", Source.OWNER)
    draft = Draft.model_validate(dict(memory) | changes).checked(
        limit if "text" in changes else len(memory.text)
    )
    try:
        saved = await scope.first(Memory, "memories.save", memory.id, _row(draft), memory.updated_at)
    except asyncpg.UniqueViolationError as error:
        same = (
            "has this text" if error.as_dict()["constraint_name"] == "memories_key" else "is a version of it"
        )
        raise RefusedError(f"Another active memory {same}.", "Archive one of the two.") from None
    if saved is None:
        raise RefusedError("The memory has just been changed by someone else.", "Look at it, and try again.")
    if _indexed(saved) != _indexed(memory):
        await _reindex(scope, await scope.value("recall.account"), [saved])
    return saved


async def correct(
    scope: Scope, agent: Agent, old: Memory, text: str, *, limit: int = CHARACTERS, **details: Any
) -> Memory:
    """The new memory is told to whom the old one was."""
    _must_be(old, "corrected", Status.ACTIVE)
    if key(text) == old.key:
        return await edit(scope, old, text=text, limit=limit)
    if await with_text(scope, old.agent_id, text):
        raise RefusedError("Another active memory has this text.", "Archive the old one instead.")
    kept = old.model_dump(include={"kind", "sensitivity", "audience", "contacts", "category", "shared"})
    chain = old.chain or old.id
    await edit(scope, old, status=Status.SUPERSEDED, chain=chain)
    holder = agent.model_copy(update={"id": old.agent_id})
    new = await add(scope, holder, text, limit=limit, supersedes=old.id, chain=chain, **kept | details)
    await index.outdate(scope, old.id)
    return new


async def undo(scope: Scope, correction: Memory) -> Memory:
    """The correction is archived, and the memory before it is returned, active again."""
    _must_be(correction, "undone", Status.ACTIVE)
    if correction.supersedes is None:
        raise RefusedError("This memory corrected none that is still stored.", "Archive it instead.")
    await edit(scope, correction, status=Status.ARCHIVED)
    before = await _activate(scope, await find(scope, correction.agent_id, correction.supersedes))
    await index.outdate(scope, correction.id)
    return before


async def retire(scope: Scope, memory: Memory, status: Status = Status.ARCHIVED) -> Memory:
    """Archive or hide it. The turns that repeat it leave recall with it."""
    _must_be(memory, status, Status.ACTIVE, Status.PROPOSED, Status.ARCHIVED, Status.HIDDEN)
    retired = await edit(scope, memory, status=status)
    await index.outdate(scope, memory.id)
    return retired


async def reject(scope: Scope, memory: Memory) -> Memory:
    _must_be(memory, "rejected", Status.PROPOSED)
    return await edit(scope, memory, status=Status.REJECTED)


async def confirm(scope: Scope, memory: Memory) -> Memory:
    _must_be(memory, "confirmed", Status.PROPOSED, Status.ACTIVE)
    await edit(scope, memory, status=Status.ACTIVE, confidence=1.0, **_approved(memory))
    return await scope.one(Memory, "memories.confirm", memory.id)


async def restore(scope: Scope, memory: Memory, *, approving: bool = True) -> Memory:
    active = await scope.first(Memory, "memories.active_in_chain", memory.agent_id, memory.chain)
    if active and active.created_at > memory.created_at:
        raise RefusedError(
            "A correction of this memory is active.", "Undo that correction with `voice-agent memory undo`."
        )
    if active and active.id != memory.id:
        raise RefusedError(
            "What this memory corrected is active again.",
            "Correct that one with `voice-agent memory correct`.",
        )
    return await _activate(scope, memory, **_approved(memory) if approving else {})


async def delete(scope: Scope, memory: Memory) -> None:
    # Its proposals go with it, also one that is being made or reviewed.
    await scope.run("proposals.lock")
    if memory.status not in (Status.PROPOSED, Status.REJECTED):
        await index.index_live_sessions(scope)
        await index.outdate(scope, memory.id)
    await scope.run("memories.delete", memory.id)


async def clear(scope: Scope, agent: Agent, *, for_good: bool) -> int:
    """Archive the agent's own memories, or delete them in every status."""
    statuses = tuple(Status) if for_good else (Status.ACTIVE, Status.PROPOSED)
    own = [memory for memory in await of_agent(scope, agent.id, statuses) if memory.agent_id == agent.id]
    for memory in own:
        await (delete if for_good else retire)(scope, memory)
    return len(own)


async def reindex(scope: Scope, memory_id: UUID) -> None:
    """For a row that was changed without this module."""
    found = await scope.all(Memory, "memories.with_id", memory_id)
    await _reindex(scope, await scope.value("recall.account"), found)
    if found and found[0].status in (Status.ARCHIVED, Status.SUPERSEDED, Status.HIDDEN):
        await index.outdate(scope, memory_id)


def key(text: str) -> str:
    plain = " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".! ")
    if len(plain) <= _KEY_CHARACTERS:
        return plain
    # A btree entry holds less than a memory may.
    return f"{plain[:_KEY_CHARACTERS]} {hashlib.sha256(plain.encode(errors='replace')).hexdigest()[:16]}"


async def _activate(scope: Scope, memory: Memory, **changes: Any) -> Memory:
    await scope.run("recall.bring_back", memory.id)
    return await edit(scope, memory, status=Status.ACTIVE, **changes)


def _check_listeners(stored: Memory, added: Draft) -> None:
    def listeners(one: Draft) -> tuple[object, ...]:
        return one.audience, set(one.contacts), one.shared, one.sensitivity

    if listeners(stored) != listeners(added):
        raise duplicates.exists("shared memory" if stored.shared else "memory", stored.audience)


def _approved(memory: Memory) -> dict[str, Any]:
    return {"source": Source.APPROVED} if memory.source is Source.LEARNED else {}


async def _reindex(scope: Scope, account_id: UUID, changed: Sequence[Memory]) -> None:
    await scope.run("recall.remove_memories", [memory.id for memory in changed])
    active = [memory for memory in changed if memory.status is Status.ACTIVE]
    passages = [
        {
            "agent_id": memory.agent_id,
            "shelf": partitions.of_memories(
                account_id if memory.shared else memory.agent_id,
                memory.audience,
                restricted=_is_restricted(memory),
            ),
            "memory_id": memory.id,
            "at": memory.updated_at,
            "terms": words.terms(memory.text),
            "traits": 0,
        }
        for memory in active
    ]
    await index.add_passages(scope, passages)
    for agent_id in {memory.agent_id for memory in active}:
        await index.embed_later(scope, account_id, agent_id)


def _indexed(memory: Memory) -> tuple[object, ...]:
    return memory.text, memory.status, memory.audience, memory.shared, _is_restricted(memory)


def _is_restricted(memory: Memory) -> bool:
    return memory.sensitivity is Sensitivity.SENSITIVE or bool(memory.contacts)


async def _in_stored_chains(
    scope: Scope, agent: Agent, drafts: Sequence[FromFile], known: Mapping[str, asyncpg.Record]
) -> list[FromFile]:
    """Each as a part of the chain that the agent has of it. Where that has an active memory, it gives way."""
    named = await scope.records("memories.chains", agent.id, [one.chain for one in drafts if one.chain])
    chains, joining = {row[0]: row[0] for row in named}, dict[UUID, UUID]()
    # A memory with the same text stands for a chain that the agent does not have by its id.
    for draft in sorted(drafts, key=lambda one: one.status is not Status.ACTIVE):
        if draft.chain and draft.chain not in chains and (same := known.get(key(draft.text))):
            chains[draft.chain] = same["chain"] or joining.setdefault(same["id"], same["id"])
    await scope.run("memories.join_chains", list(joining), list(joining.values()))
    # One that was exported before its first correction has since given its id to the chain.
    wanted = [chains.get(one.chain, one.chain) if one.chain else one.file_id for one in drafts]
    has_active = {row[0]: row[1] for row in await scope.records("memories.chains", agent.id, wanted)}
    placed = []
    # From the end, since of two that a file has as active the later one holds.
    for draft, chain in zip(reversed(drafts), reversed(wanted), strict=True):
        if key(draft.text) in known:
            continue
        changes: dict[str, Any] = {}
        if draft.chain or chain in has_active:
            changes["chain"] = chain
            if draft.status is Status.ACTIVE:
                changes["status"] = Status.SUPERSEDED if has_active.get(chain) else Status.ACTIVE
                has_active[chain] = True
        placed.append(draft.model_copy(update=changes))
    return placed[::-1]


def _row(draft: Draft) -> dict[str, Any]:
    return draft.model_dump(mode="json") | {"key": key(draft.text)}


def _must_be(memory: Memory, done: str, *statuses: Status) -> None:
    if memory.status not in statuses:
        raise RefusedError(
            f"This memory is {memory.status}, and cannot be {done}.", "See `voice-agent memory show`."
        )
