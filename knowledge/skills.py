"""An account's own skills, and each agent's rules on which skills it uses."""

import unicodedata
from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import Any
from uuid import UUID

import asyncpg
from pydantic import BaseModel, Field, computed_field

from knowledge import text
from knowledge.agents import Agent
from knowledge.database import Scope
from policy.channels import Audience
from policy.errors import InvalidInputError, RefusedError

# Both are the Agent Skills specification's.
SLUG_CHARACTERS = 64
DESCRIPTION_CHARACTERS = 1024


class Status(StrEnum):
    ACTIVE = "active"
    DRAFT = "draft"
    ARCHIVED = "archived"


class Source(StrEnum):
    DEVELOPER = "developer"
    USER = "user"
    EXAMPLE = "example"
    # A proposal that applied itself, for as long as the owner neither changes nor approves it.
    LEARNED = "learned"
    # A learned one whose source was erased.
    ERASED = "erased"


class Reach(StrEnum):
    """A skill's scope. `Scope` is taken by the transaction."""

    ACCOUNT = "account"
    AGENT = "agent"


class Rule(StrEnum):
    PRELOAD = "preload"
    ALLOW = "allow"
    EXCLUDE = "exclude"


class Rules(BaseModel, frozen=True):
    preload: tuple[str, ...] = ()
    allow: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()


class Document(BaseModel, frozen=True):
    """What a skill says, and whom it is for, wherever it is kept."""

    slug: str
    name: str
    description: str
    source: Source = Source.USER
    status: Status = Status.ACTIVE
    category: str = ""
    audience: Audience = Audience.OWNER
    agent_id: UUID | None = None
    body: str = ""
    extra: dict[str, Any] = {}
    # By their paths within its folder.
    files: dict[str, bytes] = Field(default={}, exclude=True, repr=False)
    copy_of: str | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def scope(self) -> Reach:
        return Reach.ACCOUNT if self.agent_id is None else Reach.AGENT

    def says_the_same_as(self, other: "Document") -> bool:
        parts = ("name", "category", "description", "body", "extra", "files")
        return all(getattr(self, part) == getattr(other, part) for part in parts)


class Skill(Document, frozen=True):
    id: UUID
    account_id: UUID
    created_at: datetime
    updated_at: datetime


def slug_of(name: str) -> str:
    """Lower-case letters and digits of any script, with single hyphens between; empty if it has none."""
    lower = unicodedata.normalize("NFKC", name).lower()
    kept = "".join(c if c.isalnum() or unicodedata.category(c) in ("Mn", "Mc") else " " for c in lower)
    words = [word for word in kept.split() if any(map(str.isalnum, word))]
    return "-".join(words)[:SLUG_CHARACTERS].rstrip("-")


async def add(scope: Scope, document: Document) -> Skill | None:
    """None if the account has that slug already, in any status."""
    added = await scope.first(Skill, "skills.add", *_columns(document), document.source, document.copy_of)
    return added and await _put_files(scope, added, document.files)


async def save(scope: Scope, before: Skill, after: Document) -> Skill:
    """Refused if the skill has changed since `before` was read. Rules follow a new slug."""
    if before.source is Source.ERASED:
        raise RefusedError("This skill was erased with its source.", "Delete it, or write a new one.")
    if before.body.strip() and not after.body.strip():
        raise InvalidInputError("The skill's instructions are empty.", "Write them, or archive the skill.")
    put_away = before.model_copy(update={"status": Status.ARCHIVED})
    # Anything else that is done to a learned skill makes it the owner's.
    source = Source.USER if before.source is Source.LEARNED and after != put_away else before.source
    try:
        saved = await scope.first(
            Skill, "skills.save", before.id, before.updated_at, *_columns(after), after.copy_of, source
        )
    except asyncpg.UniqueViolationError:
        raise taken(after.slug) from None
    if saved is None:
        raise RefusedError(
            f"The skill {before.slug} was changed or deleted meanwhile.", "Look at it, and try again."
        )
    if saved.slug != before.slug:
        await scope.run("skills.move_rules", before.slug, saved.slug, before.agent_id)
    if after.files == before.files:
        return saved.model_copy(update={"files": before.files})
    await scope.run("skills.clear_files", saved.id)
    return await _put_files(scope, saved, after.files)


async def delete(scope: Scope, skill: Skill) -> None:
    # Its proposals go with it, also one that is being made or reviewed.
    await scope.run("proposals.lock")
    await scope.run("skills.delete", skill.id)


async def every(scope: Scope) -> list[Skill]:
    """All of the account's, whole, whichever their status or agent."""
    return await _whole(scope, None)


async def with_slug(scope: Scope, slug: str) -> Skill | None:
    """Whichever its status or agent."""
    return next(iter(await _whole(scope, slug)), None)


async def with_id(scope: Scope, skill_id: UUID) -> Skill | None:
    slug = await scope.value("skills.slug", skill_id)
    return await with_slug(scope, slug) if slug else None


async def headings(scope: Scope, agent: Agent, bodies_of: Sequence[str] = ()) -> list[Document]:
    """Those in the agent's scope, without their files, and without a body unless it is asked for."""
    return await scope.all(Document, "skills.headings", agent.id, list(bodies_of))


async def rules(scope: Scope, agent: Agent) -> Rules:
    records = await scope.records("skills.rules", agent.id)
    return Rules.model_validate({rule: [slug for kind, slug in records if kind == rule] for rule in Rule})


async def add_rules(scope: Scope, agent: Agent, rule: Rule, slugs: Sequence[str]) -> None:
    await scope.run("skills.add_rules", agent.id, rule, list(slugs))


async def remove_rules(scope: Scope, agent: Agent, rule: Rule, slugs: Sequence[str]) -> None:
    await scope.run("skills.remove_rules", agent.id, rule, list(slugs))


def taken(slug: str) -> InvalidInputError:
    return InvalidInputError(
        f"This account already has a skill {slug}.",
        "Choose another slug (--slug), or change or delete that one.",
    )


def _columns(document: Document) -> tuple[object, ...]:
    if not document.slug or document.slug != slug_of(document.slug):
        raise InvalidInputError(
            f"{document.slug!r} cannot be a skill's slug.",
            "Give it a slug (--slug) of letters, digits and hyphens.",
        )
    if not document.description.strip():
        raise InvalidInputError("The skill's description is empty.", "Say what it is for and when to use it.")
    return (
        document.slug,
        text.name(document.name, "skill"),
        document.category.strip() and text.name(document.category, "category"),
        " ".join(document.description.split()),
        document.body,
        document.extra,
        document.agent_id,
        document.status,
        document.audience,
    )


async def _put_files(scope: Scope, skill: Skill, files: dict[str, bytes]) -> Skill:
    if files:
        await scope.run("skills.add_files", skill.id, list(files), list(files.values()))
    return skill.model_copy(update={"files": files})


async def _whole(scope: Scope, slug: str | None) -> list[Skill]:
    found = await scope.all(Skill, "skills.list", slug)
    files: dict[UUID, dict[str, bytes]] = {skill.id: {} for skill in found}
    for skill_id, path, content in await scope.records("skills.files", list(files)):
        files[skill_id][path] = content
    return [skill.model_copy(update={"files": files[skill.id]}) for skill in found]
