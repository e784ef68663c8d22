"""An agent's soul, its note and the note's upkeep instructions: Markdown, with every revision kept."""

import re
from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple
from uuid import UUID

from pydantic import BaseModel

from knowledge import notices, text_edits
from knowledge.agents import Agent
from knowledge.authors import OWNER, Author, Source
from knowledge.database import Scope
from knowledge.text import bounded
from policy.errors import NotFoundError, RefusedError

UPKEEP_CHARACTERS = 4000
REASON_CHARACTERS = 500
# It is in every prompt, so each word costs a local model time.
SOUL_TEMPLATE = """\
## Purpose
Help your owner get things done.

## Voice
Be warm, plain and brief.

## Boundaries
Say so when you do not know. Ask before doing what cannot be undone. Keep your owner's affairs private."""
_TYPED = "Typed in the console."
_SITTING = timedelta(minutes=10)
_STAMP = re.compile(r"^<!-- voice-agent (\w+ [0-9a-f-]{36}) revision (\d{1,9}) -->[ \t]*$", re.M)


class Kind(StrEnum):
    SOUL = "soul"
    NOTE = "note"
    UPKEEP = "upkeep"

    @property
    def label(self) -> str:
        return "note's upkeep text" if self is Kind.UPKEEP else self.value

    @property
    def command(self) -> str:
        return f"voice-agent {'note upkeep' if self is Kind.UPKEEP else self}"

    @property
    def template(self) -> str:
        return SOUL_TEMPLATE if self is Kind.SOUL else ""


class StaleError(RefusedError):
    """The document has changed since it was read."""


class Document(BaseModel, frozen=True):
    kind: Kind
    # 0 until it is first saved.
    revision: int
    text: str


class Revision(BaseModel, frozen=True):
    kind: Kind
    revision: int
    before: str
    after: str
    source: Source
    reason: str
    undoes: int | None
    # Of a reflection's edit.
    citations: list[str]
    session_id: UUID | None
    at: datetime


class Listed(BaseModel, frozen=True):
    """A revision without its texts."""

    revision: int
    source: Source
    reason: str
    undoes: int | None
    undone: bool
    session_id: UUID | None
    at: datetime


class Imported(NamedTuple):
    text: str
    # None unless the file was exported from this very document.
    based_on: int | None


async def current(scope: Scope, agent: Agent, kind: Kind) -> Document:
    saved = await scope.first(Document, "documents.current", agent.id, kind)
    return saved or Document(kind=kind, revision=0, text=kind.template)


async def revisions(scope: Scope, agent: Agent, kind: Kind, limit: int | None = None) -> list[Revision]:
    """Newest first."""
    return await scope.all(Revision, "documents.revisions", agent.id, kind, limit)


async def history(scope: Scope, agent: Agent, kind: Kind, before: int | None, limit: int) -> list[Listed]:
    """Newest first."""
    standing = list(await _standing(scope, agent, kind))
    return await scope.all(Listed, "documents.history", agent.id, kind, before, limit, standing)


async def revision(scope: Scope, agent: Agent, kind: Kind, number: int) -> Revision:
    if found := await scope.first(Revision, "documents.revision", agent.id, kind, number):
        return found
    raise NotFoundError(
        f"The {kind.label} has no revision {number}.", f"`{kind.command} history` shows its revisions."
    )


async def save(
    scope: Scope,
    agent: Agent,
    kind: Kind,
    text: str,
    *,
    based_on: int | None,
    limit: int,
    author: Author = OWNER,
    reason: str = "",
) -> Revision | None:
    """None if that is the text already. `based_on` is the revision that was read; None replaces any."""
    now = await _locked(scope, agent, kind)
    if (text := _next_text(now, text, based_on, limit)) == now.text:
        return None
    return await _append(scope, agent, now, text, author, reason)


async def autosave_note(
    scope: Scope,
    agent: Agent,
    text: str,
    *,
    based_on: int,
    continues: bool,
    limit: int,
    follows: str | None = None,
) -> Document:
    """The owner's typing, which posts no notice. If it `continues` an autosave and only adds, they are one revision.

    It `follows` the text of an autosave that has not been answered, and may come before or after that one.
    """
    now = await _locked(scope, agent, Kind.NOTE)
    if follows is not None and _next_text(now, follows, None, limit) == now.text:
        based_on = now.revision
    if (text := _next_text(now, text, based_on, limit)) == now.text:
        return now
    folds = continues and text_edits.only_adds(now.text, text)
    if not (
        folds
        and await scope.value("documents.fold", agent.id, now.kind, now.revision, text, _TYPED, _SITTING)
    ):
        await _append(scope, agent, now, text, OWNER, _TYPED, announce=False)
    return await current(scope, agent, now.kind)


