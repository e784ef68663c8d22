"""All the skills that an agent has, from the database and from folders, and which of them a session gets."""

import asyncio
import difflib
import logging
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from knowledge import skills
from knowledge.agents import Agent
from knowledge.database import Scope
from knowledge.skills import DESCRIPTION_CHARACTERS, Document, Rules, Status, slug_of
from policy.channels import Audience, Channel, audiences
from policy.errors import NotFoundError
from voice_agent.runtime.settings import Settings
from voice_agent.skills import files, folders
from voice_agent.skills.files import Reading

logger = logging.getLogger(__name__)

# How long a join waits for folders. The tools wait for all of them.
JOIN_SECONDS = 1.0


class Use(StrEnum):
    PRELOADED = "preloaded"
    LISTED = "listed"
    EXCLUDED = "excluded"
    NOT_ALLOWED = "not_allowed"
    SHADOWED = "shadowed"
    INACTIVE = "inactive"


class Entry(NamedTuple):
    """A stored skill is here by its heading; one from a folder comes with its reading."""

    skill: Document
    use: Use
    reading: Reading | None = None


class Library(NamedTuple):
    entries: list[Entry]
    broken: list[Reading]
    rules: Rules

    def usable_on(self, channel: Channel) -> list[Entry]:
        return [
            entry
            for entry in self.entries
            if entry.use in (Use.PRELOADED, Use.LISTED) and entry.skill.audience in audiences(channel)
        ]


class Offer(NamedTuple):
    # Their bodies are empty, since `load_skill` fetches one when it is wanted.
    listed: Sequence[Document]
    preloaded: Sequence[Document]


async def for_session(scope: Scope, agent: Agent, channel: Channel, settings: Settings) -> Offer:
    usable = (await of(scope, agent, settings, channel, JOIN_SECONDS)).usable_on(channel)
    return Offer(
        [in_brief(entry.skill) for entry in usable if entry.use is Use.LISTED],
        [entry.skill for entry in usable if entry.use is Use.PRELOADED],
    )


def in_brief(skill: Document) -> Document:
    return skill.model_copy(update={"body": "", "description": skill.description[:DESCRIPTION_CHARACTERS]})


async def of(
    scope: Scope,
    agent: Agent,
    settings: Settings,
    channel: Channel = Channel.OWNER_TEXT,
    seconds: float | None = None,
) -> Library:
    """In the order of their slugs, which keeps a prompt the same from one session to the next."""
    rules = await skills.rules(scope, agent)
    stored = await skills.headings(scope, agent, rules.preload)
    readings = await _scanned(settings, seconds) if Audience.OWNER in audiences(channel) else []
    candidates: list[tuple[Document, Reading | None]] = [(skill, None) for skill in stored]
    candidates += [(reading.document, reading) for reading in readings if reading.document]
    entries, taken = [], set[str]()
    for skill, reading in candidates:
        entries.append(Entry(skill, _use(skill, rules, taken), reading))
        if skill.status is Status.ACTIVE:
            taken.add(skill.slug)
    entries.sort(key=lambda entry: (entry.skill.slug, entry.use is Use.INACTIVE))
    return Library(entries, [reading for reading in readings if reading.problem], rules)


def named(entries: Iterable[Entry], name: str, remedy: str = "`voice-agent skill list` shows them.") -> Entry:
    """By its slug or its name, as someone would say or type it."""
    wanted = slug_of(name)
    entries = list(entries)
    by_slug = [entry for entry in entries if entry.skill.slug == wanted]
    by_name = [entry for entry in entries if wanted and slug_of(entry.skill.name) == wanted]
    if by_slug or len({entry.skill.slug for entry in by_name}) == 1:
        return (by_slug or by_name)[0]
    slugs = sorted({entry.skill.slug for entry in by_name or entries})
    close = slugs if by_name else difflib.get_close_matches(wanted, slugs, 1, 0.75)
    raise NotFoundError(
        f"This agent has no skill {name!r}.", f"Did you mean {' or '.join(close)}?" if close else remedy
    )


async def for_export(scope: Scope, agent: Agent, settings: Settings, names: Sequence[str]) -> list[Document]:
    """Whole. Without names, all but the developer skills."""
    entries = (await of(scope, agent, settings)).entries
    chosen = [named(entries, name) for name in names] or [one for one in entries if one.reading is None]
    return list({entry.skill.slug: await whole(scope, entry, settings) for entry in chosen}.values())


async def whole(scope: Scope, entry: Entry, settings: Settings) -> Document:
    """With its body and its files."""
    if entry.reading:
        skill = (await asyncio.to_thread(files.with_files, entry.reading, settings.skill_bytes)).document
    else:
        skill = await skills.with_slug(scope, entry.skill.slug)
    if skill is None or (skill.agent_id, skill.audience) != (entry.skill.agent_id, entry.skill.audience):
        raise NotFoundError(f"The skill {entry.skill.slug} has just been changed.", "Try again.")
    return skill


def _use(skill: Document, rules: Rules, taken: set[str]) -> Use:
    if skill.status is not Status.ACTIVE:
        return Use.INACTIVE
    if skill.slug in taken:
        return Use.SHADOWED
    if skill.slug in rules.exclude:
        return Use.EXCLUDED
    if skill.slug in rules.preload:
        return Use.PRELOADED
    return Use.NOT_ALLOWED if rules.allow and skill.slug not in rules.allow else Use.LISTED


async def _scanned(settings: Settings, seconds: float | None) -> list[Reading]:
    found: list[Reading] = []
    wanted = True

    def scan() -> None:
        for reading in folders.scan(settings):
            if not wanted:
                return
            found.append(reading)

    try:
        await asyncio.wait_for(asyncio.to_thread(scan), seconds)
    except TimeoutError:
        logger.warning("The skill folders are slow to read, and this session's prompt lists only some skills")
    finally:
        wanted = False
    return list(found)
