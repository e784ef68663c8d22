"""Proposals as they are stored."""

import hashlib
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple
from uuid import UUID

from pydantic import BaseModel, Field, computed_field

from knowledge import skills
from knowledge.database import Scope
from policy.errors import NotFoundError
from policy.improvements import Assessment, Content, Evidence, Kind


class Status(StrEnum):
    PENDING = "pending"
    # A diagnostic.
    RECORDED = "recorded"
    # By itself.
    APPLIED = "applied"
    APPROVED = "approved"
    REJECTED = "rejected"
    # Also for as long as what it did is taken back on the memory or the skill itself.
    UNDONE = "undone"
    # Applied, and then pruned.
    EXPIRED = "expired"
    WITHDRAWN = "withdrawn"


class About(StrEnum):
    MEMORY = "memory"
    SKILL = "skill"


class Proposal(BaseModel, frozen=True):
    id: UUID
    agent_id: UUID
    agent: str
    kind: Kind
    about: About | None
    status: Status
    origin: str
    session_id: UUID | None
    content: Content
    before: Content | None
    evidence: list[Evidence]
    rationale: str
    confidence: float
    assessment: Assessment | None
    reasons: list[str]
    sources: list[UUID] = Field(exclude=True)
    target_id: UUID | None
    target_mark: str | None = Field(exclude=True)
    made_id: UUID | None
    made_mark: str | None = Field(exclude=True)
    created_at: datetime
    decided_at: datetime | None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def digest(self) -> str:
        """Of exactly what a review is about."""
        return digest(self.id, self.content, self.before, self.target_mark)[:16]

    @property
    def short(self) -> str:
        return str(self.id)[:8]

    def summary(self) -> str:
        content = self.content
        if self.status is Status.WITHDRAWN:
            return ""
        said = f"{content.name}: {content.description}" if self.about is About.SKILL else content.text
        return f"Archive: {said}" if content.archives else said


class Page(NamedTuple):
    # Newest first.
    proposals: list[Proposal]
    # To give as `before`, if there are older ones.
    older: UUID | None


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()


async def find(scope: Scope, id_or_prefix: UUID | str) -> Proposal:
    wanted = str(id_or_prefix).strip().lower()
    if wanted == "latest":
        found = (await page(scope, limit=1)).proposals
    else:
        found = await scope.all(Proposal, "proposals.starting_with", wanted) if wanted else []
    if len(found) != 1:
        how_many = "Several improvements have" if found else "No improvement has"
        raise NotFoundError(
            f"{how_many} the id {wanted[:40]!r}.", "`voice-agent improvement list` shows them."
        )
    return found[0]


async def page(
    scope: Scope,
    *,
    agent_id: UUID | None = None,
    status: Status | None = None,
    about: About | None = None,
    session_id: UUID | None = None,
    before: UUID | str | None = None,
    limit: int = 50,
) -> Page:
    last = await find(scope, before) if before else None
    place = (last.created_at, last.id) if last else (None, None)
    found = await scope.all(
        Proposal, "proposals.page", agent_id, status, about, session_id, *place, limit + 1
    )
    return Page(found[:limit], found[limit - 1].id if found[limit:] else None)


async def count_awaiting(scope: Scope) -> int:
    """The account's pending proposals, and its diagnostics that are not dismissed."""
    return int(await scope.value("proposals.count_pending"))


async def pending_skills(scope: Scope, agent_id: UUID) -> list[tuple[Proposal, skills.Document]]:
    """The suggested skills and revisions of skills, each with the draft that it would make active."""
    drafts = []
    for one in (await page(scope, agent_id=agent_id, status=Status.PENDING, about=About.SKILL, limit=1000))[
        0
    ]:
        name, revised = (
            one.content.name or "",
            one.target_id and await scope.value("skills.slug", one.target_id),
        )
        draft = skills.Document(
            slug=revised or skills.slug_of(name),
            name=name,
            description=one.content.description or "",
            body=one.content.text,
            source=skills.Source.LEARNED,
            status=skills.Status.DRAFT,
            agent_id=agent_id,
        )
        drafts.append((one, draft))
    return drafts