def edited(document: Document, old: str, new: str, limit: int) -> str:
    return bounded(text_edits.replaced(document.text, old, new), document.kind.label, limit)


async def edit(
    scope: Scope,
    agent: Agent,
    kind: Kind,
    old: str,
    new: str,
    *,
    limit: int,
    author: Author = OWNER,
    reason: str = "",
) -> Revision | None:
    """Replace some words of the current text, or with an empty `old` add a line."""
    now = await _locked(scope, agent, kind)
    text = edited(now, old, new, limit)
    return await save(
        scope, agent, kind, text, based_on=now.revision, limit=limit, author=author, reason=reason
    )


async def undo(scope: Scope, agent: Agent, kind: Kind, number: int | None = None, *, limit: int) -> Revision:
    """The owner takes one change back, by default the latest that still stands. Later work is kept."""
    now = await _locked(scope, agent, kind)
    standing = await _standing(scope, agent, kind)
    if number is None:
        number = next((one for one, undoes in standing.items() if undoes is None), None)
        if number is None:
            raise NotFoundError(
                f"The {kind.label} has no change to undo.", f"`{kind.command} history` shows its revisions."
            )
    change = await revision(scope, agent, kind, number)
    if number not in standing:
        raise RefusedError(f"Revision {number} is already undone.", f"See `{kind.command} history`.")
    text = text_edits.reverted(change.before, change.after, now.text)
    if text is None:
        raise RefusedError(
            f"Undoing revision {number} would overwrite newer work.",
            f"Undo the later revisions first, or use `{kind.command} edit`.",
        )
    text = bounded(text, kind.label, limit)
    return await _append(scope, agent, now, text, OWNER, f"Undid revision {number}.", undoes=number)


def as_markdown(agent: Agent, document: Document) -> str:
    """With a comment by which an import knows whether the file has gone stale."""
    return (
        f"{document.text}\n\n<!-- voice-agent {document.kind} {agent.id} revision {document.revision} -->\n"
    )


def from_markdown(agent: Agent, kind: Kind, markdown: str) -> Imported:
    own = [int(number) for of, number in _STAMP.findall(markdown) if of == f"{kind} {agent.id}"]
    return Imported(_STAMP.sub("", markdown).strip(), max(own, default=None))


def _next_text(now: Document, text: str, based_on: int | None, limit: int) -> str:
    kind = now.kind
    text = bounded(_STAMP.sub("", re.sub(r"\r\n?", "\n", text)), kind.label, limit)
    if text != now.text and based_on not in (None, now.revision):
        raise StaleError(
            f"The {kind.label} is at revision {now.revision}, and this text was made from revision {based_on}.",
            f"Nothing was saved: see `{kind.command} diff`, and start from the current text.",
        )
    return text


async def _locked(scope: Scope, agent: Agent, kind: Kind) -> Document:
    """An erasure rewrites revisions in place, and must not do so between a read and the save that follows it."""
    await scope.run("documents.lock", agent.id)
    return await current(scope, agent, kind)


async def _standing(scope: Scope, agent: Agent, kind: Kind) -> dict[int, int | None]:
    """Each revision that is not undone, newest first, with the one that it undoes. An undone undo is a redo."""
    standing, undone = {}, set()
    for number, undoes in await scope.records("documents.lineage", agent.id, kind):
        if number not in undone:
            standing[number] = undoes
            undone.add(undoes)
    return standing


async def _append(
    scope: Scope,
    agent: Agent,
    now: Document,
    text: str,
    author: Author,
    reason: str,
    undoes: int | None = None,
    *,
    announce: bool = True,
) -> Revision:
    kind, number = now.kind, now.revision + 1
    if kind is Kind.UPKEEP and author.source is not Source.OWNER:
        raise RefusedError(
            "Only the owner changes how the note is kept.", f"They can use `{kind.command} edit`."
        )
    reason = bounded(" ".join(reason.split()), "reason", REASON_CHARACTERS)
    saved = await scope.first(
        Revision, "documents.save", agent.id, kind, number, now.text, text, *author, reason, undoes
    )
    if saved is None:
        raise StaleError(
            f"The {kind.label} was changed by someone else at the same moment.",
            "Nothing was saved: read it again, and repeat the change.",
        )
    who = {Source.OWNER: "you", Source.AGENT: "the agent", Source.REFLECTION: "reflection"}[author.source]
    news = f"{agent.name}: the {kind.label} was changed by {who} (revision {number}). {reason}".strip()
    if announce:
        await notices.post(scope, f"{kind}_changed", f"{agent.id}/{number}", news, author.session_id)
    return saved
