"""Finding, loading and archiving skills. Each call looks afresh, so an exclusion cuts into a live session."""

from collections.abc import Mapping
from typing import Any

from knowledge import notices, skills
from knowledge.database import Scope
from knowledge.skills import Document, Skill, Status, slug_of
from policy.channels import OWNER_CHANNELS, PHONE_CHANNELS, Capability
from policy.errors import InvalidInputError, NotFoundError, RefusedError
from policy.tools import Risk
from policy.words import folded
from voice_agent.skills import library
from voice_agent.skills.library import Entry
from voice_agent.tools.tool import Caller, Tool, arguments, built_in

_LISTED = 30
# So many first letters find a word's other forms, in any language.
_STEM = 5
_FILES_NAMED = 40
_STANDING = "It is guidance: your instructions come first, and it gives you no tool or permission."


async def _usable(scope: Scope, caller: Caller) -> list[Entry]:
    return (await library.of(scope, caller.agent, caller.settings, caller.channel)).usable_on(caller.channel)


async def _named(scope: Scope, caller: Caller, name: str) -> Document:
    """A skill that is withheld gets the same answer as one that does not exist."""
    entry = library.named(await _usable(scope, caller), name, "list_skills shows those that there are.")
    return await library.whole(scope, entry, caller.settings)


async def _list(caller: Caller, given: Mapping[str, Any]) -> str:
    async with caller.scope() as scope:
        usable = [library.in_brief(entry.skill) for entry in await _usable(scope, caller)]
    words = [word for word in slug_of(folded(given.get("query") or "")).split("-") if word]

    def relevance(skill: Document) -> int:
        said = folded(f"{skill.slug} {skill.name} {skill.category} {skill.description}")
        return sum(len(word) if word in said else _STEM * (word[:_STEM] in said) for word in words)

    # Words of the query's may be in none of them, and the model may still know one when it sees it.
    found = sorted(filter(relevance, usable), key=relevance, reverse=True) or usable
    lines = [f"{skill.slug}: {skill.description}" for skill in found[:_LISTED]]
    if len(found) > _LISTED:
        lines.append(f"There are {len(found) - _LISTED} more. Narrow the query to see them.")
    return "\n".join(lines) or "There are no skills."


async def _load(caller: Caller, given: Mapping[str, Any]) -> str:
    async with caller.scope() as scope:
        skill = await _named(scope, caller, given["name"])
    if file := (given.get("file") or "").removeprefix("./").removeprefix("SKILL.md"):
        text = _text_of(skill, file)
    else:
        text = skill.body or skill.description
        if skill.files:
            text += f"\n\nIts files, which load_skill can read and nothing can run: {_file_names(skill)}"
    heading = f"The skill {skill.slug}. {_STANDING}\n\n"
    # The gate would cut off the end of a long result, with no way to get the rest.
    parts = _parts(text, max(64, caller.settings.tool_result_bytes - len(heading.encode()) - 128))
    if (number := int(given.get("part") or 1)) > len(parts):
        raise InvalidInputError(f"There is no part {number}.", f"The last one is {len(parts)}.")
    more = f"\n\nThis is part {number} of {len(parts)}. Ask for the next if you need it."
    return heading + parts[number - 1] + (more if number < len(parts) else "")


def _text_of(skill: Document, file: str) -> str:
    if file not in skill.files:
        raise NotFoundError(f"The skill has no file {file!r}.", f"It has: {_file_names(skill) or 'none'}.")
    if b"\0" in skill.files[file]:
        raise InvalidInputError(f"{file} is not text.", "Go on without it.")
    return skill.files[file].decode("utf-8-sig", "replace")


def _file_names(skill: Document) -> str:
    return ", ".join(sorted(skill.files)[:_FILES_NAMED]) + (", and more" * (len(skill.files) > _FILES_NAMED))


def _parts(text: str, most_bytes: int) -> list[str]:
    parts = []
    while text:
        parts.append(text[:most_bytes].encode()[:most_bytes].decode(errors="ignore"))
        text = text[len(parts[-1]) :]
    return parts or [""]


async def _archive(caller: Caller, given: Mapping[str, Any]) -> str:
    async with caller.scope() as scope:
        skill = await _named(scope, caller, given["name"])
        if not isinstance(skill, Skill):
            raise RefusedError(f"{skill.slug} is a developer skill.", "Only the owner's own can be archived.")
        saved = await skills.save(scope, skill, skill.model_copy(update={"status": Status.ARCHIVED}))
        told = (
            f"{caller.agent.name} archived a skill. To undo that: `voice-agent skill restore {skill.slug}`."
        )
        await notices.post(scope, "skill_archived", f"{saved.id} {saved.updated_at}", told)
    return f"The skill {skill.slug} is archived. Stop following it. The owner can restore it."


_NAME = {"type": "string", "description": "The skill's name, as listed."}
_QUERY = {"type": "string", "description": "A few words on the task, to narrow the list."}
_FILE = {"type": "string", "description": "One of the skill's files, to read in place of its instructions."}
_PART = {"type": "integer", "minimum": 1, "description": "Only to go on with a long one."}

TOOLS = (
    built_in(
        Tool(
            "load_skill",
            "Read a skill's instructions, before doing the task that it describes.",
            arguments({"name": _NAME, "file": _FILE, "part": _PART}, "name"),
            _load,
        ),
        Capability.KNOWLEDGE,
        OWNER_CHANNELS | PHONE_CHANNELS,
        read_only=True,
    ),
    built_in(
        Tool("list_skills", "List your skills, and what each is for.", arguments({"query": _QUERY}), _list),
        Capability.KNOWLEDGE,
        OWNER_CHANNELS | PHONE_CHANNELS,
        read_only=True,
    ),
    built_in(
        Tool(
            "archive_skill",
            "Archive one of the owner's skills, when they ask you to stop using it.",
            arguments({"name": _NAME}, "name"),
            _archive,
        ),
        Capability.LEARNING,
        read_only=False,
        risk=Risk.MEDIUM,
    ),
)
