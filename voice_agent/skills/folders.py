"""Developer skills: those in the folders that `skill_dirs` names."""

import os
from collections.abc import Iterator
from functools import cache
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

from knowledge.skills import Source, slug_of
from voice_agent.runtime import user_paths
from voice_agent.runtime.settings import Settings
from voice_agent.skills import discovery, files
from voice_agent.skills.files import Reading

ENTRY_POINTS = "voice_agent.skills"
SHIPPED = Path(__file__).with_name("shipped")
_BUILTIN = "__builtin__"
# Named by default, and made only by owners who want it.
_OPTIONAL = "skills"


def scan(settings: Settings) -> Iterator[Reading]:
    """Of two with one slug the winner comes first, so that any start of the sequence can be relied on."""
    for place in reversed(_places(settings)):
        if isinstance(place, Reading):
            yield place
            continue
        found = []
        for reading in discovery.readings(place, settings.skill_bytes):
            found.append(reading)
            yield _as_developer_skill(reading)
        try:
            yield from discovery.skipped(place, found)
        except OSError as error:
            yield files.unopened(place, error)


def _places(settings: Settings) -> list[Path | Reading]:
    places: list[Path | Reading] = []
    for entry in filter(None, (part.strip(" \t\"'[]") for part in settings.skill_dirs.split(","))):
        if entry == _BUILTIN:
            places += [SHIPPED, *_of_packages()]
            continue
        path = settings.home.root / user_paths.expanded(entry)
        if os.path.lexists(path):
            places.append(path)
        elif entry != _OPTIONAL:
            problem = f"{path} does not exist. Make it, or take it out of VOICE_AGENT_SKILL_DIRS."
            places.append(Reading(path, problem=problem))
    return list(dict.fromkeys(places))


@cache
def _of_packages() -> list[Path | Reading]:
    places: list[Path | Reading] = []
    for point in sorted(entry_points(group=ENTRY_POINTS), key=lambda point: point.name):
        try:
            spec = find_spec(point.module)
            folders, cause = spec and spec.submodule_search_locations, "it is not a package"
        except Exception as error:  # its parent packages are imported, and may raise anything
            folders, cause = None, f"{type(error).__name__}: {error}"
        if folders:
            places += map(Path, folders)
        else:
            problem = f"The entry point {point.name} = {point.value} cannot be used ({cause}). Reinstall it."
            places.append(Reading(Path(point.name), problem=problem))
    return places


def _as_developer_skill(reading: Reading) -> Reading:
    """Here the folder gives the slug, so that a folder of the same name is sure to take a skill's place."""
    if reading.document is None:
        return reading
    slug = slug_of(files.name_from(reading.path)) or reading.slug
    if slug != reading.slug:
        note = f"{reading.path}:1: the name differs from the folder's, and the slug is the folder's, {slug}."
        reading = reading._replace(notes=(*reading.notes, note))
    assert reading.document
    changes = {"slug": slug, "source": Source.DEVELOPER}
    return reading._replace(document=reading.document.model_copy(update=changes))
