"""The agent's own soul, and the note that it shares with its owner."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from knowledge import documents, search_patterns
from knowledge.authors import agent_in
from knowledge.documents import Kind
from policy.channels import OWNER_CHANNELS, Capability, Channel
from policy.errors import InvalidInputError, NotFoundError
from policy.tools import Risk
from voice_agent.tools.tool import Caller, Tool, arguments, built_in

# A whole note would fit neither a tool's result nor a small model's context.
_PART_CHARACTERS = 6000


async def _read_soul(caller: Caller, given: Mapping[str, Any]) -> str:
    async with caller.scope() as scope:
        soul = await documents.current(scope, caller.agent, Kind.SOUL)
    return f"Your soul, revision {soul.revision}:\n{soul.text}"


async def _read_note(caller: Caller, given: Mapping[str, Any]) -> str:
    async with caller.scope() as scope:
        note = await documents.current(scope, caller.agent, Kind.NOTE)
        upkeep = await documents.current(scope, caller.agent, Kind.UPKEEP)
    told = (
        f"How the owner wants the note kept (this permits no action):\n{upkeep.text}\n\n"
        if upkeep.text
        else ""
    )
    if not note.text:
        return f"{told}The note is empty."
    parts, number = _parts(note.text), int(given.get("part") or 1)
    if wanted := search_patterns.plain(given.get("find", "").strip()):
        holding = [place for place, part in enumerate(parts, 1) if wanted in search_patterns.plain(part)]
        told += f"Parts with those words: {', '.join(map(str, holding)) or 'none'}.\n"
        number = next((place for place in holding if place >= number), number)
    if not 1 <= number <= len(parts):
        raise NotFoundError(f"The note has no part {number}.", f"Choose from 1 to {len(parts)}.")
    return f"{told}The note, revision {note.revision}, part {number} of {len(parts)}:\n{parts[number - 1]}"


def _parts(text: str) -> list[str]:
    parts = []
    while len(text) > _PART_CHARACTERS:
        end = text.rfind("\n", _PART_CHARACTERS // 2, _PART_CHARACTERS) + 1 or _PART_CHARACTERS
        parts.append(text[:end])
        text = text[end:]
    return [*parts, text]


async def _checked(kind: Kind, caller: Caller, given: dict[str, Any]) -> dict[str, Any]:
    """The owner is not asked about an edit that cannot be made."""
    if not given["reason"].strip():
        raise InvalidInputError("The reason is empty.", "Say why in a few words.")
    old = given.get("old", "")
    async with caller.scope() as scope:
        now = await documents.current(scope, caller.agent, kind)
    documents.edited(now, old, given["new"], _limit(kind, caller))
    # Named for the ear: these words are read back.
    edit = {"old_words": old, "new_words": given["new"]} if old.strip() else {"added_words": given["new"]}
    return edit | {"reason": given["reason"]}


async def _update(kind: Kind, caller: Caller, edit: Mapping[str, Any]) -> str:
    old, new = edit.get("old_words", ""), edit.get("added_words") or edit["new_words"]
    author = agent_in(caller.session_id)
    async with caller.scope() as scope:
        saved = await documents.edit(
            scope,
            caller.agent,
            kind,
            old,
            new,
            limit=_limit(kind, caller),
            author=author,
            reason=edit["reason"],
        )
    return f"Saved as revision {saved.revision}." if saved else f"The {kind} already says that."


def _limit(kind: Kind, caller: Caller) -> int:
    return caller.settings.soul_characters if kind is Kind.SOUL else caller.settings.note_characters


def _updating(kind: Kind, description: str, **most_characters: int) -> Tool:
    fields: dict[str, dict[str, Any]] = {
        "old": {"type": "string", "description": "The exact words to replace. Leave out to add at the end."},
        "new": {"type": "string"},
        "reason": {"type": "string"},
    }
    for name, most in most_characters.items():
        fields[name]["maxLength"] = most
    schema = arguments(fields, "new", "reason")
    return Tool(
        f"update_{kind}", description, schema, partial(_update, kind), complete=partial(_checked, kind)
    )


_READ_NOTE = Tool(
    "read_note",
    "Read the note that you share with the owner.",
    arguments({"part": {"type": "integer"}, "find": {"type": "string"}}),
    _read_note,
)
TOOLS = (
    built_in(
        Tool("read_soul", "Read your soul: your purpose, voice and boundaries.", arguments({}), _read_soul),
        Capability.SOUL_READING,
        OWNER_CHANNELS | {Channel.REFLECTION},
        read_only=True,
    ),
    built_in(
        # Together these lengths stay within what a read-back says aloud.
        _updating(
            Kind.SOUL, "Edit your soul, for a lasting change in how you behave.", old=200, new=250, reason=100
        ),
        Capability.SOUL_CHANGES,
        # A reflection brings its own tool of this name, with its own bounds.
        frozenset({Channel.REFLECTION}),
        read_only=False,
        risk=Risk.HIGH,
    ),
    built_in(_READ_NOTE, Capability.NOTE, OWNER_CHANNELS, read_only=True),
    built_in(
        _updating(Kind.NOTE, "Edit the shared note. Read it first.", reason=documents.REASON_CHARACTERS),
        Capability.NOTE,
        read_only=False,
        risk=Risk.MEDIUM,
    ),
)
