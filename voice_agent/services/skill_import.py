"""Skill folders into an account. Each skill is stored whole or reported, whatever becomes of the others."""

from collections.abc import Sequence
from enum import StrEnum
from itertools import count
from pathlib import Path
from typing import NamedTuple

from knowledge import skills
from knowledge.agents import Agent
from knowledge.database import Scope
from knowledge.skills import SLUG_CHARACTERS, Document
from knowledge.text import storable
from policy.duplicates import TOLD
from policy.errors import InvalidInputError
from voice_agent.services.skills import Changes
from voice_agent.skills import discovery, files
from voice_agent.skills.files import Reading


class Result(StrEnum):
    CREATED = "created"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    FAILED = "failed"


class Outcome(NamedTuple):
    result: Result
    # Its document is the skill as stored.
    reading: Reading


class Found(NamedTuple):
    readings: list[Reading]
    passed_over: list[Path]


def gather(paths: Sequence[Path], most_bytes: int) -> Found:
    readings: dict[Path, Reading] = {}
    passed_over = []
    for path in paths:
        found = list(discovery.readings(path, most_bytes))
        if not found:
            found = [Reading(path, problem=f"{path} holds no {files.MAIN}. Name a skill's folder or file.")]
        passed_over += [reading.path for reading in discovery.skipped(path, found)]
        for reading in found:
            whole = files.with_files(reading, most_bytes, only_its_own=reading.path == path)
            readings.setdefault(reading.path.absolute(), whole)
    return Found(_told_apart(list(readings.values())), passed_over)


def uploaded(path: Path, most_bytes: int) -> Reading:
    """A SKILL.md that is alone in a temporary folder, of which nothing is told."""
    # A skill that gives no name is named after its folder.
    (folder := path.parent / f"imported-{path.stem}").mkdir()
    reading = files.read(path.rename(folder / path.name), most_bytes)
    problem, *notes = (said.replace(f"{folder}/", "") for said in (reading.problem or "", *reading.notes))
    return Reading(Path(path.name), reading.document, problem or None, tuple(notes), uploaded=True)


async def store(
    scope: Scope, agent: Agent, readings: Sequence[Reading], changes: Changes, *, replace: bool = False
) -> list[Outcome]:
    if changes.slug is not None and len(readings) > 1:
        raise InvalidInputError(
            f"A slug (--slug) is for one skill, and there are {len(readings)}.", "Name one."
        )
    return [await _store(scope, agent, reading, changes, replace) for reading in readings]


async def _store(scope: Scope, agent: Agent, reading: Reading, changes: Changes, replace: bool) -> Outcome:
    if reading.document is None:
        return Outcome(Result.FAILED, reading)

    def failed(problem: str) -> Outcome:
        return Outcome(Result.FAILED, Reading(reading.path, problem=f"{reading.path}:1: {problem}"))

    origin = None if reading.uploaded else storable(str(reading.path.resolve()))
    new = changes.made_to(reading.document.model_copy(update={"copy_of": origin}), agent)
    if added := await skills.add(scope, new):
        return Outcome(Result.CREATED, reading._replace(document=added))
    old = await skills.with_slug(scope, new.slug)
    if old is None or old.agent_id not in (None, agent.id):
        return failed(f"another agent has a skill {new.slug}. Give this one a slug (--slug) of its own.")
    # Whom it is for stays as the owner last set it, unless they say otherwise now.
    kept = {part: getattr(old, part) for part in ("status", "audience", "agent_id")}
    new = changes.made_to(new.model_copy(update=kept | {"category": new.category or old.category}), agent)
    if reading.uploaded:
        new = new.model_copy(update={"files": old.files})
    placed_alike = all(getattr(new, part) == value for part, value in kept.items())
    if not (placed_alike or replace):
        agents = "all agents" if old.agent_id is None else "this agent"
        return failed(
            f"the skill {old.slug} exists already ({old.status}, for {TOLD[old.audience]}, with {agents}). "
            "Nothing was changed. Edit that one, or choose to replace it."
        )
    if old.body and not new.body:
        return failed(f"it has no instructions, and would empty the skill {old.slug}.")
    if new.says_the_same_as(old):
        if placed_alike:
            return Outcome(Result.UNCHANGED, reading._replace(document=old))
    elif not (replace or (origin and old.copy_of == origin)):
        return failed(
            f"a different skill {new.slug} is stored. Replace it (--replace), or give this one a slug (--slug)."
        )
    return Outcome(Result.UPDATED, reading._replace(document=await skills.save(scope, old, new)))


def _told_apart(readings: list[Reading]) -> list[Reading]:
    """Collections from different authors reuse names. A later skill that says something else gets a number."""
    claimed = {reading.slug for reading in readings}
    first: dict[str, Document] = {}
    apart = []
    for reading in readings:
        skill = reading.document
        if skill and not first.setdefault(skill.slug, skill).says_the_same_as(skill):
            stem = skill.slug[: SLUG_CHARACTERS - 6].rstrip("-")
            slug = next(free for number in count(2) if (free := f"{stem}-{number}") not in claimed)
            claimed.add(slug)
            note = f"{reading.path}:1: another of these files is {skill.slug} too, so this one is {slug}."
            reading = reading._replace(
                document=skill.model_copy(update={"slug": slug}), notes=(*reading.notes, note)
            )
        apart.append(reading)
    return apart
